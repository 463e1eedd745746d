// For each finding: how often it was raised, and what came of its steers.

import { h } from "./dom.js";
import { counted, label, number, percent } from "./format.js";

const HEADINGS = ["Raised", "Calls", "Sent", "Followed", "Ignored", "Read aloud", "Marked wrong"];

/** `boardOf(filter)` is the address of the calls behind a figure. */
export function findingsTable(
  { by_finding: whole, calls, groups, groups_left_out: more },
  by,
  boardOf,
) {
  const names = Object.keys(whole).sort(
    (a, b) => whole[b].raised - whole[a].raised || a.localeCompare(b),
  );
  const ofGroup = (finding, { value, calls: size, by_finding: own }) =>
    row(
      "group",
      [h("bdi", value ?? `No ${by}`), h("span.muted", ` · ${counted(size, "call")}`)],
      own[finding] ?? {},
      size,
      value && boardOf({ finding, key: by, value }),
    );
  const table = h(
    "table",
    h(
      "thead",
      h(
        "tr",
        ["Finding", ...HEADINGS].map((name) => h("th", { scope: "col" }, name)),
      ),
    ),
    names.map((finding) =>
      h(
        "tbody",
        row("finding", label(finding), whole[finding], calls.all, boardOf({ finding })),
        groups.map((group) => ofGroup(finding, group)),
      ),
    ),
  );
  return [
    h("div.table", { tabindex: 0, "data-key": "findings", "data-scrolls": true }, table),
    h(
      "p.muted",
      "Followed is a share of the sent steers that could be judged. A finding marked wrong counts in the last column alone.",
      more > 0 && ` Not shown: ${counted(more, "smaller group")}.`,
    ),
  ];
}

function row(kind, name, counts, allCalls, href) {
  const {
    raised = 0,
    calls = 0,
    sent = 0,
    followed = 0,
    ignored = 0,
    leaked = 0,
    wrong = 0,
  } = counts;
  const share = (part, whole) => h("span.muted.share", whole > 0 && ` ${percent(part / whole)}`);
  const listed = href && calls ? h("a", { href, "data-key": href }, number(calls)) : number(calls);
  const cells = [
    number(raised),
    [listed, share(calls, allCalls)],
    number(sent),
    [number(followed), share(followed, followed + ignored + leaked)],
    ...[ignored, leaked, wrong].map(number),
  ];
  return h(
    `tr.${kind}`,
    h("th", { scope: "row" }, name),
    cells.map((cell) => h("td", cell)),
  );
}
