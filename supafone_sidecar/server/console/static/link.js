// Whether the page is current: the word in the bar, and the banner that says why it is not.

import { timeOfDay } from "./format.js";

/** For each poll, when it last had an answer, and what is wrong with it now. */
const polls = new Map();

/** `state` has `trouble`, why there is no answer; or `isStoreFailing`, with an answer. */
export function reportLink(poll, state) {
  const heard = state.trouble ? polls.get(poll)?.heard : Date.now();
  polls.set(poll, { ...state, heard });
  draw();
}

export function forgetLink(poll) {
  polls.delete(poll);
  draw();
}

export const isOffline = () => [...polls.values()].some((each) => each.trouble);

function draw() {
  const [link, banner] = ["link", "trouble"].map((id) => document.getElementById(id));
  const states = [...polls.values()];
  const trouble = states.find((each) => each.trouble)?.trouble;
  document.body.classList.toggle("offline", Boolean(trouble));
  link.hidden = !states.length;
  link.textContent = trouble ? "Disconnected" : "Connected";
  let text = states.some((each) => each.isStoreFailing)
    ? "The store is failing, so the newest events are not shown. Steering goes on."
    : "";
  if (trouble) {
    const heard = Math.min(...states.map((each) => each.heard ?? Infinity));
    const shown = heard < Infinity ? ` This is how things stood at ${timeOfDay(heard, true)}.` : "";
    text = `Disconnected: ${trouble}.${shown} Trying again.`;
  }
  banner.hidden = !text;
  if (banner.textContent !== text) banner.textContent = text;
}
