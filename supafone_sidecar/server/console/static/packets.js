// A packet as proposed against the same packet as the contract let it out.

import { facts, h } from "./dom.js";

const FIELDS = [
  ["Empathy", "empathy_directive"],
  ["Tactic", "tactical_directive"],
  ["Facts", "surface_facts"],
  ["Rules", "guardrails"],
  ["Language", "language"],
  ["Kind", "kind"],
  ["Confidence", "confidence"],
];

export function packets({ candidate, directive, changes }) {
  const compared = FIELDS.map(([name, field]) => [
    name,
    compare(lines(candidate[field]), lines((directive ?? candidate)[field])),
  ]);
  const packet = h("div.packet", facts(compared));
  const key = [
    packet.querySelector("del") && h("del", "removed"),
    packet.querySelector("ins") && h("ins", "added"),
  ].filter(Boolean);
  return [
    packet,
    directive && h("p.muted.key", key.length ? ["Enforcement:", key] : "Unchanged by enforcement."),
    changes.length > 0 &&
      h(
        "ul.changes.muted",
        changes.map((change) => h("li", change)),
      ),
  ];
}

// A model may put any JSON in a candidate's confidence.
const lines = (value) =>
  [value ?? ""]
    .flat()
    .map((each) => (typeof each === "string" ? each : JSON.stringify(each)))
    .filter(Boolean);

function compare(proposed, enforced) {
  const line = (content) => h("p", { dir: "auto" }, content);
  const shown = [
    ...proposed.map((text) => line(enforced.includes(text) ? text : h("del", text))),
    ...enforced.filter((text) => !proposed.includes(text)).map((text) => line(h("ins", text))),
  ];
  return shown.length ? shown : null;
}
