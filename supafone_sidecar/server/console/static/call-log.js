// One call as the page knows it, grown from the server's pages. It touches no DOM.

// These have no row of their own unless a record cites them.
const UNSEEN = new Set([
  "tick",
  "speech",
  "delivery",
  "model_reply",
  "transform_result",
  "transcript",
]);

export class CallLog {
  after = 0;
  seconds = 0;
  /** Each `{key, t, seq}` with an `event` or a `record`. `seq` is the moment that it shows. */
  rows = [];
  records = new Map();
  marks = [];
  speech = { caller: [], agent: [] };
  #beliefs = [];
  #events = new Map();
  #rowsByKey = new Map();
  #tools = new Map();

  take(page) {
    Object.assign(this, {
      key: page.log,
      after: page.after,
      report: page.report,
      setup: page.setup,
      marks: page.marks,
      metadata: Object.entries(page.metadata),
      held: page.held,
    });
    for (const entry of page.events) this.#takeEvent(entry);
    for (const { seq, record } of page.records) this.#takeRecord(seq, record);
    for (const later of page.follow_ups) Object.assign(this.records.get(later.id) ?? {}, later);
    if (page.events.length) this.rows.sort((a, b) => a.t - b.t || a.order - b.order);
  }

  row = (key) => this.#rowsByKey.get(key);

  /** The cited events in order, each in its own words: a partial's, not those of its whole turn. */
  cited = (eventIds) =>
    eventIds
      .map((id) => this.#events.get(id))
      .filter((entry) => entry && this.row(entry.key))
      .sort((a, b) => a.seq - b.seq)
      .filter((entry, at, all) => entry.key !== all[at + 1]?.key);

  recordFor = (eventId) => [...this.records.values()].find((each) => each.trigger === eventId);

  agentSpokeAfter(record) {
    const { seq } = this.row(`record ${record.id}`);
    return this.rows.some((row) => row.turn && row.order > seq && row.event.speaker === "agent");
  }

  beliefAt = (seq) => this.#beliefs.findLast((change) => change.seq <= seq)?.belief;

  verdict = (recordId, finding) =>
    this.marks.find((mark) => mark.record_id === recordId && mark.finding === finding)?.verdict;

  isMarkedWrong = ({ id, findings }) =>
    findings.length > 0 && findings.every((finding) => this.verdict(id, finding) === "wrong");

  #takeEvent(entry) {
    const { event, seq, t } = entry;
    this.seconds = Math.max(this.seconds, t);
    if (entry.belief) this.#beliefs.push({ seq, belief: entry.belief });
    if (event.type === "speech") this.#takeSpeech(event, t);
    if (event.type === "tool_call") this.#tools.set(event.tool_call_id, event.name);
    if (event.type === "tool_result")
      entry.name = event.name ?? this.#tools.get(event.tool_call_id);
    entry.key = entry.turn ? `turn ${entry.turn}` : `event ${seq}`;
    this.#events.set(event.id, entry);
    const turn = entry.turn && this.row(entry.key);
    if (turn) Object.assign(turn, { event, seq, until: t });
    else if (entry.turn || !UNSEEN.has(event.type)) this.#add({ ...entry, order: seq });
  }

  #takeSpeech(event, t) {
    const spans = this.speech[event.speaker];
    const open = spans.at(-1)?.end === null ? spans.at(-1) : null;
    if (event.speaking && !open) spans.push({ start: t, end: null });
    else if (!event.speaking && open) open.end = t;
    else if (!event.speaking && event.seconds)
      spans.push({ start: Math.max(0, t - event.seconds), end: t });
  }

  #takeRecord(seq, record) {
    if (record.reason === "refused") return; // The fence's own event says all of it.
    this.records.set(record.id, record);
    for (const id of record.evidence) {
      const entry = this.#events.get(id);
      if (entry && !this.row(entry.key)) this.#add({ ...entry, order: entry.seq });
    }
    this.#add({ key: `record ${record.id}`, t: record.ts, seq, order: seq + 0.5, record });
  }

  #add(row) {
    this.rows.push(row);
    this.#rowsByKey.set(row.key, row);
  }
}
