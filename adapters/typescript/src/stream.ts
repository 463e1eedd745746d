import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import WebSocket from "ws";
import { Channel } from "./channel.js";
import { guarded, reporter, SupafoneError } from "./errors.js";
import type { DirectiveContract } from "./generated/contract.js";
import type { CallStart, Delivery, Event } from "./generated/event.js";
import type { DirectiveFrame, ErrorFrame, FindingFrame, ServerFrame } from "./generated/frame.js";
import { toJson } from "./json.js";
import { Outbox } from "./outbox.js";
import { render } from "./render.js";
import type { WhisperOptions } from "./supafone.js";
import { transformed } from "./transform.js";

export type StreamEvent =
  Exclude<Event, CallStart> | (Omit<CallStart, "contract"> & { contract?: DirectiveContract });

/** The contract, scenario, tools, facts and language are for each call that gives none itself. */
export interface StreamOptions extends Omit<WhisperOptions, "timeoutMs"> {
  onDirective?: (frame: DirectiveFrame) => unknown;
  onFinding?: (frame: FindingFrame) => unknown;
  /** Unacknowledged events kept for resending. Default: 10,000. */
  maxBuffered?: number;
}

interface Call {
  isLive: boolean;
  told: Set<string>;
  /** When it began, if its events come without times. */
  began: number | undefined;
  /** When each of its latest events was queued, and when the agent or a tool last moved. */
  queuedAt: Map<string, number>;
  movedAt: number;
  transforms?: Promise<void>;
}

const WORTH_RESENDING = new Set(["overloaded", "rate_limited", "store_failed"]);
const FIRST_WAIT_MS = 50;
const LONGEST_WAIT_MS = 5000;
const STALE_MS = 10_000;
const TIMES_KEPT = 256;
const PING_MS = 10_000;
const CALLS_REMEMBERED = 50_000;
const MAX_FRAME_BYTES = 2 * 1024 * 1024;
const MAX_SOCKET_BYTES = 1024 * 1024;

/** A client of `/v1/stream` that outlives its socket: it resends, and repeats nothing. */
export class Stream {
  readonly #outbox: Outbox;
  readonly #calls = new Map<string, Call>();
  readonly #directives = new Set<Channel<DirectiveFrame>>();
  readonly #findings = new Set<Channel<FindingFrame>>();
  readonly #flushers = new Set<(isEmpty: boolean) => void>();
  readonly #report: (error: SupafoneError) => void;
  readonly #open: () => WebSocket;
  #socket: WebSocket | undefined;
  #timer: NodeJS.Timeout | undefined;
  #wait = FIRST_WAIT_MS;
  #lastProblem = "";
  #isClosed = false;

  constructor(
    url: string,
    token: string,
    private readonly options: StreamOptions,
  ) {
    const headers = { authorization: `Bearer ${token}` };
    this.#open = () => new WebSocket(url, { headers, handshakeTimeout: 5000 });
    this.#outbox = new Outbox(options.maxBuffered ?? 10_000);
    this.#report = reporter(options.onError);
    this.#connect(false);
  }

  /** How many events the server has yet to acknowledge. */
  get unacknowledged(): number {
    return this.#outbox.size;
  }

  /** Queue an event and return its id. It never waits and never throws. */
  send(event: StreamEvent): string {
    const id = String(event?.id ?? randomUUID());
    try {
      if (this.#isClosed) throw new SupafoneError("closed", "the stream is closed");
      this.#queue({ ...event, id });
    } catch (cause) {
      this.#report(cause as SupafoneError);
    }
    return id;
  }

  /** Say what became of a steer, so that the record shows it and its effect is judged. */
  delivered(frame: DirectiveFrame, status: Delivery["status"] = "sent"): void {
    this.send({ type: "delivery", call_id: frame.call_id, record_id: frame.record_id, status });
  }

  directives(): AsyncIterableIterator<DirectiveFrame> {
    return this.#subscribe(this.#directives);
  }

  findings(): AsyncIterableIterator<FindingFrame> {
    return this.#subscribe(this.#findings);
  }

  [Symbol.asyncIterator](): AsyncIterableIterator<DirectiveFrame> {
    return this.directives();
  }

  /** True once every event is acknowledged or refused for good; false if time runs out. */
  flush(timeoutMs = 5000): Promise<boolean> {
    if (this.#outbox.size === 0 || this.#isClosed) return Promise.resolve(this.#outbox.size === 0);
    return new Promise((resolve) => {
      const finish = (isEmpty: boolean) => {
        clearTimeout(timer);
        this.#flushers.delete(finish);
        resolve(isEmpty);
      };
      const timer = setTimeout(finish, timeoutMs, false);
      this.#flushers.add(finish);
    });
  }

  /** Flush, then close the socket and end the iterators. */
  async close(timeoutMs = 5000): Promise<void> {
    if (!(await this.flush(timeoutMs)) && !this.#isClosed) {
      this.#report(
        new SupafoneError("dropped", `${this.#outbox.size} events were never acknowledged`),
      );
    }
    this.#isClosed = true;
    clearTimeout(this.#timer);
    this.#socket?.terminate();
    for (const finish of this.#flushers) finish(false);
    for (const channel of [...this.#directives, ...this.#findings]) channel.close();
  }

  #queue(event: StreamEvent & { id: string }): void {
    // The server could not name such an event in its error, so it would be resent for ever.
    for (const name of [event.call_id ?? "", event.id].map(String)) {
      if (!name || name.length > 256 || /\p{Cs}/u.test(name)) {
        throw new SupafoneError("bad_event", "call_id and id should have 1 to 256 characters");
      }
    }
    const callId = String(event.call_id);
    const known = this.#calls.get(callId);
    const isNew = !known || (event.type === "call_start" && !known.isLive);
    const call = isNew ? this.#begin(callId) : known;
    const {
      directiveContract: contract,
      scenario,
      tools,
      facts,
      language,
      seesTools,
    } = this.options;
    const settings = { contract, scenario, tools, facts, language, sees_tools: seesTools };
    const hasSettings = Object.values(settings).some((value) => value !== undefined);
    if (isNew && event.type !== "call_start" && hasSettings) {
      const implied = { id: "opening", ts: event.ts ?? null, continues: true };
      this.#queue({ type: "call_start", call_id: callId, ...implied });
    }
    if (event.ts !== undefined && event.ts !== null) call.began = undefined;
    // Timed here, or events resent after an outage would all seem to happen at once.
    const ts =
      call.began === undefined ? event.ts : Math.round(performance.now() - call.began) / 1000;
    const opening = event.type === "call_start" ? settings : {};
    const body = toJson({ ...opening, ...event, call_id: callId, ts });
    if (Buffer.byteLength(body) > MAX_FRAME_BYTES) {
      throw new SupafoneError("limit", `the event is larger than ${MAX_FRAME_BYTES} bytes`);
    }
    if (event.type === "call_end") call.isLive = false;
    const isPartial =
      event.type === "tick" || (event.type === "transcript" && event.final === false);
    if (!isPartial) noteTime(call, event);
    // Fifty thousand ended calls are remembered, so each keeps only what drops a repeat.
    if (!call.isLive) call.queuedAt.clear();
    const loser = this.#outbox.add(callId, event.id, body, isPartial);
    if (loser)
      this.#report(new SupafoneError("dropped", `the buffer is full; ${loser} lost an event`));
    this.#write();
  }

  #begin(callId: string): Call {
    const call = {
      isLive: true,
      told: new Set<string>(),
      began: performance.now(),
      queuedAt: new Map<string, number>(),
      movedAt: 0,
    };
    this.#calls.delete(callId);
    this.#calls.set(callId, call);
    const [oldest = callId] = this.#calls.keys();
    if (this.#calls.size > CALLS_REMEMBERED) this.#calls.delete(oldest);
    return call;
  }

  #write(): void {
    const socket = this.#socket;
    if (socket?.readyState !== WebSocket.OPEN || socket.bufferedAmount > MAX_SOCKET_BYTES) return;
    for (const body of this.#outbox.takeUnsent()) socket.send(body);
  }

  #connect(isAgain: boolean): void {
    const socket = this.#open();
    this.#socket = socket;
    let problem = new SupafoneError("unreachable", "the server closed the socket");
    let hasAnswered = true;
    const pinger = setInterval(() => {
      if (!hasAnswered) socket.terminate();
      else if (socket.readyState === WebSocket.OPEN) socket.ping();
      hasAnswered = false;
    }, PING_MS);
    socket.on("pong", () => {
      hasAnswered = true;
      this.#write();
    });
    socket.on("open", () => {
      this.#lastProblem = "";
      // The server learns from an event which socket a call is on, so a quiet one gets a tick.
      const waiting = this.#outbox.calls();
      this.#outbox.markAllUnsent();
      for (const [callId, call] of isAgain ? this.#calls : []) {
        if (call.isLive && !waiting.has(callId)) this.send({ type: "tick", call_id: callId });
      }
      this.#write();
    });
    socket.on("message", (data) => {
      hasAnswered = true;
      this.#call(() => this.#read(JSON.parse(String(data)) as ServerFrame));
    });
    socket.on("error", (cause) => {
      const code = { 401: "unauthorized", 403: "forbidden" }[cause.message.slice(-3)];
      const message = code ? "the server refused the token" : `no server: ${cause.message}`;
      problem = new SupafoneError(code ?? "unreachable", message, { cause });
    });
    socket.on("close", () => {
      clearInterval(pinger);
      if (this.#isClosed) return;
      if (problem.code !== this.#lastProblem) this.#report(problem);
      this.#lastProblem = problem.code;
      this.#later(() => this.#connect(true));
    });
  }

  #read(frame: ServerFrame): void {
    if (frame.type === "ack") {
      this.#wait = FIRST_WAIT_MS;
      this.#outbox.settle(frame.call_id, frame.id);
    } else if (frame.type === "error") {
      this.#refused(frame);
    } else if (frame.type === "directive" && this.#isNews(frame.call_id, frame.record_id)) {
      if (isOvertaken(frame, this.#calls.get(frame.call_id))) this.delivered(frame, "expired");
      else if (this.options.transform) this.#transform(frame, this.options.transform);
      else this.#give(frame);
    } else if (
      frame.type === "finding" &&
      this.#isNews(frame.call_id, frame.record_id + frame.finding)
    ) {
      for (const channel of this.#findings) channel.push(frame);
      this.#call(() => this.options.onFinding?.(frame));
    }
    this.#write();
    for (const finish of this.#outbox.size === 0 ? this.#flushers : []) finish(true);
  }

  #give(frame: DirectiveFrame): void {
    for (const channel of this.#directives) channel.push(frame);
    this.#call(() => this.options.onDirective?.(frame));
  }

  /** One at a time for each call, so that an older steer cannot land after a newer one. */
  #transform(frame: DirectiveFrame, transform: NonNullable<StreamOptions["transform"]>): void {
    const call = this.#calls.get(frame.call_id) ?? this.#begin(frame.call_id);
    call.transforms = Promise.resolve(call.transforms).then(async () => {
      const { transformTimeoutMs } = this.options;
      const directive = await transformed(
        frame.directive,
        frame.bounds,
        transform,
        transformTimeoutMs,
      ).catch(this.#report);
      if (!directive) return this.delivered(frame, "expired");
      // The server's native frames carry the directive as it was.
      const isSame = isDeepStrictEqual(directive, frame.directive);
      this.#give(isSame ? frame : { ...frame, directive, text: render(directive), steer: [] });
    });
  }

  #refused(frame: ErrorFrame): void {
    if (!WORTH_RESENDING.has(frame.code)) {
      this.#outbox.settle(frame.call_id ?? "", frame.id ?? "");
    } else if (this.#timer) {
      return;
    } else {
      this.#later(() => {
        this.#outbox.markAllUnsent();
        this.#write();
      });
    }
    if (frame.code !== "shed") this.#report(new SupafoneError(frame.code, frame.message));
  }

  #isNews(callId: string, which: string): boolean {
    const { told } = this.#calls.get(callId) ?? this.#begin(callId);
    return told.size < told.add(which).size;
  }

  #later(work: () => void): void {
    clearTimeout(this.#timer);
    const run = () => {
      this.#timer = undefined;
      work();
    };
    this.#timer = setTimeout(run, this.#wait * (0.5 + Math.random() / 2));
    this.#wait = Math.min(this.#wait * 2, LONGEST_WAIT_MS);
  }

  #call(callback: () => unknown): void {
    guarded(callback, (cause) =>
      this.#report(new SupafoneError("callback_failed", "handling a frame threw", { cause })),
    );
  }

  #subscribe<T>(channels: Set<Channel<T>>): Channel<T> {
    const channel: Channel<T> = new Channel(() => channels.delete(channel));
    channels.add(channel);
    if (this.#isClosed) channel.close();
    return channel;
  }
}

function noteTime(call: Call, event: StreamEvent & { id: string }): void {
  const now = performance.now();
  const [oldest = ""] = call.queuedAt.set(event.id, now).keys();
  if (call.queuedAt.size > TIMES_KEPT) call.queuedAt.delete(oldest);
  const isAgents = event.type === "transcript" && event.speaker === "agent";
  if (isAgents || event.type === "tool_result") call.movedAt = now;
}

/** After an outage the server decides on events that are long past. */
function isOvertaken(frame: DirectiveFrame, call: Call | undefined): boolean {
  const queuedAt = call?.queuedAt.get(frame.record.trigger);
  if (!call || queuedAt === undefined) return false;
  return call.movedAt > queuedAt && performance.now() - queuedAt > STALE_MS;
}
