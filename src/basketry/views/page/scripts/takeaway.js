// Taking the matching rows away: as a file, on the clipboard, as a link or on paper.
"use strict";

const CALENDAR_WORD = /^(mon|tue|wed|thu|fri|sat|sun|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)/i;
const CONFIRMATION_MS = 1500;

// Whether a spreadsheet might take it for a formula, an error, a truth value, a number or a date.
// Those vary with the language, so a text with a digit is safe only if it is plainly words.
function looksLikeValue(text) {
  if (/^\s*([=+@#'-]|(true|false)\s*$)/i.test(text)) return true;
  const words = (text.match(/\p{L}{3,}/gu) ?? []).filter((word) => !CALENDAR_WORD.test(word));
  return /\p{Nd}/u.test(text) && words.length < 2 && !/^\p{L}.*[=<>]/u.test(text);
}

// An apostrophe keeps a text as text. Some spreadsheets also start a cell after a semicolon.
function asCell(value) {
  if (typeof value === "number") {
    return Number.isNaN(value) ? "" : String(value).replace("Infinity", "inf");
  }
  const text = (looksLikeValue(value) ? `'${value}` : value).replace(/;(?=[\s"]*[=+@-])/g, ";'");
  return /[",;]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

// Among several, a name with a comma of its own is in quotes, or it would read as two.
const asList = (names) => names.map((name) => (names.length > 1 && name.includes(",") ? `"${name}"` : name)).join(", ");

function asLines(separator) {
  const written = (row, part) => {
    const steps = row.steps.map((list) => asList(list.map((item) => item[part])));
    return SIDES.length > 1 ? steps : [steps.join(` ${report.joiner} `)];
  };
  const anyTurned = listing.rows.some((row) => row.turned);
  const header = [
    ...report.headings,
    ...columns.map(({ title }) => title),
    ...(report.labelled ? report.headings.map((side) => `${side} (codes)`) : []),
    ...(anyTurned ? ["Read from its other item"] : []),
  ];
  const lines = listing.rows.map((row) => [
    ...written(row, "name"),
    ...columns.map((column) => valueOf(row, column)),
    ...(report.labelled ? written(row, "key") : []),
    ...(anyTurned ? [row.turned ? "yes" : "no"] : []),
  ]);
  return [header, ...lines].map((cells) => `${cells.map(asCell).join(separator)}\r\n`).join("");
}

function download() {
  // Without the byte order mark, Excel would not read UTF-8.
  const href = URL.createObjectURL(new Blob(["\ufeff", asLines(",")], { type: "text/csv" }));
  const words = [`${report.noun}s`, ...filtersInWords(listing.choices)].join(" ");
  const name = words.match(/[\p{L}\p{N}]+/gu).join("-").slice(0, 60);
  element("a", { href, download: `${name}.csv` }).click();
}

// Unlike `navigator.clipboard`, this also works in a page that a plain http server gives.
function copy(button, text) {
  const fill = (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  button.dataset.outcome = document.execCommand("copy") ? "copied" : "refused";
  document.removeEventListener("copy", fill);
  setTimeout(() => delete button.dataset.outcome, CONFIRMATION_MS);
}

function setUpTakeaway() {
  find("#download").addEventListener("click", download);
  find("#copy").addEventListener("click", ({ target }) => copy(target, asLines("\t")));
  find("#copy-link").addEventListener("click", ({ target }) => copy(target, location.href));

  // The button prints the table alone. The browser's own command prints the whole page.
  const { classList } = document.body;
  find("#print").addEventListener("click", () => {
    classList.add("only-table");
    print();
  });
  addEventListener("beforeprint", () => {
    if (!classList.contains("only-table") && !filtersInWords(listing.choices).length) return;
    showRows(listing.rows);
    find(".pages").hidden = true;
  });
  addEventListener("afterprint", () => {
    classList.remove("only-table");
    showPage(listing.page);
  });
}
