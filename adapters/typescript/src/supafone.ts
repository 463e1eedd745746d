import type { Bounds } from "./bound.js";
import { type OnError, reporter, SupafoneError } from "./errors.js";
import type { DirectiveContract } from "./generated/contract.js";
import type { Event, ToolSpec } from "./generated/event.js";
import type { Directive } from "./generated/frame.js";
import { toJson } from "./json.js";
import { render } from "./render.js";
import { Stream, type StreamOptions } from "./stream.js";
import { type Transform, transformed } from "./transform.js";

type WithoutCallId<T> = T extends unknown ? Omit<T, "call_id"> & { call_id?: string } : never;

export type Turn = { speaker: string; text: string } | { role: string; content?: unknown };

/** `caller:` and `agent:` lines, or turns and events. Only the second can show tool results. */
export type Transcript = string | ReadonlyArray<Turn | WithoutCallId<Event>>;

export interface WhisperOptions {
  /** Laid over the server's. It can tighten that, and cannot remove its standing rules. */
  directiveContract?: DirectiveContract;
  /** `null`, a throw or a timeout means no guidance. Its output is bounded again. */
  transform?: Transform;
  scenario?: string;
  tools?: ToolSpec[];
  /** Known before the call, and so confirmed. */
  facts?: unknown;
  language?: string;
  seesTools?: boolean;
  /** Default: 10,000, which leaves room for the server's model. */
  timeoutMs?: number;
  /** Default: 1,000. */
  transformTimeoutMs?: number;
  /** Default: a warning on the console. */
  onError?: OnError;
}

/** Any `WhisperOptions` given here are the defaults of every request. */
export interface SupafoneOptions extends WhisperOptions {
  /** Default: `SUPAFONE_URL`, else `http://127.0.0.1:8787`. */
  baseUrl?: string | undefined;
  /** Default: `SUPAFONE_TOKEN`. */
  token?: string | undefined;
}

export class Supafone {
  readonly #baseUrl: string;
  readonly #token: string;
  readonly #defaults: WhisperOptions;

  /** Throws on a bad address or a missing token. Nothing else in this class throws. */
  constructor({ baseUrl, token, ...defaults }: SupafoneOptions = {}) {
    const url = baseUrl ?? process.env.SUPAFONE_URL ?? "http://127.0.0.1:8787";
    if (!/^https?:\/\//.test(url) || !URL.canParse(url)) {
      throw new SupafoneError("bad_config", "baseUrl should be like http://HOST:8787");
    }
    this.#baseUrl = url.replace(/\/+$/, "");
    this.#token = (token ?? process.env.SUPAFONE_TOKEN ?? "").trim();
    if (!/^[\x20-\x7e]+$/.test(this.#token)) {
      throw new SupafoneError("bad_config", "give the server's token, or set SUPAFONE_TOKEN");
    }
    this.#defaults = defaults;
  }

  /** The directive that stands at the end of the transcript, or `null`. */
  async whisperStructured(
    transcript: Transcript,
    given: WhisperOptions = {},
  ): Promise<Directive | null> {
    const options = { ...this.#defaults, ...given };
    try {
      const { directive, bounds } = await this.#ask(transcript, options);
      return directive && options.transform
        ? await transformed(directive, bounds, options.transform, options.transformTimeoutMs)
        : directive;
    } catch (cause) {
      const message = `no answer from the server: ${(cause as Error).message}`;
      const isOurs = cause instanceof SupafoneError;
      reporter(options.onError)(
        isOurs ? cause : new SupafoneError("unreachable", message, { cause }),
      );
      return null;
    }
  }

  directive(transcript: Transcript, options?: WhisperOptions): Promise<Directive | null> {
    return this.whisperStructured(transcript, options);
  }

  /** The same as one note for the agent; empty when there is no guidance. */
  async whisper(transcript: Transcript, options?: WhisperOptions): Promise<string> {
    const directive = await this.whisperStructured(transcript, options);
    return directive ? render(directive) : "";
  }

  /** One socket for any number of live calls. */
  stream(options: StreamOptions = {}): Stream {
    const url = `${this.#baseUrl.replace("http", "ws")}/v1/stream`;
    return new Stream(url, this.#token, { ...this.#defaults, ...options });
  }

  async #ask(transcript: Transcript, options: WhisperOptions) {
    const { transform, timeoutMs, transformTimeoutMs, onError, ...question } = options;
    const response = await fetch(`${this.#baseUrl}/v1/directive`, {
      method: "POST",
      headers: { authorization: `Bearer ${this.#token}`, "content-type": "application/json" },
      body: toJson({ ...question, transcript }),
      redirect: "error",
      signal: AbortSignal.timeout(timeoutMs ?? 10_000),
    });
    if (!response.ok) {
      const body = (await response.json().catch(() => null)) as Partial<SupafoneError> | null;
      throw new SupafoneError(
        body?.code ?? "unreachable",
        body?.message ?? `HTTP ${response.status}`,
      );
    }
    const directive = (await response.json()) as Directive | null;
    const bounds = response.headers.get("x-directive-bounds");
    if (directive && !bounds) {
      throw new SupafoneError("unreachable", "the answer has no X-Directive-Bounds header");
    }
    return { directive, bounds: JSON.parse(bounds ?? "{}") as Partial<Bounds> };
  }
}
