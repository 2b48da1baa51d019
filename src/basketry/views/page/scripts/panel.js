// The panel, which shows one item or one row.
"use strict";

const PANEL_ROWS = 6;

const panel = find("dialog");

function showPanel(choices) {
  const item = itemsByKey.get(choices.get("item"));
  const row = !item && choices.has("row") && rowWithId(choices.get("row"));
  if (!item && !row) return panel.close();
  find("#about-item").hidden = !item;
  find("#about-row").hidden = !row;
  if (item) showItem(item);
  else showRow(row);
  if (!panel.open) panel.showModal();
  panel.scrollTop = 0;
}

function showItem(item) {
  find("#panel-title").textContent = item.name;
  find("#item-facts").textContent = [
    item.key !== item.name && `Code ${item.key}.`,
    item.count && `In ${howCommon(item)}.`,
    isInNoRow(item) && `It is in no ${report.noun}. ${report.why_absent}`,
  ].filter(Boolean).join(" ");
  for (const section of findAll("section", panel)) showList(section, item);
}

// It has the first rows of the table that its button leads to.
function showList(section, item) {
  const filters = { with: item.key, side: section.dataset.side };
  const matchingOn = (side) => matchingRows(changed([], { ...filters, side }));
  const held = matchingOn(filters.side);
  const incomplete = item.tallies.filter(
    ({ total }, at) => [SIDES[at], ""].includes(filters.side) && matchingOn(SIDES[at]).length < total,
  );
  // It stops where a stronger row that the file lacks would come next.
  const most = Math.min(PANEL_ROWS, ...incomplete.map(({ unbroken }) => unbroken || 1));
  const shown = held.slice(0, most);

  section.hidden = isInNoRow(item);
  find("ol", section).replaceChildren(...shown.map((row) => listedRow(row, item)));
  find("p span", section).textContent = [
    shown.length < held.length && `Showing ${shown.length} of ${plural(held.length, report.noun)}.`,
    incomplete.length ? "The full result has more than this file holds." : !held.length && "None was found.",
  ].filter(Boolean).join(" ");
  Object.assign(find("button", section), { hidden: !held.length, onclick: () => showInTable(filters) });
}

function listedRow(row, current) {
  const filled = (phrase) => phrase.replace(/{(\w+)}/g, (_, name) => textOf(row, columnsByName.get(name)));
  return element(
    "li",
    { dataset: { link: `row ${row.id}` } },
    joinedChips(row.steps, report.joiner, current),
    element("a", { className: "aside", href: "#" }, report.line.map(filled).join(" · ")),
  );
}

function showRow(row) {
  find("#panel-title").textContent = `One ${report.noun}`;
  const figures = columns.filter((column) => textOf(row, column)).map((column) =>
    element(
      "div",
      {},
      element("dt", {}, column.title),
      element("dd", {}, textOf(row, column)),
      element("dd", { className: "aside" }, column.meaning),
    ),
  );
  find("#about-row").replaceChildren(
    joinedChips(row.steps, report.joiner),
    element("p", { className: "aside", hidden: !row.turned }, find("#turned").textContent.replace("⇄ marks", "This is")),
    element("dl", {}, ...figures),
  );
}

function setUpPanel() {
  const close = () => choose(withoutPanel(chosen()), { step: true });
  find("#close").addEventListener("click", close);
  panel.addEventListener("cancel", close);
  panel.addEventListener("click", ({ target }) => target === panel && close()); // The backdrop.
  onChoice(showPanel);
}
