// The page's address holds all that a reader chose, so a link reopens it and Back undoes it.
// After the "#" come the fields of the filters, and `item` or `row` for the panel.
"use strict";

const chosen = () => new URLSearchParams(location.hash.slice(1));

// An empty value takes its key away.
function changed(choices, changes) {
  const entries = Object.entries({ ...Object.fromEntries(choices), ...changes });
  return new URLSearchParams(entries.filter(([, value]) => value));
}

const withoutPanel = (choices) => changed(choices, { item: "", row: "" });

// Back returns to before a `step`. Typing in a filter is none.
function choose(choices, { step = false } = {}) {
  if (String(choices) === String(chosen())) return;
  const address = Object.assign(new URL(location), { hash: String(choices) });
  history[step ? "pushState" : "replaceState"](null, "", address);
  dispatchEvent(new Event("hashchange"));
}

function onChoice(show) {
  addEventListener("hashchange", () => show(chosen()));
  show(chosen());
}

// A link is "item 12", "row 7" or "row 7 turned", as in `chart.py`. The address names an item by
// its key, which also holds in next week's report.
function follow(link) {
  const [, kind, id] = link.match(/(\w+) (.+)/);
  const target = kind === "item" ? itemsByCode.get(id)?.key : id;
  if (target) choose(changed(withoutPanel(chosen()), { [kind]: target }), { step: true });
}

function showInTable(filters) {
  choose(changed([], filters), { step: true });
  find("#list").scrollIntoView();
}
