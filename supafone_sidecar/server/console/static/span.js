// A span of time: the last so long, or from one day to another in the reader's own time zone.

import { h, choice, setOptions } from "./dom.js";

const [MINUTE, HOUR, DAY] = [60, 3600, 86_400];
const RECENT = new Map([
  ["15m", ["Last 15 minutes", 15 * MINUTE]],
  ["1h", ["Last hour", HOUR]],
  ["24h", ["Last 24 hours", DAY]],
  ["7d", ["Last 7 days", 7 * DAY]],
  ["30d", ["Last 30 days", 30 * DAY]],
]);
const STEPS = [MINUTE / 2, 2 * MINUTE, HOUR / 2, 4 * HOUR, DAY];
const MOST_COLUMNS = 62;

const midnight = (day, daysLater = 0) => {
  const when = new Date(`${day}T00:00`);
  when.setDate(when.getDate() + daysLater);
  return when;
};
const dayOf = (when) =>
  new Date(when - when.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
// What is no day goes as it is, for the server to refuse.
const instant = (day, daysLater) => day && (midnight(day, daysLater).toJSON() ?? day);

/** An address's `since`, `from` and `to`, as the server takes them. `to` includes its day. */
export const forServer = ({ from, to, ...rest }) => ({
  ...rest,
  ...(from && { since: instant(from, 0) }),
  ...(to && { until: instant(to, 1) }),
});

/** Whether charts can be drawn for it. */
export const hasStart = ({ since, from, to }) =>
  from ? midnight(from) > 0 && (!to || midnight(to) >= midnight(from)) : RECENT.has(since);

/** The edges of a chart's columns, in seconds, on the local clock's own hours and midnights. */
export function columnEdges({ since, from, to }) {
  const first = from ? midnight(from) : new Date(Date.now() - RECENT.get(since)[1] * 1000);
  const end = to ? midnight(to, 1) : Math.max(Date.now(), first);
  const seconds = (end - first) / 1000;
  const step =
    STEPS.find((each) => seconds / each < MOST_COLUMNS) ??
    Math.ceil(seconds / DAY / MOST_COLUMNS) * DAY;
  const edges = [];
  for (let at = 0; edges.length < 2 || edges.at(-1) * 1000 < end; at += step) {
    const edge = midnight(dayOf(first)).setSeconds(at) / 1000;
    if (edge * 1000 <= first) edges.splice(0, edges.length, edge);
    else if (edge > edges.at(-1)) edges.push(edge);
  }
  return edges;
}

/** `any` names the choice of no span, where that is allowed. */
export function spanFields(wanted, any) {
  const recent = [...RECENT].map(([value, [name]]) => [value, name]);
  const select = choice("Time");
  const chosen = wanted.from || wanted.to ? "days" : (wanted.since ?? "");
  setOptions(select, [...(any ? [["", any]] : []), ...recent, ["days", "Between dates"]], chosen);
  const [from, to] = [wanted.from, wanted.to].map((value) =>
    h("input", { type: "date", value, min: "2000-01-01", max: "2999-12-31" }),
  );
  const days = h("div.days", h("label", "From", from), h("label", "To", to));
  const show = () => (days.hidden = select.value !== "days");
  select.addEventListener("input", () => {
    if (select.value === "days" && !from.value && !to.value)
      [from.value, to.value] = [dayOf(midnight(dayOf(new Date()), -6)), dayOf(new Date())];
    show();
  });
  show();
  // A year that is half typed, such as 0020, is no date yet.
  const day = (field) => (field.validity.valid ? field.value : "");
  return {
    select,
    days,
    read: () => (days.hidden ? { since: select.value } : { from: day(from), to: day(to) }),
    clear() {
      select.value = from.value = to.value = "";
      show();
    },
  };
}
