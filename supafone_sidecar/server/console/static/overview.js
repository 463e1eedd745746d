// The overview: what was found, why the sidecar kept quiet, and whether its steers helped.

import { get, query, request, why } from "./api.js";
import { bars, columns } from "./charts.js";
import { empty, fill, h, redraw } from "./dom.js";
import {
  counted,
  day,
  dayAndTime,
  label,
  milliseconds,
  number,
  percent,
  sum,
  timeOfDay,
} from "./format.js";
import { poll } from "./poll.js";
import { EFFECTS, reasonLabel } from "./words.js";

const SPANS = new Map([
  ["15m", "15 min"],
  ["1h", "Hour"],
  ["24h", "Day"],
  ["7d", "Week"],
  ["30d", "30 days"],
]);
const NAMED_SERIES = 5;

export function showOverview(page, address, session, signal) {
  const span = SPANS.has(address.get("span")) ? address.get("span") : "1h";
  const [body, status] = [h("div.overview"), h("span.muted", { role: "status" })];
  const spans = [...SPANS].map(([value, name]) =>
    h("a", { href: `#/overview?span=${value}`, "aria-current": value === span && "true" }, name),
  );
  const download = h("button", { onclick: () => exportMarks(status) }, "Export marks");
  fill(
    page,
    h(
      "div.heading",
      h("h1", "Overview"),
      h("div.controls", h("div.spans", spans), download),
      status,
    ),
    body,
  );
  document.title = "Overview · Supafone Sidecar";
  poll({
    read: () => get("overview", { span }),
    show: (data) => redraw(body, data, () => draw(data, span)),
    refused: (error) =>
      redraw(body, error.message, () => empty("No overview", h("p", error.message))),
    every: span.endsWith("d") ? 60_000 : 5000,
    signal,
  });
}

function draw(data, span) {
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
  const [followed, ignored, leaked, unjudged] = effects.map((each) => sum(each.values));
  const judged = followed + ignored + leaked;
  const reasons = Object.entries(data.reasons).map(([id, count]) => ({
    name: reasonLabel(id),
    count,
  }));
  const tokens = [
    { name: "Input", tone: "series-1", values: data.tokens.input },
    { name: "Output", tone: "series-2", values: data.tokens.output },
  ];
  const spent = sum(tokens.map((each) => sum(each.values)));
  const overTime = (series) => columns(series, ...timeLabels(data));
  const boardOf = (filter) => `#/?${query({ ...filter, since: span })}`;
  return [
    h(
      "div.tiles",
      tile(
        "Calls",
        number(data.calls.all),
        `${number(data.calls.needs_person)} needed a person`,
        boardOf({}),
      ),
      tile(
        "Unresolved",
        number(data.calls.unresolved),
        "calls with a finding not put right",
        boardOf({ outcome: "unresolved" }),
      ),
      tile(
        "Steers",
        number(judged + unjudged),
        `${number(sum(reasons.map((each) => each.count)))} more suppressed`,
        boardOf({ outcome: "accepted" }),
      ),
      tile(
        "Followed",
        judged ? percent(followed / judged) : "–",
        `of ${counted(judged, "steer")} that could be judged`,
        boardOf({ outcome: "followed" }),
      ),
    ),
    chart(
      "Findings over time",
      findings.length && overTime(leading(findings)),
      "No findings in this span.",
      "wide",
    ),
    chart(
      "Findings",
      findings.length &&
        bars(
          findings.map((each) => ({ ...each, href: boardOf({ finding: each.id }) })),
          "series-1",
        ),
      "No findings in this span.",
    ),
    chart(
      "What came of the steers",
      judged + unjudged && overTime(effects),
      "No steers in this span.",
      "wide",
    ),
    chart("Why it kept quiet", reasons.length && bars(reasons, "grey"), "Nothing was suppressed."),
    latency("Reflex latency", data.latency.reflex, "No reflex has fired."),
    latency("Model latency", data.latency.model, "No model was asked."),
    chart("Model tokens", spent && overTime(tokens), "No tokens were spent."),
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

function timeLabels({ start, step, steps }) {
  const at = (index) => (start + index * step) * 1000;
  const tick = step * steps > 86_400 ? day : timeOfDay;
  return [
    Array.from({ length: steps }, (_, index) => dayAndTime(at(index))),
    [0, steps / 2, steps].map((index) => tick(at(index))),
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
    columns([{ name: "Count", tone: "series-1", values: counts }], names, ticks),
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
