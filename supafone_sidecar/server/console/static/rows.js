// The timeline's rows: what was said and done, and the decisions among them.

import { h, pill } from "./dom.js";
import { clock, cut, label } from "./format.js";
import { DELIVERIES, EFFECTS, reasonLabel, recordTitle, statePill } from "./words.js";

const TOOL_TONES = { succeeded: "green", failed: "red", unknown: "amber" };
const JSON_CHARS = 240;

/** `earlierWords` are a turn's words when the chosen decision was made, if they changed later. */
export function timelineRow(row, { earlierWords, isWrong }) {
  const [kind, who, body] = row.record ? decision(row.record, isWrong) : happening(row);
  return h(
    `li.moment.${kind}`,
    { tabindex: -1 },
    h("span.at", clock(row.t)),
    h("span.by", who),
    h("div.what", body, earlierWords && h("p.then", "Heard at the time: ", h("bdi", earlierWords))),
  );
}

/** A few words for a row, where it is cited. */
export function gist({ event, name, state }) {
  if (event.type === "transcript" && event.final === false)
    return `${label(event.speaker)}, still speaking: ${event.text.replace(/^.+(?=.{110}$)/su, "…")}`;
  if (event.type === "transcript") return `${label(event.speaker)}: ${cut(event.text, 110)}`;
  if (event.type === "tool_call") return `${event.name} was called`;
  if (event.type === "tool_result") return `${name ?? "A tool"}: ${state}`;
  if (event.type === "tick") return "Time passed";
  return [label(event.type), cut(event.text ?? event.stage ?? event.subject ?? "", 110)]
    .filter(Boolean)
    .join(": ");
}

const said = (text) => h("p.said", { dir: "auto" }, text);
const json = (value) => value != null && h("code.json", cut(JSON.stringify(value), JSON_CHARS));
const aside = (text) => ["aside", "", h("p", text)];

function happening({ event, name, state }) {
  switch (event.type) {
    case "transcript":
      return [
        `turn.${event.speaker}.${event.final === false ? "partial" : ""}`,
        label(event.speaker),
        said(event.text),
      ];
    case "tool_call":
      return ["tool", "Tool", [h("code.name", event.name), json(event.arguments)]];
    case "tool_result":
      return [
        "tool",
        "Result",
        [
          h("code.name", name ?? "tool"),
          state && pill(label(state), TOOL_TONES[state]),
          json(event.result),
        ],
      ];
    case "stage":
      return ["stage", "Stage", h("p", label(event.stage))];
    case "whisper":
      return [
        "turn.whisper",
        event.source === "desk" ? "Desk" : "Whisper",
        [said(event.text), event.author && h("bdi.muted", event.author)],
      ];
    case "speech_held":
      return [
        "held",
        "Held",
        [
          h("p.said", { dir: "auto" }, h("del", event.text)),
          h(
            "p.muted",
            event.replacement
              ? ["The caller heard: ", h("bdi", event.replacement)]
              : "The caller never heard this.",
          ),
        ],
      ];
    case "refusal":
      return [
        "tool",
        "Fence",
        [h("code.name", event.subject), pill("Refused", "red"), h("span", event.cause)],
      ];
    case "desk_activity":
      return ["desk", "Desk", desk(event)];
    case "steering":
      return aside(
        `Steering ${event.paused ? "paused" : "resumed"}${event.author ? ` by ${event.author}` : ""}`,
      );
    case "speech":
      return aside(`${label(event.speaker)} ${event.speaking ? "began" : "stopped"} speaking`);
    case "call_start":
      return aside("Call started");
    case "call_end":
      return aside(`Call ended${event.reason ? `: ${event.reason}` : ""}`);
    case "interruption":
      return aside("The agent was interrupted");
    default:
      return aside(event.type === "tick" ? "Time passed" : label(event.type));
  }
}

function desk(event) {
  const links =
    event.kind === "shortcuts" && Array.isArray(event.data) ? event.data.map(shortcut) : [];
  const heading = [
    label(event.kind),
    event.specialist,
    event.kind === "reasoning" && "never spoken",
  ];
  return [
    h("p.muted", heading.filter(Boolean).join(" · ")),
    event.text && said(event.text),
    links.some(Boolean) && h("p.shortcuts", links),
  ];
}

function shortcut(item) {
  const url = typeof item?.url === "string" && URL.canParse(item.url) && new URL(item.url);
  if (!url || !["http:", "https:"].includes(url.protocol)) return null;
  // The host is shown, so that a label cannot disguise where it leads.
  return h(
    "a",
    { href: url.href, target: "_blank", rel: "noopener noreferrer" },
    h("bdi", String(item.label ?? "Link")),
    h("span.muted", ` ${url.host}`),
  );
}

function decision(record, isWrong) {
  const title = [h("b", recordTitle(record)), isWrong && pill("Marked wrong")];
  const escalated = record.escalated && pill("Escalated", "red");
  if (record.outcome !== "accepted") {
    const why = h("span.muted", record.detail);
    return [
      "decision.suppressed",
      "Quiet",
      h("p.head", title, pill(reasonLabel(record.reason)), escalated, why),
    ];
  }
  const {
    empathy_directive: empathy,
    tactical_directive: tactical,
    guardrails,
    surface_facts: known,
  } = record.directive;
  const states = [
    statePill(DELIVERIES, record.delivery),
    record.effect !== "unknown" && statePill(EFFECTS, record.effect),
  ];
  const text = [empathy, tactical].filter(Boolean).join(" ") || guardrails[0] || known[0];
  return [
    "decision.accepted",
    "Steer",
    [h("p.head", title, escalated, h("span.states", states)), said(text)],
  ];
}
