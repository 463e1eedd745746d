// The whisper box, and the switch that pauses steering.

import { post, why } from "./api.js";
import { h } from "./dom.js";
import { DELIVERIES, reasonLabel } from "./words.js";

export function whisperBox(callId, session, refresh) {
  const input = h("input", {
    placeholder: "A silent instruction for the agent",
    "aria-label": "Whisper",
    autocomplete: "off",
    maxlength: 2000,
  });
  const send = h("button.primary", { type: "submit" }, "Whisper");
  const pause = h("button", { type: "button", onclick: togglePause });
  const status = h("p.muted", { role: "status" });
  const form = h("form", { onsubmit: submit }, input, send, pause);
  const element = h("div.whisper-box", { hidden: true }, form, status);
  let isPaused = false;
  let awaited = null;
  // Sent again after a failure, the same words keep their id, so the agent gets them once.
  let draft = { text: null, id: null };

  async function act(path, body) {
    send.disabled = true;
    try {
      await post(path, { call_id: callId, ...body });
      return true;
    } catch (error) {
      awaited = null;
      say(`That did not go through: ${why(error)}.`, true);
      return false;
    } finally {
      send.disabled = false;
      refresh();
    }
  }

  async function submit(event) {
    event.preventDefault();
    const text = input.value.trim();
    if (!text || send.disabled) return;
    if (text !== draft.text)
      draft = { text, id: `whisper-${crypto.getRandomValues(new Uint32Array(2)).join("")}` };
    awaited = draft.id;
    if (!(await act("whisper", draft))) return;
    if (input.value.trim() === text) input.value = "";
    draft = { text: null, id: null };
  }

  async function togglePause() {
    const paused = !isPaused;
    awaited = null;
    if (await act("steering", { paused }))
      say(paused ? "Steering is paused. Findings, alerts and your whispers go on." : "");
  }

  function say(text, isError = false) {
    status.className = isError ? "error" : "muted";
    if (status.textContent !== text) status.textContent = text;
  }

  function update(log) {
    const wasHidden = form.hidden;
    isPaused = log.report.paused;
    pause.textContent = isPaused ? "Resume steering" : "Pause steering";
    element.hidden = !session.can_write || (log.report.ended && !input.value);
    form.hidden = !log.held && !input.value;
    const record = awaited && [...log.records.values()].find((each) => each.trigger === awaited);
    if (log.report.ended) say("The call has ended.");
    else if (!log.held)
      say("This call is not running on this server, so it can only be watched from here.");
    else if (record?.reason)
      say(`Suppressed. ${reasonLabel(record.reason)}: ${record.detail}.`, true);
    else if (record) say(`Accepted. ${DELIVERIES[record.delivery]?.[2] ?? ""}`);
    else if (wasHidden) say("");
  }

  return { element, update, focus: () => input.focus() };
}
