// The items, columns and rows that `reporting/table.py` wrote.
"use strict";

const report = JSON.parse(find("#table-data").textContent);
const SIDES = Object.keys(report.sides);

const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

// For each side, an item's `tallies` have its rows in the whole result, and how many of the
// strongest of those this file holds with none missing between them.
const itemsByCode = new Map(
  Object.entries(report.items).map(([code, [name, key, count, n, ...bySide]]) => {
    const tallies = bySide.map((tally) => ({ total: tally?.[0] ?? 0, unbroken: tally?.[1] ?? 0 }));
    return [code, { code, name, key, count, n, tallies, words: folded(`${name} ${key}`) }];
  }),
);
const items = [...itemsByCode.values()];
const itemsByKey = new Map(items.map((item) => [item.key, item]));

const columnsByName = new Map(report.columns.map((column) => [column.name, column]));
const columns = report.columns.filter((column) => column.shown);

// A row's `sides` are lists of items. Its `steps` are the same, unless it is a pattern, whose one
// side has several steps. If a pair stands for both directions, `other` is its other one.
const rows = report.places.map((place, at) => {
  const itemsOf = (codes) => codes.map((code) => itemsByCode.get(String(code)));
  const lists = SIDES.map((side) => report.sides[side][at]);
  const sides = lists.map((codes) => itemsOf(codes.flat()));
  const row = { id: String(place), at, sides, steps: "sequence" in report.sides ? lists[0].map(itemsOf) : sides };
  if (report.turnable[at]) {
    const turned = [sides[1], sides[0]];
    row.other = { id: `${place} turned`, at, sides: turned, steps: turned, turned: true };
  }
  return row;
});

const directionsOf = (row) => (row.other ? [row, row.other] : [row]);
const rowWithId = (id) => rows.flatMap(directionsOf).find((row) => row.id === id);

function valueOf(row, column) {
  const value = ((row.turned && column.turned) || column.values)[row.at];
  return column.style === "text" ? value : Number(value ?? NaN);
}

const textOf = (row, column) => format(column.style, valueOf(row, column));

function howCommon({ count, n }) {
  return `${whole(count)} of ${plural(n, report.unit)} (${format("share", count / n)})`;
}
