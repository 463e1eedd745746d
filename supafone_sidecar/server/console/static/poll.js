// Keeps a page current, and says so plainly when it is not.

import { Refused, why } from "./api.js";
import { timeOfDay } from "./format.js";

const LONGEST_WAIT_MS = 5000;
const HIDDEN_WAIT_MS = 5000;
let lastHeard = null;

/**
 * Calls `read`, then `show` with its answer, until `signal` aborts. `show` may return how long to
 * wait. `refused` gets an error that is the request's fault. Returns a function to read at once.
 */
export function poll({ read, show, refused, every, signal }) {
  let wake = () => {};
  let isWanted = false;
  const now = () => {
    isWanted = true;
    wake();
  };
  signal.addEventListener("abort", now);
  document.addEventListener("visibilitychange", now, { signal });

  (async () => {
    for (let failures = 0; !signal.aborted;) {
      isWanted = false;
      let wait = document.hidden ? Math.max(every, HIDDEN_WAIT_MS) : every;
      const [answer, error] = await read().then(
        (got) => [got],
        (problem) => [null, problem],
      );
      if (signal.aborted) return;
      if (error?.status === 401) return dispatchEvent(new Event("token-refused"));
      if (error && !(error instanceof Refused && error.status < 429)) {
        showLink(error);
        wait = Math.min(LONGEST_WAIT_MS, 500 * 2 ** failures++);
      } else {
        failures = 0;
        showLink(null, answer?.store_failing);
        try {
          wait = (error ? refused(error) : show(answer)) ?? wait;
        } catch (fault) {
          reportError(fault); // One odd answer must not freeze a screen on a wall.
        }
      }
      if (!isWanted) await new Promise((resolve) => setTimeout((wake = resolve), wait));
    }
  })();
  return now;
}

function showLink(error, isStoreFailing) {
  const [link, trouble] = ["link", "trouble"].map((id) => document.getElementById(id));
  if (!error) lastHeard = Date.now();
  document.body.classList.toggle("offline", Boolean(error));
  link.hidden = false;
  link.textContent = error ? "Disconnected" : "Connected";
  const shown = lastHeard ? ` This is how things stood at ${timeOfDay(lastHeard, true)}.` : "";
  let text = isStoreFailing
    ? "The store is failing, so the newest events are not shown. Steering goes on."
    : "";
  if (error) text = `Disconnected: ${why(error)}.${shown} Trying again.`;
  trouble.hidden = !text;
  if (trouble.textContent !== text) trouble.textContent = text;
}
