// The report's table, item panel and plots. Users' text reaches the page only as text nodes.
"use strict";

const PAGE_ROWS = 25;
const PANEL_ROWS = 6;
const SIDES = ["antecedent", "consequent"];
const PERCENTAGES = ["support", "confidence"];

const find = (selector, within = document) => within.querySelector(selector);
const findAll = (selector, within = document) => [...within.querySelectorAll(selector)];

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Rules, each known by its place in the ranking

const table = JSON.parse(find("#table-data").textContent);
const allRules = [...table.antecedent.keys()];
const values = Object.fromEntries(table.columns.map((c) => [c.name, c.text ? c.values : c.values.map(Number)]));
const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const items = new Map(
  Object.entries(table.items).map(([code, [name, key, count, antecedent, consequent]]) => [
    Number(code),
    { name, key, count, rules: { antecedent, consequent }, words: folded(`${name} ${key}`) },
  ]),
);

const digits = (n) =>
  new Intl.NumberFormat("en", { minimumSignificantDigits: n, maximumSignificantDigits: n }).format;
const places = (n) =>
  new Intl.NumberFormat("en", { minimumFractionDigits: n, maximumFractionDigits: n }).format;
const [whole, onePlace, twoPlaces, threeDigits] = [places(0), places(1), places(2), digits(3)];
const plural = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

function format(name, value) {
  if (typeof value === "string") return value;
  if (Number.isNaN(value)) return "n/a";
  if (name.endsWith("count") && Number.isInteger(value)) return whole(value);
  if (PERCENTAGES.includes(name)) {
    if (value >= 0.9995 && value < 1) return ">99.9%"; // "100%" would deny the exceptions.
    return `${(value < 0.01 ? digits(2) : onePlace)(100 * value)}%`;
  }
  if (name === "p_value" && value < 1e-300) return "<1e-300";
  if (value !== 0 && Math.abs(value) < 1e-4) return value.toExponential(1);
  if (name === "expected_count" || name === "excess_low") return onePlace(value);
  return (/lift|conviction/.test(name) ? twoPlaces : threeDigits)(value);
}

function chip(code, current) {
  const className = code === current ? "item current" : "item";
  const link = element("a", { className, href: `#item-${code}` }, items.get(code).name);
  link.dataset.item = code;
  return link;
}

const chips = (...children) => element("div", { className: "chips" }, ...children);

// The table

const view = { rules: allRules, page: 0, descending: true };

function filters() {
  const tests = [];
  const sides = find("#side").value ? [find("#side").value] : SIDES;
  const holding = (codes) => (rule) =>
    sides.some((side) => table[side][rule].some((code) => codes.has(code)));
  for (const word of folded(find("#search").value).split(/\s+/).filter(Boolean)) {
    tests.push(holding(new Set([...items.keys()].filter((c) => items.get(c).words.includes(word)))));
  }
  if (find("#item").value) tests.push(holding(new Set([Number(find("#item").value)])));
  for (const range of findAll("fieldset")) {
    const unit = PERCENTAGES.includes(range.name) ? 100 : 1;
    // Without the rounding, 0.7% would be a little less than 0.007.
    const [least, most] = findAll("input", range).map((input) =>
      Number((input.valueAsNumber / unit).toPrecision(15)),
    );
    if (!Number.isNaN(least)) tests.push((rule) => values[range.name][rule] >= least);
    if (!Number.isNaN(most)) tests.push((rule) => values[range.name][rule] <= most);
  }
  return tests;
}

function selectRules() {
  const tests = filters();
  const order = find("#order").value;
  const [key, sign] = [values[order], view.descending ? -1 : 1];
  const rising = (a, b) => (key[a] > key[b]) - (key[a] < key[b]); // Numbers or text.
  view.rules = allRules
    .filter((rule) => tests.every((test) => test(rule)))
    .sort((a, b) => Number.isNaN(key[a]) - Number.isNaN(key[b]) || sign * rising(a, b) || a - b);
  for (const heading of findAll("th[data-column]")) {
    const direction = view.descending ? "descending" : "ascending";
    heading.ariaSort = heading.dataset.column === order ? direction : null;
  }
  const part = allRules.length < table.total ? ` in this file, out of ${whole(table.total)}` : "";
  const matching = tests.length ? `${whole(view.rules.length)} of ` : "";
  find("#matches").textContent = `${matching}${plural(allRules.length, "rule")}${part}`;
  find("[type=reset]").disabled = !tests.length;
  showPage(0);
}

function showPage(page) {
  const pages = Math.ceil(view.rules.length / PAGE_ROWS);
  view.page = page;
  find("tbody").replaceChildren(
    ...view.rules.slice(page * PAGE_ROWS, (page + 1) * PAGE_ROWS).map(tableRow),
  );
  find("#page").textContent = `Page ${whole(page + 1)} of ${whole(pages)}`;
  find("#previous").disabled = page === 0;
  find("#next").disabled = page + 1 >= pages;
  find(".pages").hidden = pages < 2;
}

function tableRow(rule) {
  const sides = SIDES.map((side) =>
    element("td", { className: "side" }, chips(...table[side][rule].map((code) => chip(code)))),
  );
  const numbers = table.columns.map(({ name, title }) => {
    const cell = element("td", {}, format(name, values[name][rule]));
    cell.dataset.title = title;
    return cell;
  });
  return element("tr", {}, ...sides, ...numbers);
}

function clearFilters() {
  for (const field of findAll("#filters input, #item, #side")) field.value = "";
}

function setUpTable() {
  const { compare } = new Intl.Collator("en", { numeric: true });
  for (const [code, { name }] of [...items].sort((a, b) => compare(a[1].name, b[1].name))) {
    find("#item").append(new Option(name, code));
  }
  const form = find("#filters");
  form.addEventListener("input", selectRules);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("reset", (event) => {
    event.preventDefault(); // The order is no filter, so it stays.
    clearFilters();
    selectRules();
  });
  for (const heading of findAll("th[data-column]")) {
    heading.addEventListener("click", () => {
      view.descending = heading.ariaSort !== "descending";
      find("#order").value = heading.dataset.column;
      selectRules();
    });
  }
  for (const [button, step] of [["#previous", -1], ["#next", 1]]) {
    find(button).addEventListener("click", () => {
      showPage(view.page + step);
      find(".sheet").scrollIntoView();
    });
  }
  selectRules();
}

// The panel for one item

const panel = find("dialog");

function showItem(code) {
  const item = items.get(code);
  if (!item) return;
  const share = format("support", item.count / table.baskets);
  find("#item-name").textContent = item.name;
  find("#item-facts").textContent = [
    item.key && item.key !== item.name && `Code ${item.key}.`,
    item.count && `In ${whole(item.count)} of ${plural(table.baskets, table.unit)} (${share}).`,
  ].filter(Boolean).join(" ");

  for (const section of findAll("section", panel)) {
    const { side } = section.dataset;
    const rules = allRules.filter((rule) => table[side][rule].includes(code));
    const [shown, total] = [rules.slice(0, PANEL_ROWS), item.rules[side]];
    find("ol", section).replaceChildren(...shown.map((rule) => panelRow(rule, code)));
    find("p span", section).textContent =
      shown.length < total ? `Showing ${shown.length} of ${plural(total, "rule")}.`
      : total ? "" : "No rule.";
    const button = find("button", section);
    button.hidden = !rules.length;
    button.onclick = () => {
      panel.close();
      clearFilters();
      find("#item").value = code;
      find("#side").value = side;
      selectRules();
      find("#rules").scrollIntoView();
    };
  }
  if (!panel.open) panel.showModal();
  panel.scrollTop = 0;
}

function panelRow(rule, current) {
  const [left, right] = SIDES.map((side) => table[side][rule].map((code) => chip(code, current)));
  const measures = ["confidence", "lift"].map((name) => `${name} ${format(name, values[name][rule])}`);
  return element(
    "li",
    {},
    chips(...left, chips(element("span", {}, "⇒"), ...right)),
    element("p", { className: "aside" }, [plural(values.count[rule], table.unit), ...measures].join(", ")),
  );
}

document.addEventListener("click", (event) => {
  if (event.target === panel) panel.close(); // A click on the backdrop.
  const link = event.target.closest("[data-item]");
  if (link) {
    event.preventDefault();
    showItem(Number(link.dataset.item));
  }
});

// The plots

function setUpPlot(figure, layouts) {
  const plot = find(".plot", figure);
  let drawnWidth = 0;
  const draw = async () => {
    const width = plot.clientWidth;
    if (!width || width === drawnWidth) return;
    const first = !drawnWidth;
    drawnWidth = width;
    // A layout can be stretched a little, but squeezing it would make its labels overlap.
    const chart = layouts.findLast(({ layout }) => !(layout.width > width)) ?? layouts[0];
    find("figcaption p", figure).textContent = chart.note;
    const layout = { ...chart.layout, width: Math.min(width, 1.2 * (chart.layout.width ?? width)) };
    const zooms = !chart.layout.xaxis.fixedrange;
    await Plotly.react(plot, chart.data, layout, {
      displaylogo: false,
      showSendToCloud: false,
      displayModeBar: zooms && "hover",
    });
    if (first) plot.on("plotly_click", ({ points }) => showItem(points[0].customdata));
  };
  // The observer is called once at the start. Drawing inside it would resize what it observes.
  new ResizeObserver(() => setTimeout(draw)).observe(plot);
  matchMedia("print").addEventListener("change", draw);
}

setUpTable();
// Plotly comes last in the file, so that the rest of the page does not wait for it.
addEventListener("DOMContentLoaded", () => {
  for (const [name, layouts] of Object.entries(JSON.parse(find("#chart-data").textContent))) {
    setUpPlot(find(`#${name}`), layouts);
  }
});
