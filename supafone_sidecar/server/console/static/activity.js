// The whole call on one strip: who spoke when, the tools, and the decisions.

import { h } from "./dom.js";
import { clock } from "./format.js";
import { recordTitle } from "./words.js";

const MOST_MARKS = 600;

/** Spans come from the audio's `speech` events; with no audio, each turn is a tick. */
export function activity(log, selected, select) {
  const length = Math.max(log.seconds, 1);
  const share = (seconds) => `${(seconds / length) * 100}%`;
  const lane = (name, marks) => [
    h("span.lane-name", name),
    h(`div.lane.${name.toLowerCase()}`, thinned(marks)),
  ];
  const tick = (row, kind, title) => () =>
    h(`i.tick.${kind}`, { style: { left: share(row.t) }, title, "data-row": row.key });
  const ticks = (wanted, kind) =>
    log.rows
      .filter(wanted)
      .map((row) => tick(row, kind(row), row.record && recordTitle(row.record)));
  const voice = (speaker) =>
    log.speech[speaker].length
      ? log.speech[speaker].map(
          ({ start, end }) =>
            () =>
              h("i.span", { style: { left: share(start), width: share((end ?? length) - start) } }),
        )
      : ticks(
          (row) => row.turn && row.event.speaker === speaker,
          () => "",
        );

  function onclick(event) {
    const box = event.currentTarget.querySelector(".lane").getBoundingClientRect();
    const t = ((event.clientX - box.left) / box.width) * length;
    const row =
      log.row(event.target.dataset.row) ?? log.rows.findLast((each) => each.t <= t) ?? log.rows[0];
    if (row) select(row.key);
  }

  return h(
    "div.lanes",
    { role: "img", "aria-label": "Who spoke when, with tools and decisions", onclick },
    lane("Caller", voice("caller")),
    lane("Agent", voice("agent")),
    lane(
      "Tools",
      ticks(
        (row) => row.state,
        (row) => row.state,
      ),
    ),
    lane(
      "Sidecar",
      ticks(
        (row) => row.record,
        (row) => row.record.outcome,
      ),
    ),
    h("span"),
    h(
      "div.axis",
      [0, 0.25, 0.5, 0.75, 1].map((part) => h("span", clock(part * length))),
    ),
    selected && h("div.playhead", h("i", { style: { left: share(selected.t) } })),
  );
}

function thinned(marks) {
  const every = Math.ceil(marks.length / MOST_MARKS);
  return marks.filter((_, index) => index % every === 0).map((build) => build());
}
