// The side panel: why a decision went as it did, and what was believed at that moment.

import { facts, folded, h, onSingleClick, pill } from "./dom.js";
import { clock, label, milliseconds, number, percent } from "./format.js";
import { packets } from "./packets.js";
import { gist } from "./rows.js";
import { DELIVERIES, EFFECTS, findingTone, reasonLabel, recordTitle, statePill } from "./words.js";

const SOURCES = { reflex: "a reflex", model: "the model", human: "a person", desk: "the desk" };

/** `act` has `select(key)`, `reveal(key)`, `close()` and, for an operator, `mark(…)`. */
export function inspect(log, row, act) {
  if (!row)
    return [
      h("h2.unseen", "This call"),
      log.report.summary && section("Brief", h("p", { dir: "auto" }, log.report.summary)),
      unresolved(log, act),
      log.metadata.length > 0 && section("Metadata", facts(log.metadata)),
      belief(log.beliefAt(Infinity), log.report.ended ? "Belief at the end" : "Belief now"),
      hint(),
    ];
  const back = h("button.quiet", { "data-key": "back", onclick: act.close }, "Close");
  const then = belief(row.record?.belief ?? log.beliefAt(row.seq), `Belief at ${clock(row.t)}`);
  if (!row.record)
    return [
      h("header", h("h2", label(row.event.type)), back),
      whole("Arguments", row.event.arguments),
      whole("Result", row.event.result),
      then,
      raw(row, "The event as stored", row.event),
    ];
  const { record } = row;
  return [
    h("header", h("h2", recordTitle(record)), back),
    verdict(record),
    marking(log, record, act),
    section(
      "Evidence",
      h(
        "ul.cited",
        log.cited(record.evidence).map((cited) => citation(cited, gist(cited), act.reveal)),
      ),
    ),
    record.candidate &&
      section(record.directive ? "Candidate against enforced" : "Candidate", packets(record)),
    then,
    record.model && section("Model", model(record.model)),
    record.steer.length > 0 && raw(row, "Frames for the runtime", record.steer),
    raw(row, "The record as stored", record),
  ];
}

const section = (title, ...body) => h("section", h("h3", title), body);
const hint = () =>
  h(
    "p.muted.hint",
    "Choose any moment to see what was believed then, or a decision to light up its evidence.",
  );
const inFull = (value) =>
  h("pre", typeof value === "string" ? value : JSON.stringify(value, null, 2));
const whole = (title, value) => value != null && section(title, inFull(value));
const raw = (row, title, value) => folded(`${row.key} ${title}`, title, inFull(value));

const citation = (row, content, go) =>
  h(
    "li",
    h(
      "button",
      { "data-key": `cite ${row.key}`, onclick: () => go(row.key) },
      h("span.at", clock(row.t)),
      h("bdi", content),
    ),
  );

function verdict(record) {
  const proposed = `By ${SOURCES[record.source]}, decided in ${milliseconds(record.latency_ms)}`;
  if (record.outcome !== "accepted") {
    return h(
      "section",
      facts([
        ["Proposed", proposed],
        ["Suppressed", [pill(reasonLabel(record.reason)), " ", record.detail]],
        ["Alert", record.alert && "The application was told of the finding all the same."],
      ]),
    );
  }
  return h(
    "section",
    facts([
      ["Proposed", proposed],
      [
        "Delivery",
        [
          statePill(DELIVERIES, record.delivery),
          " ",
          record.delivery_detail ?? DELIVERIES[record.delivery]?.[2],
        ],
      ],
      ["Effect", [statePill(EFFECTS, record.effect), " ", EFFECTS[record.effect]?.[2]]],
    ]),
  );
}

function marking(log, record, act) {
  return record.findings.map((finding) => {
    const given = log.verdict(record.id, finding);
    // A turn's later words repeat what its first ones raised, and only that record counts.
    if (!given && !record.alert && record.reason === "duplicate") return null;
    if (!act.mark) return given && h("section.marking", `${label(finding)} is marked ${given}.`);
    const button = (verdict) => {
      const onclick = onSingleClick(() =>
        act.mark(record, finding, verdict === given ? null : verdict),
      );
      return h(
        `button.${verdict}`,
        { "aria-pressed": String(verdict === given), "data-key": `${verdict} ${finding}`, onclick },
        label(verdict),
      );
    };
    const question = record.findings.length > 1 ? `${label(finding)} is` : "This finding is";
    return h(
      "section.marking",
      { role: "group", "aria-label": question },
      h("span", question),
      button("right"),
      button("wrong"),
    );
  });
}

function unresolved(log, act) {
  const { unresolved: items, ended } = log.report;
  const rows = items.map(({ finding, record_id: id }) => {
    const [row, chip] = [log.row(`record ${id}`), pill(label(finding), findingTone(finding))];
    return row ? citation(row, chip, act.select) : h("li", chip);
  });
  const none = h(
    "p.muted",
    ended ? "Nothing was left unresolved." : "Nothing is unresolved so far.",
  );
  return section(
    ended ? "End-of-call report" : "Unresolved",
    items.length ? [ended && h("p", "These were never put right:"), h("ul.cited", rows)] : none,
  );
}

function belief(held, title) {
  if (!held) return null;
  const isUrgent = held.urgency === "high" || held.urgency === "emergency";
  return h(
    "section.belief",
    h("h3", title),
    facts([
      ["Intent", label(held.intent)],
      ["Caller", label(held.emotional_state)],
      ["Urgency", isUrgent ? pill(label(held.urgency), "red") : label(held.urgency)],
      ["Language", held.language],
      ["Stage", held.stage && label(held.stage)],
      ["Confidence", percent(held.confidence)],
      ...(held.details ?? []).map(({ name, value }) => [
        label(name),
        h("span", { dir: "auto" }, value),
      ]),
      [
        "Facts",
        held.surface_facts.length > 0 &&
          held.surface_facts.map((fact) => h("p", { dir: "auto" }, fact)),
      ],
    ]),
  );
}

const model = (use) =>
  facts([
    ["Name", use.name],
    ["Tokens", `${number(use.input_tokens)} in, ${number(use.output_tokens)} out`],
    ["Latency", milliseconds(use.latency_ms)],
    ["Reply", use.raw_reply && inFull(use.raw_reply)],
  ]);
