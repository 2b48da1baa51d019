// The table and its form.
"use strict";

const PAGE_ROWS = 25;

const form = find("#filters");
const fields = findAll("[name]", form);
const headings = findAll("th[data-column]");
const listing = { choices: null, rows: [], page: 0 };

function showTable(choices) {
  choices = withoutPanel(choices);
  if (String(choices) === String(listing.choices)) return; // Opening the panel keeps the page.
  Object.assign(listing, { choices, rows: matchingRows(choices) });
  for (const field of fields) {
    const value = choices.get(field.name) ?? "";
    if (field.value !== value) field.value = value; // Setting it would undo a half-typed "1.".
    if (value && field.type === "number") find("details", form).open = true;
  }
  const { column, rising } = orderOf(choices);
  for (const heading of headings) {
    const direction = rising ? "ascending" : "descending";
    heading.ariaSort = heading.dataset.column === column.name ? direction : null;
  }
  showStatus(filtersInWords(choices), listing.rows.length);
  showPage(0);
}

function showStatus(filters, matches) {
  const part = rows.length < report.total ? " in this file" : "";
  const matching = filters.length ? `${whole(matches)} of ` : "";
  find("#matches").textContent = `${matching}${plural(rows.length, report.noun)}${part}`;
  find("#narrowing").textContent = filters.length ? `, with ${filters.join(" and ")}` : "";
  find("#turned").hidden = !listing.rows.some((row) => row.turned);
  find("#no-match").textContent = matches ? "" : whyNoMatch(listing.choices);
  find("#no-match").hidden = matches > 0;
  find(".sheet").hidden = !matches;
  find("#clear").disabled = !filters.length;
  for (const button of findAll("#download, #copy, #print")) button.disabled = !matches;
}

function showPage(page) {
  const pages = Math.ceil(listing.rows.length / PAGE_ROWS);
  listing.page = page;
  showRows(listing.rows.slice(page * PAGE_ROWS, (page + 1) * PAGE_ROWS));
  find("#page").textContent = `Page ${whole(page + 1)} of ${whole(pages)}`;
  find("#previous").disabled = page === 0;
  find("#next").disabled = page + 1 >= pages;
  find(".pages").hidden = pages < 2;
}

function showRows(some) {
  find("tbody").replaceChildren(...some.map(tableRow));
}

function tableRow(row) {
  const cells = SIDES.length > 1 ? row.sides.map((side) => [side]) : [row.steps];
  const sides = cells.map((lists) => joinedChips(lists, report.joiner));
  sides[1]?.prepend(joiner(report.joiner));
  return element(
    "tr",
    { className: row.turned ? "turned" : "", dataset: { link: `row ${row.id}` } },
    ...sides.map((side) => element("td", { className: "side" }, side)),
    ...columns.map((column) =>
      element("td", { className: column.style, dataset: { title: column.title } }, textOf(row, column)),
    ),
  );
}

function fillMenus() {
  const { compare } = new Intl.Collator("en", { numeric: true });
  const byName = [...items].sort((a, b) => compare(a.name, b.name));
  for (const { name, key } of byName) form.elements.with.append(new Option(name, key));
  for (const { name, values } of columns.filter(({ style }) => style === "text")) {
    const none = name === "family" ? "Across families" : "None";
    for (const text of [...new Set(values)].sort(compare)) {
      // The empty value is taken by "Any".
      form.elements[`is.${name}`].append(new Option(text || none, text || " "));
    }
  }
}

function setUpTable() {
  fillMenus();
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", ({ target: { name, value } }) => {
    choose(changed(chosen(), { [name]: value, ...(name === "order" && { reverse: "" }) }));
  });
  find("#clear").addEventListener("click", () => {
    choose(new URLSearchParams([...chosen()].filter(([key]) => ["order", "reverse"].includes(key))));
  });
  for (const heading of headings) {
    heading.addEventListener("click", () => {
      const { column } = heading.dataset;
      const reverse = heading.ariaSort && !chosen().has("reverse") ? "yes" : "";
      choose(changed(chosen(), { order: column === report.by ? "" : column, reverse }));
    });
  }
  for (const [button, step] of [["#previous", -1], ["#next", 1]]) {
    find(button).addEventListener("click", () => {
      showPage(listing.page + step);
      find(".sheet").scrollIntoView();
    });
  }
  onChoice(showTable);
}
