// Plots from plain elements, so that they follow the theme and the width with no redrawing.

import { folded, h } from "./dom.js";
import { number, sum } from "./format.js";

/** `series` are `{name, tone, values}`, stacked. `names` label the columns; `ticks` go below. */
export function columns(key, series, names, ticks) {
  const top = roundUp(
    Math.max(...names.map((_, at) => sum(series.map((each) => each.values[at])))),
  );
  const column = (name, at) => {
    const parts = series.filter((each) => each.values[at]);
    const title = [name, ...parts.map((each) => `${each.name}: ${number(each.values[at])}`)].join(
      "\n",
    );
    return h(
      "div.column",
      { title },
      parts.map((each) =>
        h(`i.${each.tone}`, { style: { height: `${(each.values[at] / top) * 100}%` } }),
      ),
    );
  };
  const totals = series.map((each) => `${each.name} ${number(sum(each.values))}`);
  return [
    h(
      "div.plot",
      { role: "img", "aria-label": totals.join(", ") },
      h(
        "div.scale",
        [top, top / 2, 0].map((value) => h("span", number(value))),
      ),
      h("div.columns", names.map(column)),
      h(
        `div.axis.${ticks.length === names.length ? "each" : ""}`,
        ticks.map((text) => h("span", text)),
      ),
    ),
    series.length > 1 &&
      h(
        "ul.legend",
        series.map((each) =>
          h("li", h(`i.${each.tone}`), each.name, h("b", number(sum(each.values)))),
        ),
      ),
    folded(`values ${key}`, "Values", values(key, series, names)),
  ];
}

// The same figures for a keyboard, a finger or a screen reader. Empty columns are left out.
function values(key, series, names) {
  const row = (name, at) =>
    series.some((each) => each.values[at]) &&
    h(
      "tr",
      h("th", { scope: "row" }, name),
      series.map((each) => h("td", each.values[at].toLocaleString())),
    );
  const headings = series.map((each) => h("th", { scope: "col" }, each.name));
  return h(
    "div.table",
    { tabindex: 0, "data-key": `table ${key}`, "data-scrolls": true },
    h("table", h("thead", h("tr", h("td"), headings)), h("tbody", names.map(row))),
  );
}

/** `items` are `{name, count}`, the largest first. */
export function bars(items, tone) {
  const bar = ({ name, count }) =>
    h(
      "li",
      h("span", name),
      h("span.track", h(`i.${tone}`, { style: { width: `${(count / items[0].count) * 100}%` } })),
      h("b", number(count)),
    );
  return h("ul.bars", items.map(bar));
}

// An even top, so that the middle line is a whole number too.
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return [1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10]
    .map((each) => each * power)
    .find((top) => top >= value && top % 2 === 0);
}
