// Which rows some choices give, in which order, and why there may be none.
"use strict";

const MOST_NAMED = 3;

// The items for each phrase of the search. All words of a phrase must be in one item.
function searchedItems(choices) {
  const phrases = (choices.get("search") ?? "").split(",").map((phrase) => phrase.trim());
  return phrases.filter(Boolean).map((phrase) => {
    const words = folded(phrase).split(/\s+/);
    return { phrase, found: items.filter((item) => words.every((w) => item.words.includes(w))) };
  });
}

// A row needs one item from each of these.
function wantedItems(choices) {
  const key = choices.get("with");
  const picked = key ? [{ phrase: key, found: items.filter((item) => item.key === key) }] : [];
  return [...picked, ...searchedItems(choices)];
}

// The limits on columns, each with its test and its words.
function limits(choices) {
  return columns.flatMap((column) => {
    const [text, least, most] = ["is", "least", "most"].map((how) => choices.get(`${how}.${column.name}`));
    const [scale, sign] = column.style === "share" ? [100, "%"] : [1, ""];
    // Without the rounding, 0.7% would be a little less than 0.007.
    const [low, high] = [least, most].map((limit) => Number((limit / scale).toPrecision(15)));
    const title = column.title.toLowerCase();
    return [
      text && { words: `${title} “${text.trim() || "none"}”`, test: (row) => valueOf(row, column).trim() === text.trim() },
      least && { words: `${title} at least ${least}${sign}`, test: (row) => valueOf(row, column) >= low },
      most && { words: `${title} at most ${most}${sign}`, test: (row) => valueOf(row, column) <= high },
    ].filter(Boolean);
  });
}

// The best come first, unless the order is reversed.
function orderOf(choices) {
  const column = columnsByName.get(choices.get("order")) ?? columnsByName.get(report.by);
  return { column, rising: column.rising !== choices.has("reverse") };
}

function matchingRows(choices) {
  const wanted = wantedItems(choices).map(({ found }) => new Set(found));
  const side = SIDES.indexOf(choices.get("side"));
  const has = (list, set) => list.some((item) => set.has(item));
  const tests = [
    ...wanted.map((set) => (row) => has(row.sides[side] ?? row.sides.flat(), set)),
    ...limits(choices).map(({ test }) => test),
  ];
  // A pair is read from the item that was asked for, if that passes.
  const directions = (row) => {
    if (!wanted.length) return [row];
    return has(row.sides[0], wanted[0]) ? directionsOf(row) : directionsOf(row).reverse();
  };
  const passing = rows.map((row) => directions(row).find((one) => tests.every((test) => test(one))));
  return sorted(passing.filter(Boolean), orderOf(choices));
}

// Blanks come last, and ties stay in the order of the ranking.
function sorted(some, { column, rising }) {
  const isBlank = (value) => value === "" || Number.isNaN(value);
  return some
    .map((row) => [valueOf(row, column), row])
    .sort(([a], [b]) => isBlank(a) - isBlank(b) || (rising ? 1 : -1) * ((a > b) - (a < b)))
    .map(([, row]) => row);
}

function filtersInWords(choices) {
  const side = { antecedent: " on the left", consequent: " on the right" }[choices.get("side")] ?? "";
  const key = choices.get("with");
  return [
    ...(key ? [`${itemsByKey.get(key)?.name ?? key}${side}`] : []),
    ...searchedItems(choices).map(({ phrase }) => `“${phrase}”${side}`),
    ...limits(choices).map(({ words }) => words),
  ];
}

const isInNoRow = (item) => item.tallies.every(({ total }) => !total);

function whyInNoRow(item) {
  return `${item.name} is in ${howCommon(item)}, but in no ${report.noun}.`;
}

function whyNoMatch(choices) {
  const { noun, total } = report;
  const partial = rows.length < total ? ` This file holds only the strongest ${noun}s.` : "";
  for (const { phrase, found } of wantedItems(choices)) {
    if (!found.length) {
      return `No ${noun} here has an item like “${phrase}”. Check the spelling, or try one word. ` +
        `An item can also be in the data and in no ${noun}.${partial}`;
    }
    if (found.every(isInNoRow)) {
      return `${found.slice(0, MOST_NAMED).map(whyInNoRow).join(" ")} ${report.why_absent}`;
    }
  }
  const filters = filtersInWords(choices);
  const advice = filters.length > 1 ? "Try taking one of these away." : "Try a wider filter.";
  return `No ${noun} has ${filters.join(" and ")}. ${advice}${partial}`;
}
