// Keeps a page current, and says so plainly when it is not.

import { Refused, why } from "./api.js";
import { forgetLink, reportLink } from "./link.js";
import { setServerTime } from "./stopwatch.js";

const LONGEST_WAIT_MS = 5000;
const HIDDEN_WAIT_MS = 5000;
const PATIENCE_MS = 2500;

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
  const report = (state) => signal.aborted || reportLink(now, state);
  signal.addEventListener("abort", now);
  signal.addEventListener("abort", () => forgetLink(now));
  document.addEventListener("visibilitychange", now, { signal });

  (async () => {
    for (let failures = 0; !signal.aborted;) {
      isWanted = false;
      let wait = document.hidden ? Math.max(every, HIDDEN_WAIT_MS) : every;
      // A server that hangs, or a network that drops packets, gives no error for a long time.
      const overdue = setTimeout(report, Math.max(PATIENCE_MS, every / 2), {
        trouble: "the server is not answering",
      });
      const [answer, error] = await read().then(
        (got) => [got],
        (problem) => [null, problem],
      );
      clearTimeout(overdue);
      if (signal.aborted) return;
      if (error?.status === 401) return dispatchEvent(new Event("token-refused"));
      if (error && !(error instanceof Refused && error.status < 429)) {
        report({ trouble: why(error) });
        wait = Math.min(LONGEST_WAIT_MS, 500 * 2 ** failures++);
      } else {
        failures = 0;
        report({ isStoreFailing: answer?.store_failing });
        if (answer?.now) setServerTime(answer.now);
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
