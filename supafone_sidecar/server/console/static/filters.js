// The board's search box and filters.

import { get } from "./api.js";
import { choice, fill, h, setOptions } from "./dom.js";
import { label } from "./format.js";
import { spanFields } from "./span.js";

const TYPING_MS = 250;
const OUTCOMES = [
  ["", "Any outcome"],
  ["live", "Live"],
  ["needs_person", "Needed a person"],
  ["unresolved", "Unresolved"],
  ["clean", "Ended clean"],
  ["sent", "Steer sent"],
  ["accepted", "Steer accepted, sent or not"],
  ["suppressed", "Steer suppressed"],
  ["followed", "Steer followed"],
  ["ignored", "Steer ignored"],
  ["leaked", "Steer read aloud"],
];

export function filterBar(wanted, signal, onChange) {
  const search = h("input", {
    type: "search",
    maxlength: 256,
    placeholder: "Search ids, transcripts and metadata",
    "aria-label": "Search",
    value: wanted.search,
  });
  const [finding, outcome, key] = ["Finding", "Outcome", "Metadata"].map(choice);
  const suggested = h("datalist", { id: "metadata-values" });
  const value = h("input", {
    list: suggested.id,
    maxlength: 256,
    placeholder: "is exactly…",
    "aria-label": "Value",
    autocomplete: "off",
    value: wanted.value,
  });
  const span = spanFields(wanted, "Any time");

  function offer({ findings = [], keys = [], values = [] }, chosen) {
    const names = findings.map((name) => [name, label(name)]);
    setOptions(finding, [["", "Any finding"], ...names], chosen.finding);
    setOptions(key, [["", "Any metadata"], ...keys.map((name) => [name, name])], chosen.key);
    fill(
      suggested,
      values.map((each) => h("option", { value: each })),
    );
    value.hidden = !key.value;
  }

  const read = () => ({
    search: search.value.trim(),
    finding: finding.value,
    outcome: outcome.value,
    key: key.value,
    value: key.value && value.value,
    ...span.read(),
  });
  // A failure here is shown by the board's own poll.
  const refreshChoices = () =>
    get("choices", { key: key.value }).then(
      (choices) => offer(choices, read()),
      () => {},
    );
  const changed = () => !signal.aborted && onChange(read());
  let typing;

  function oninput(event) {
    if (event.target === key) {
      [value.value, value.hidden] = ["", !key.value];
      refreshChoices();
    }
    clearTimeout(typing);
    typing = setTimeout(changed, event.target.matches("input") ? TYPING_MS : 0);
  }

  setOptions(outcome, OUTCOMES, wanted.outcome);
  offer({}, wanted);
  refreshChoices();
  const fields = [search, finding, outcome, span.select, span.days, key, value, suggested];
  return {
    element: h("div.filters", { role: "search", oninput, onfocusin: refreshChoices }, fields),
    focus: () => search.select() ?? search.focus(),
    clear() {
      for (const field of [search, finding, outcome, key, value]) field.value = "";
      value.hidden = true;
      span.clear();
      changed();
    },
  };
}
