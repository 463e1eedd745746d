// The whisper box, and the switch that pauses steering.

import { post, why } from "./api.js";
import { h, onSingleClick, redraw } from "./dom.js";
import { clock } from "./format.js";
import { DELIVERIES, isSent, reasonLabel } from "./words.js";

export function whisperBox(callId, session, refresh) {
  const input = h("input", {
    placeholder: "A silent instruction for the agent",
    "aria-label": "Whisper",
    autocomplete: "off",
    maxlength: 2000,
  });
  const send = h("button.primary", { type: "submit" }, "Whisper");
  const pause = h("button", { type: "button", onclick: onSingleClick(togglePause) });
  const status = h("p", { role: "status" });
  const form = h("form", { onsubmit: submit }, input, send, pause);
  const element = h("div.whisper-box", { hidden: true }, form, status);
  let log = null;
  /** The latest whisper: its `text` and `id`, and `failure` if the request failed. */
  let whisper = null;
  /** The latest use of the switch, until the call agrees with it: `paused`, and `failure`. */
  let switching = null;

  const recordOf = () => whisper && log.recordFor(whisper.id);

  async function act(path, action, body) {
    action.failure = null;
    draw();
    await post(path, { call_id: callId, ...body }).catch((error) => (action.failure = why(error)));
    draw();
    refresh();
  }

  async function submit(event) {
    event.preventDefault();
    const text = input.value.trim();
    if (!text || send.disabled) return;
    // Sent again after a failed request, the same words keep their id, so the agent gets them once.
    if (whisper?.text !== text || recordOf())
      whisper = { text, id: `whisper-${crypto.getRandomValues(new Uint32Array(2)).join("")}` };
    if (switching?.failure) switching = null;
    await act("whisper", whisper, { text, id: whisper.id });
  }

  async function togglePause() {
    if (switching && !switching.failure) return;
    const action = (switching = { paused: !log.report.paused });
    await act("steering", action, { paused: action.paused });
    action.isDone = true;
  }

  /** The line under the box, and its class. It is worked out afresh from the call each time. */
  function line() {
    const { ended, paused } = log.report;
    if (switching?.failure && !ended)
      return [`Steering was not ${paused ? "resumed" : "paused"}: ${switching.failure}.`, "error"];
    const [about, tone] = whisperLine() ?? ["", "muted"];
    let state = paused ? "Steering is paused. Findings, alerts and whispers go on." : "";
    if (!log.held) state = "This call is not running on this server, so it can only be watched.";
    return [`${about} ${ended ? "The call has ended." : state}`.trim(), tone];
  }

  function whisperLine() {
    const record = recordOf();
    if (whisper?.failure && !record) return [`Not sent: ${whisper.failure}.`, "error"];
    if (!record) return whisper && ["Sending…", "muted"];
    if (record.reason)
      return [`Not sent. ${reasonLabel(record.reason)}: ${record.detail}.`, "error"];
    const meaning = DELIVERIES[record.delivery]?.[2];
    if (record.delivery === "pending") return [`Not sent yet. ${meaning}`, "warning"];
    if (!isSent(record)) return [`Not sent. ${record.delivery_detail ?? meaning}`, "error"];
    if (log.agentSpokeAfter(record)) return null;
    return [`Sent at ${clock(record.ts)}. ${meaning}`, "muted"];
  }

  // The box empties once the whisper is accepted. If it then cannot be sent, the words come back.
  function keepWords(record) {
    const isUnderWay = record.delivery === "pending" || isSent(record);
    if (isUnderWay === whisper.wasUnderWay) return;
    whisper.wasUnderWay = isUnderWay;
    if (isUnderWay && input.value.trim() === whisper.text) input.value = "";
    if (!isUnderWay && !input.value) input.value = whisper.text;
  }

  function draw() {
    const record = recordOf();
    if (record) keepWords(record);
    send.disabled = Boolean(whisper && !whisper.failure && !record);
    const verb = log.report.paused ? "Resume" : "Pause";
    redraw(pause, verb, () => [verb, h("span.optional", " steering")]);
    element.hidden = !session.can_write || (log.report.ended && !input.value);
    form.hidden = !log.held && !input.value;
    const [text, tone] = line();
    status.className = tone;
    if (status.textContent !== text) status.textContent = text;
  }

  function update(latest) {
    if (log && log !== latest) whisper = null;
    log = latest;
    // Someone else may have switched it back at once, so it is not waited for after one poll.
    if (switching?.paused === log.report.paused || switching?.wasPolled) switching = null;
    else if (switching?.isDone && !switching.failure) switching.wasPolled = true;
    draw();
  }

  return { element, update, focus: () => input.focus() };
}
