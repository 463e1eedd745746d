// The call page: one timeline, and beside it the reasons.

import { activity } from "./activity.js";
import { get, post, query, why } from "./api.js";
import { CallLog } from "./call-log.js";
import { empty, fill, h, pill, reconcile, redraw } from "./dom.js";
import { counted, dayAndTime, label } from "./format.js";
import { inspect } from "./inspector.js";
import { onKeys, step } from "./keys.js";
import { poll } from "./poll.js";
import { timelineRow } from "./rows.js";
import { callLength, stopwatch } from "./stopwatch.js";
import { whisperBox } from "./whisper.js";
import { isSent, standing } from "./words.js";

const ROWS_AT_ONCE = 400;

export function showCall(page, address, session, signal) {
  const callId = address.get("id") ?? "";
  let log = new CallLog();
  let selected = address.get("at");
  let firstShown = null;
  const [heading, strip, problem] = [
    h("div.heading"),
    h("div.card.activity"),
    h("p.error", { role: "alert" }),
  ];
  const panel = h("aside.card.inspector", { "aria-label": "Details", tabindex: 0 });
  const list = h("ol.timeline", { "aria-label": "Timeline", onclick: choose });
  const earlier = h(
    "button.earlier",
    { onclick: () => showFrom(firstShown - ROWS_AT_ONCE) },
    "Show earlier",
  );
  const scroller = h(
    "div.scroller",
    { tabindex: 0, role: "group", "aria-label": "Transcript" },
    earlier,
    list,
  );
  const box = whisperBox(callId, session, () => refresh());
  const view = h(
    "div.call",
    heading,
    problem,
    strip,
    h("div.card.story", scroller, box.element),
    panel,
  );
  const close = () => (log.report.ended ? select(null) : backToNow());
  const act = { select, reveal, close, mark: session.can_write && mark };
  document.title = `${callId} · Supafone Sidecar`;

  function show(answer) {
    if (log.key && log.key !== answer.log) {
      // The id now names a newer call.
      [log, selected, firstShown] = [new CallLog(), null, null];
      return 0;
    }
    log.take(answer);
    if (answer.more) {
      if (!view.isConnected)
        fill(page, empty("Loading", h("p", `${counted(log.after, "event")} so far`)));
      return 0;
    }
    const isNew = !view.isConnected;
    const isAtEnd = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 80;
    const follows = isNew ? !log.report.ended : isAtEnd && !selected && answer.events.length > 0;
    if (isNew) fill(page, view);
    if (follows || firstShown === null) firstShown = Math.max(0, log.rows.length - ROWS_AT_ONCE);
    draw();
    if (isNew && log.row(selected)) reveal(selected);
    else if (follows) scroller.scrollTop = scroller.scrollHeight;
    return log.report.ended ? 5000 : undefined;
  }

  function draw() {
    const row = log.row(selected);
    redraw(heading, [log.report, log.seconds, steersSent(log)], () => title(log));
    redraw(strip, [log.after, selected], () => activity(log, row, select));
    redraw(
      panel,
      row
        ? [row, log.marks]
        : [
            log.report.unresolved,
            log.report.ended,
            log.report.summary,
            log.beliefAt(Infinity),
            log.metadata,
          ],
      () => inspect(log, row, act),
    );
    view.classList.toggle("inspecting", Boolean(row));
    earlier.hidden = firstShown === 0;
    const lit = new Map(log.cited(row?.record?.evidence ?? []).map((each) => [each.key, each]));
    const item = (each) => {
      const then = lit.get(each.key)?.event.text;
      const notes = {
        earlierWords: then !== each.event?.text && then,
        isWrong: each.record && log.isMarkedWrong(each.record),
      };
      const state = [each.seq, each.record?.delivery, each.record?.effect, notes];
      return { key: each.key, state, build: () => timelineRow(each, notes) };
    };
    reconcile(list, log.rows.slice(firstShown).map(item));
    for (const node of list.children) {
      node.classList.toggle("evidence", lit.has(node.dataset.key));
      node.ariaCurrent = node.dataset.key === selected ? "true" : null;
    }
    box.update(log);
  }

  function showFrom(index) {
    firstShown = Math.max(0, Math.min(firstShown, index));
    draw();
  }

  function reveal(key) {
    showFrom(log.rows.indexOf(log.row(key)));
    const node = [...list.children].find((each) => each.dataset.key === key);
    // As much of a decision's evidence as fits above it.
    if (key === selected) list.querySelector(".evidence")?.scrollIntoView({ block: "nearest" });
    node.scrollIntoView({ block: "nearest" });
    node.focus({ preventScroll: true });
  }

  function select(key) {
    selected = key;
    history.replaceState(null, "", `#/call?${query({ id: callId, at: key })}`);
    panel.scrollTop = 0;
    if (key) reveal(key);
    else if (view.isConnected) draw();
  }

  function backToNow() {
    if (!view.isConnected) return;
    select(null);
    scroller.focus({ preventScroll: true });
    scroller.scrollTop = scroller.scrollHeight;
  }

  function choose(event) {
    const key = event.target.closest("li")?.dataset.key;
    if (key && !event.target.closest("a")) select(key);
  }

  async function mark(record, finding, verdict) {
    problem.textContent = "";
    await post("marks", { call_id: callId, record_id: record.id, finding, verdict }).catch(
      (error) => {
        problem.textContent = `The mark was not saved: ${why(error)}.`;
      },
    );
    refresh();
  }

  function refused(error) {
    const cause =
      error.status === 404 ? "It has not started yet, or it was purged." : error.message;
    fill(
      page,
      empty(
        "No such call",
        h("p", h("bdi.id", callId)),
        h("p", cause),
        h("a", { href: "#/" }, "Back to the calls"),
      ),
    );
    [log, firstShown] = [new CallLog(), null];
  }

  function move(by, wanted = () => true) {
    const current = log.row(selected);
    const next = step(
      log.rows.filter((row) => row === current || wanted(row)),
      current,
      by,
    );
    if (next && view.isConnected) select(next.key);
  }

  const refresh = poll({
    read: () => get("call", { call_id: callId || " ", after: log.after }),
    show,
    refused,
    every: 700,
    signal,
  });
  const arrow = (by) => () => scroller.contains(document.activeElement) && move(by);
  const decision = (by) => () => move(by, (row) => row.record);
  const keys = {
    j: () => move(1),
    k: () => move(-1),
    n: decision(1),
    p: decision(-1),
    w: box.focus,
  };
  onKeys({ ...keys, ArrowDown: arrow(1), ArrowUp: arrow(-1), Escape: backToNow }, signal);
}

function steersSent({ records }) {
  const steers = [...records.values()].filter((record) => record.outcome === "accepted");
  const sent = steers.filter(isSent).length;
  const unsent = steers.length > sent ? `, ${steers.length - sent} not` : "";
  return `${counted(sent, "steer")} sent${unsent}`;
}

function title(log) {
  const { report, setup } = log;
  const about = [
    dayAndTime(report.started_at),
    h("span.length", callLength(report.ended ? { ...report, seconds: log.seconds } : report)),
    steersSent(log),
    ...[setup.scenario, setup.runtime].filter((name) => name !== "generic").map(label),
  ];
  return [
    h("h1", h("bdi", report.call_id)),
    standing(report),
    report.waiting && h("span.waiting", "waiting ", stopwatch(report.waiting.since)),
    report.paused && report.needs_person && !report.ended && pill("Paused"),
    setup.mode === "shadow" && pill("Shadow mode"),
    h(
      "span.muted.about",
      about.map((part, at) => [at > 0 && " · ", part]),
    ),
  ];
}
