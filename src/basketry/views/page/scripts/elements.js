// Finding and making elements. Users' text reaches the page only as text nodes.
"use strict";

const find = (selector, within = document) => within.querySelector(selector);
const findAll = (selector, within = document) => [...within.querySelectorAll(selector)];

function element(tag, { dataset, ...properties }, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  Object.assign(made.dataset, dataset);
  made.append(...children);
  return made;
}

const chips = (...children) => element("div", { className: "chips" }, ...children);
const joiner = (text) => element("span", { className: "joiner" }, text);

function chip(item, current) {
  const className = item === current ? "item current" : "item";
  return element("a", { className, href: "#", dataset: { link: `item ${item.code}` } }, item.name);
}

// Lists of items, such as a rule's two sides or a pattern's steps, with `between` between them.
function joinedChips(lists, between, current) {
  return chips(
    ...lists.flatMap((list, at) => [
      ...(at ? [joiner(between)] : []),
      ...list.map((item) => chip(item, current)),
    ]),
  );
}
