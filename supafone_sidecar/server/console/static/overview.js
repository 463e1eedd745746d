// The overview: what was found, why the sidecar kept quiet, and whether its steers helped.

import { get, query, request, why } from "./api.js";
import { bars, columns } from "./charts.js";
import { choice, empty, fill, h, redraw, setOptions } from "./dom.js";
import { findingsTable } from "./findings-table.js";
import { counted, day, dayAndTime, label, milliseconds, number, sum, timeOfDay } from "./format.js";
import { poll } from "./poll.js";
import { columnEdges, forServer, hasStart, spanFields } from "./span.js";
import { EFFECTS, reasonLabel } from "./words.js";

const NAMED_SERIES = 5;

export function showOverview(page, address, session, signal) {
  const { by: given = "", since, from, to } = Object.fromEntries(address);
  let span = hasStart({ since, from, to }) ? (from ? { from, to } : { since }) : { since: "1h" };
  const [body, status] = [h("div.overview"), h("span.muted", { role: "status" })];
  const [fields, by] = [spanFields(span), choice("Group by")];
  const offer = (keys, chosen) =>
    setOptions(by, [["", "No groups"], ...keys.map((key) => [key, `By ${key}`])], chosen);
  // A failure here is shown by the page's own poll.
  const refreshKeys = () =>
    get("choices").then(
      ({ keys }) => offer(keys, by.value),
      () => {},
    );

  function oninput() {
    status.textContent = hasStart(fields.read()) ? "" : "Choose a first day, and none before it.";
    if (status.textContent) return;
    span = fields.read();
    history.replaceState(null, "", `#/overview?${query({ ...span, by: by.value })}`);
    refresh();
  }

  async function read() {
    const asked = { span, by: by.value, edges: columnEdges(span) };
    const values = { ...forServer(span), by: asked.by, edges: asked.edges.join() };
    return { ...(await get("overview", values)), ...asked };
  }

  function show(data) {
    redraw(body, data, () => draw(data));
    return data.edges.at(-1) - data.edges[0] > 2 * 86_400 ? 60_000 : 5000;
  }

  offer([], given);
  refreshKeys();
  by.addEventListener("focus", refreshKeys);
  const download = h("button", { onclick: () => exportMarks(status) }, "Export marks");
  const controls = h("div.controls", { oninput }, fields.select, fields.days, by, download);
  fill(page, h("div.heading", h("h1", "Overview"), controls, status), body);
  document.title = "Overview · Supafone Sidecar";
  const refused = (error) =>
    redraw(body, error.message, () => empty("No overview", h("p", error.message)));
  // A long span takes a while to count, which is no sign of a lost server.
  const refresh = poll({ read, show, refused, every: 30_000, signal });
}

function draw(data) {
  const findings = Object.entries(data.findings).map(([id, values]) => ({
    id,
    name: label(id),
    values,
    count: sum(values),
  }));
  findings.sort((a, b) => b.count - a.count || a.id.localeCompare(b.id));
  const effects = Object.entries(EFFECTS).map(([id, [name, tone]]) => ({
    name,
    tone: tone || "grey",
    values: data.effects[id],
  }));
  const sent = sum(effects.map((each) => sum(each.values)));
  const reasons = Object.entries(data.reasons).map(([id, count]) => ({
    name: reasonLabel(id),
    count,
  }));
  const tokens = [
    { name: "Input", tone: "series-1", values: data.tokens.input },
    { name: "Output", tone: "series-2", values: data.tokens.output },
  ];
  const spent = sum(tokens.map((each) => sum(each.values)));
  const overTime = (key, series) => columns(key, series, ...timeLabels(data.edges));
  const boardOf = (filter) => `#/?${query({ ...filter, ...data.span })}`;
  const calls = (name, outcome, note) =>
    tile(name, data.calls[outcome ?? "all"].toLocaleString(), note, boardOf({ outcome }));
  return [
    h(
      "div.tiles",
      calls("Calls", null, "that started in this span"),
      calls("Needed a person", "needs_person", "calls, transferred or not"),
      calls("Unresolved", "unresolved", "calls with a finding not put right"),
      calls("Steered", "sent", `calls; ${deliveries(data.deliveries)}`),
    ),
    chart(
      "Findings",
      Object.keys(data.by_finding).length && findingsTable(data, data.by, boardOf),
      "No findings in this span.",
      "whole",
    ),
    chart(
      "Findings over time",
      findings.length && overTime("findings", leading(findings)),
      "No findings in this span.",
      "whole",
    ),
    chart(
      "What came of the steers that were sent",
      sent && overTime("effects", effects),
      "No steers were sent in this span.",
      "wide",
    ),
    chart("Why it kept quiet", reasons.length && bars(reasons, "grey"), "Nothing was suppressed."),
    latency("Reflex latency", data.latency.reflex, "No reflex has fired."),
    latency("Model latency", data.latency.model, "No model was asked."),
    chart("Model tokens", spent && overTime("tokens", tokens), "No tokens were spent."),
  ];
}

const tile = (name, value, note, href) =>
  h(
    "a.card.tile",
    { href, "data-key": name },
    h("span", name),
    h("b", value),
    h("span.muted", note),
  );

const chart = (title, plot, otherwise, width = "") =>
  h(`section.card.chart.${width}`, h("h2", title), plot || h("p.muted.nothing", otherwise));

function leading(findings) {
  const series = findings
    .slice(0, NAMED_SERIES)
    .map((each, at) => ({ ...each, tone: `series-${at + 1}` }));
  const rest = findings.slice(NAMED_SERIES);
  const values = series[0].values.map((_, at) => sum(rest.map((each) => each.values[at])));
  return rest.length ? [...series, { name: "Others", tone: "grey", values }] : series;
}

function deliveries({ sent = 0, acknowledged = 0, shadow = 0, ...others }) {
  const unsent = sum(Object.values(others));
  return [
    `${counted(sent + acknowledged, "steer")} sent`,
    shadow && `${number(shadow)} in shadow`,
    unsent && `${number(unsent)} not sent`,
  ]
    .filter(Boolean)
    .join(", ");
}

function timeLabels(edges) {
  const starts = edges.slice(0, -1).map((edge) => edge * 1000);
  const step = (edges.at(-1) - edges[0]) / starts.length;
  const tick = step > 3600 ? day : timeOfDay;
  const name = step > 80_000 ? day : step < 60 ? (when) => timeOfDay(when, true) : dayAndTime;
  return [
    starts.map((when) => name(when)),
    [starts[0], starts[starts.length >> 1], starts.at(-1)].map((when) => tick(when)),
  ];
}

function latency(title, { bounds_ms: bounds, counts }, otherwise) {
  const names = [
    ...bounds.map((bound) => `within ${milliseconds(bound)}`),
    `over ${milliseconds(bounds.at(-1))}`,
  ];
  const total = sum(counts);
  const quantile = (share) =>
    names[counts.findIndex((_, at) => sum(counts.slice(0, at + 1)) >= share * total)];
  const unit = bounds.at(-1) >= 1000 ? 1000 : 1;
  const ticks = [...bounds.map((bound) => String(bound / unit).replace(/^0/, "")), "over"];
  const plot = total && [
    columns(title, [{ name: "Count", tone: "series-1", values: counts }], names, ticks),
    h("p.muted", `Half ${quantile(0.5)}; 95% ${quantile(0.95)}.`),
  ];
  return chart(`${title}, ${unit > 1 ? "seconds" : "milliseconds"}`, plot, otherwise);
}

async function exportMarks(status) {
  try {
    const file = await (await request("marks", { timeout: 0 })).blob();
    status.textContent = file.size
      ? ""
      : "Nothing is marked yet. Open a call and choose a finding.";
    if (!file.size) return;
    const href = URL.createObjectURL(file);
    h("a", { href, download: "marked-calls.jsonl" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } catch (error) {
    status.textContent = `The export failed: ${why(error)}.`;
  }
}
