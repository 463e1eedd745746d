// Times that run between polls. They follow the server's clock, and stop when it is out of reach.

import { h } from "./dom.js";
import { clock } from "./format.js";
import { isOffline } from "./link.js";

// Call time stands still over an outage, but not for this long: such a call is a recording.
const LONGEST_GAP_SECONDS = 1800;
let serverAhead = 0;

export const setServerTime = (seconds) => (serverAhead = seconds - Date.now() / 1000);

const elapsed = (since) => clock(Math.max(0, Date.now() / 1000 + serverAhead - since));

export const stopwatch = (since) => h("span", { "data-since": since }, elapsed(since));

/** How long a call has lasted. While it is live, this runs. */
export function callLength({ ended, seconds, started_at: started, updated_at: updated }) {
  const [first, last] = [started, updated].map((when) => Date.parse(when) / 1000);
  if (ended || last - first > seconds + LONGEST_GAP_SECONDS) return clock(seconds);
  return stopwatch(Math.min(first, last - seconds));
}

setInterval(() => {
  if (isOffline()) return;
  for (const node of document.querySelectorAll("[data-since]")) {
    const text = elapsed(node.dataset.since);
    if (node.textContent !== text) node.textContent = text;
  }
}, 250);
