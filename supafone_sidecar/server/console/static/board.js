// The board of calls: those that need a person, the other live ones, then the ended.

import { get, query } from "./api.js";
import { empty, fill, h, pill, reconcile, redraw } from "./dom.js";
import { filterBar } from "./filters.js";
import { counted, dayAndTime, label, number, spaced } from "./format.js";
import { onKeys, step } from "./keys.js";
import { poll } from "./poll.js";
import { forServer } from "./span.js";
import { callLength, stopwatch } from "./stopwatch.js";
import { findingTone, standing, URGENT } from "./words.js";

const QUIET_SECONDS = 60;
const SHOWN_FINDINGS = 3;

export function showBoard(page, address, session, signal) {
  // Whatever else the address holds goes to the server, which refuses a filter that it lacks.
  let { page: given, ...wanted } = Object.fromEntries(address);
  let cursors = given?.split(",") ?? [];
  let left = history.state;
  const [counts, matches, list, note, pager] = [
    h("div.counts"),
    h("p.muted.matches", { role: "status" }),
    h("div.card.calls", { onclick: rememberPlace }),
    h("div"),
    h("div.pager"),
  ];
  const here = () => `#/?${query({ ...wanted, page: cursors.join() })}`;
  const filters = filterBar(wanted, signal, (changed) => {
    [wanted, cursors] = [changed, []];
    history.replaceState(null, "", here());
    refresh();
  });
  const heading = h("div.heading", h("h1", "Calls"), counts);
  fill(page, heading, filters.element, matches, list, note, pager);

  function turnTo(path) {
    cursors = path;
    history.pushState(null, "", here());
    scrollTo(0, 0);
    refresh();
  }

  function rememberPlace(event) {
    const key = event.target.closest("a")?.dataset.key;
    if (key) history.replaceState({ key, top: scrollY }, "");
  }

  function returnToPlace() {
    if (!left) return;
    [...list.children].find((row) => row.dataset.key === left.key)?.focus({ preventScroll: true });
    scrollTo(0, left.top);
    left = null;
  }

  function show(board) {
    const { live, needs_person: waiting } = board.counts;
    document.title = `${waiting ? `(${waiting}) ` : ""}Calls · Supafone Sidecar`;
    redraw(counts, board.counts, () => [
      h(
        `div.count.${waiting ? "urgent" : ""}`,
        h("b", number(waiting)),
        waiting === 1 ? "needs a person" : "need a person",
      ),
      h("div.count", h("b", number(live)), "live"),
    ]);
    redraw(matches, board.matches, () => board.matches && matchCount(board.matches));
    reconcile(list, rows(board));
    const isFiltered = Object.values(wanted).some(Boolean) || cursors.length > 0;
    const state = [board.items.length > 0, isFiltered, Boolean(board.next)];
    redraw(
      note,
      state,
      () => !board.items.length && nothing(isFiltered, board.next, filters.clear),
    );
    redraw(pager, [cursors, board.next, wanted.search], () => [
      cursors.length > 0 &&
        h("button", { "data-key": "newer", onclick: () => turnTo(cursors.slice(0, -1)) }, "Newer"),
      board.next &&
        h(
          "button",
          { "data-key": "older", onclick: () => turnTo([...cursors, board.next]) },
          wanted.search ? "Search older calls" : "Older",
        ),
    ]);
    returnToPlace();
    // A search reads transcripts, so it is repeated less often.
    return wanted.search ? 10_000 : undefined;
  }

  function refused(error) {
    reconcile(list, []);
    redraw(matches, null, () => null);
    redraw(note, error.message, () =>
      empty(
        "These filters cannot be used",
        h("p", error.message),
        h("button", { onclick: filters.clear }, "Clear filters"),
      ),
    );
  }

  const read = () => get("board", { ...forServer(wanted), after: cursors.at(-1) });
  const refresh = poll({ read, show, refused, every: 1500, signal });
  const move = (by) =>
    void step([...list.querySelectorAll("a")], document.activeElement, by)?.focus();
  const arrow = (by) => () => list.contains(document.activeElement) && move(by);
  onKeys(
    {
      "/": filters.focus,
      j: () => move(1),
      k: () => move(-1),
      ArrowDown: arrow(1),
      ArrowUp: arrow(-1),
    },
    signal,
  );
}

function matchCount({ calls, among }) {
  const count = `${calls.toLocaleString()} ${calls === 1 ? "call matches" : "calls match"}`;
  return among ? `${count} among the newest ${among.toLocaleString()}` : count;
}

function rows({ items, now }) {
  const sections = Map.groupBy(items, (call) =>
    call.ended ? "Ended" : call.waiting ? "Needs a person" : "Live",
  );
  return [...sections].flatMap(([title, calls]) => [
    { key: `section ${title}`, state: title, build: () => sectionRow(title) },
    ...calls.map((call) => {
      const quiet = call.ended ? 0 : now - Date.parse(call.updated_at) / 1000;
      const minutes = quiet >= QUIET_SECONDS ? Math.floor(quiet / 60) : 0;
      return {
        key: `call ${call.call_id}`,
        state: [call, minutes],
        build: () => callRow(call, minutes),
      };
    }),
  ]);
}

const sectionRow = (title) =>
  h(
    "div.section",
    h("h2", title),
    ["Findings", "Sent", "Length", "Started"].map((name) =>
      h("span", { "aria-hidden": "true" }, name),
    ),
  );

function callRow(call, quietMinutes) {
  const open = new Set(call.unresolved.map((item) => item.finding));
  // Why a person is needed comes first, then what is still unresolved.
  const weight = (name) => 2 * (URGENT.has(name) && Boolean(call.waiting)) + open.has(name);
  const findings = Object.entries(call.findings).sort(([a], [b]) => weight(b) - weight(a));
  const about = [
    call.belief.intent !== "unknown" && spaced(call.belief.intent),
    quietMinutes > 0 &&
      `quiet for ${quietMinutes < 120 ? `${quietMinutes} min` : `${Math.floor(quietMinutes / 60)} h`}`,
  ];
  return h(
    `a.call-row.${call.waiting ? "urgent" : ""}`,
    { href: `#/call?${query({ id: call.call_id })}` },
    h(
      "span.standing",
      standing(call),
      call.waiting && h("span.waiting", "waiting ", stopwatch(call.waiting.since)),
    ),
    h(
      "span.who",
      h(
        "span.one-line",
        h("bdi.id", call.call_id),
        h("span.muted", about.filter(Boolean).join(" · ")),
      ),
      h(
        "span.one-line.muted",
        call.line
          ? [h("span.speaker", label(call.line.speaker)), h("bdi", call.line.text)]
          : "Nothing said yet",
      ),
    ),
    h(
      "span.findings",
      findings.slice(0, SHOWN_FINDINGS).map(([name, count]) => {
        const chip = pill(
          label(name) + (count > 1 ? ` ×${count}` : ""),
          weight(name) ? findingTone(name) : "",
        );
        if (open.has(name)) chip.append(h("span.unseen", " (unresolved)"));
        return chip;
      }),
      findings.length > SHOWN_FINDINGS && pill(`+${findings.length - SHOWN_FINDINGS}`),
    ),
    h(
      "span.figure",
      { "aria-label": `${counted(call.sent, "steer")} sent` },
      call.sent || h("span.muted", "–"),
    ),
    h("span.figure.length", callLength(call)),
    h("time.figure.muted", { datetime: call.started_at }, dayAndTime(call.started_at)),
  );
}

function nothing(isFiltered, hasOlder, clear) {
  if (hasOlder)
    return empty("Nothing in these calls", h("p", "Older calls have not been searched yet."));
  if (isFiltered) return empty("No calls match", h("button", { onclick: clear }, "Clear filters"));
  const event =
    '{"type":"transcript","call_id":"first","speaker":"caller","text":"Can I talk to a person?"}';
  return empty(
    "No calls yet",
    h("p", "A call appears here with its first event. To send one:"),
    h(
      "pre",
      `curl ${new URL("v1/events", location.href)} \\\n  -H "Authorization: Bearer $SUPAFONE_TOKEN" \\\n  -d '${event}'`,
    ),
    h("p", "To watch sample calls, run ", h("code", "supafone-sidecar demo --keep"), "."),
  );
}
