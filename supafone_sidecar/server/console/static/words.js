// What each state is called, and its colour. Colour is never the only sign of one.

import { pill } from "./dom.js";
import { label } from "./format.js";

export const URGENT = new Set(["emergency", "human_requested"]);

export const findingTone = (name) => (URGENT.has(name) ? "red" : "amber");

export function standing(report) {
  if (report.waiting)
    return pill(report.waiting.emergency ? "Emergency" : "Needs a person", "red.solid");
  if (report.needs_person && !report.ended) return pill("Transferred", "accent.dot");
  if (!report.ended) return pill(report.paused ? "Live, paused" : "Live", "accent.dot");
  if (!report.clean) return pill("Unresolved", "amber");
  return report.needs_person ? pill("Needed a person") : pill("Clean", "green");
}

export function recordTitle(record) {
  if (record.rule) return `${label(record.findings[0])}: ${record.rule}`;
  if (record.findings.length) return record.findings.map(label).join(", ");
  if (record.lifts) return "Prohibition lifted";
  return (
    { human: "Whisper", desk: "Answer from the desk", model: "Model's advice" }[record.source] ??
    "Reflex"
  );
}

export const REASONS = {
  low_confidence: "Not sure enough",
  kind_not_allowed: "Kind not allowed",
  cooldown: "Cooldown",
  duplicate: "Already said",
  stale: "Overtaken",
  empty: "Nothing to say",
  budget: "Budget spent",
  too_long: "Too long",
  alert_only: "Alert only",
  dismissed: "Dismissed by the model",
  transform_suppressed: "Transform said no",
  transform_failed: "Transform failed",
  model_failed: "Model failed",
  paused: "Steering paused",
  refused: "Refused by a fence",
};

export const reasonLabel = (reason) => REASONS[reason] ?? label(reason);

// A label, a colour, and what it means.
export const DELIVERIES = {
  pending: ["Pending", "", "The agent's side has not reported it."],
  sent: ["Sent", "", "Handed to the runtime, which did not confirm it."],
  acknowledged: ["Delivered", "", "The runtime confirmed it."],
  failed: ["Not delivered", "red", "Sending it failed."],
  expired: ["Expired", "amber", "Its moment passed before it could be sent."],
  unsupported: ["No channel", "amber", "This runtime cannot be steered silently."],
  shadow: ["Shadow", "", "Shadow mode: decided and stored, never sent."],
};

export const isSent = (record) => ["sent", "acknowledged"].includes(record.delivery);

export const EFFECTS = {
  followed: ["Followed", "green", "The agent's next turn did as it asked."],
  ignored: ["Ignored", "red", "The agent's next turn did not heed it."],
  leaked: ["Read aloud", "amber", "The agent spoke the steer's own words."],
  unknown: ["Effect unknown", "", "Not judged yet, or there is no way to tell."],
};

export const statePill = (table, name) => pill(table[name]?.[0] ?? name, table[name]?.[1]);
