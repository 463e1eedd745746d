// The board's search box and filters.

import { h } from "./dom.js";
import { label } from "./format.js";

export const FILTERS = ["search", "finding", "outcome", "since"];

const TYPING_MS = 250;
const OUTCOMES = [
  ["live", "Live"],
  ["needs_person", "Needed a person"],
  ["unresolved", "Unresolved"],
  ["clean", "Ended clean"],
  ["accepted", "Steered"],
  ["suppressed", "Steer suppressed"],
  ["followed", "Steer followed"],
  ["ignored", "Steer ignored"],
  ["leaked", "Steer read aloud"],
];
const TIMES = [
  ["15m", "Last 15 minutes"],
  ["1h", "Last hour"],
  ["24h", "Last 24 hours"],
  ["7d", "Last 7 days"],
  ["30d", "Last 30 days"],
];

export function filterBar(wanted, findings, signal, onChange) {
  const fields = {
    search: h("input", {
      type: "search",
      maxlength: 256,
      placeholder: "Search call ids and transcripts",
      "aria-label": "Search",
      value: wanted.search,
    }),
    finding: choice(
      "Finding",
      "Any finding",
      findings.map((name) => [name, label(name)]),
      wanted.finding,
    ),
    outcome: choice("Outcome", "Any outcome", OUTCOMES, wanted.outcome),
    since: choice("Time", "Any time", TIMES, wanted.since),
  };
  let typing;
  const changed = () =>
    !signal.aborted &&
    onChange(Object.fromEntries(FILTERS.map((name) => [name, fields[name].value.trim()])));
  const oninput = (event) => {
    clearTimeout(typing);
    typing = setTimeout(changed, event.target === fields.search ? TYPING_MS : 0);
  };
  return {
    element: h("div.filters", { role: "search", oninput }, Object.values(fields)),
    focus: () => fields.search.select() ?? fields.search.focus(),
    clear() {
      for (const field of Object.values(fields)) field.value = "";
      changed();
    },
  };
}

function choice(name, any, options, chosen) {
  // An address may hold a value that is not offered, such as a date.
  const isOffered = !chosen || options.some(([value]) => value === chosen);
  const all = [["", any], ...options, ...(isOffered ? [] : [[chosen, chosen]])];
  return h(
    "select",
    { "aria-label": name },
    all.map(([value, text]) => h("option", { value, selected: value === chosen }, text)),
  );
}
