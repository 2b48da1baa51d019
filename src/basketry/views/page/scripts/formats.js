// Numbers as people write them. `reporting/table.py` gives each column one of these styles.
"use strict";

const formatter = (options) => new Intl.NumberFormat("en", options).format;
const digits = (n) => formatter({ minimumSignificantDigits: n, maximumSignificantDigits: n });
const places = (n) => formatter({ minimumFractionDigits: n, maximumFractionDigits: n });
const [whole, onePlace, twoPlaces] = [0, 1, 2].map(places);
const [oneDigit, twoDigits, threeDigits] = [1, 2, 3].map(digits);

const plural = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

const STYLES = {
  text: String,
  plain: String,
  ratio: twoPlaces,
  money: twoPlaces,
  digits: threeDigits,
  whole: (value) => (Number.isInteger(value) || Math.abs(value) >= 10 ? whole : onePlace)(value),
  share(value) {
    if (value >= 0.9995 && value < 1) return ">99.9%"; // "100%" would deny the exceptions.
    if (value === Infinity) return "∞";
    const percent = Number((100 * value).toPrecision(15)); // A half must stay a half.
    return `${(value < 0.01 ? twoDigits : onePlace)(percent)}%`;
  },
  chance(value) {
    if (value < 1e-9) return "under 1 in a billion";
    return value < 0.1 ? `1 in ${oneDigit(1 / value)}` : STYLES.share(value);
  },
};

const format = (style, value) => (Number.isNaN(value) ? "n/a" : STYLES[style](value));
