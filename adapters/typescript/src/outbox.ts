/** Events that the server has not acknowledged, oldest first, up to a bound. */
export class Outbox {
  readonly #bodies = new Map<string, { callId: string; body: string }>();
  readonly #partials = new Set<string>();
  #unsent = new Set<string>();

  constructor(private readonly limit: number) {}

  get size(): number {
    return this.#bodies.size;
  }

  /** Returns the call that lost an event to make room, unless that was only a partial. */
  add(callId: string, id: string, body: string, isPartial: boolean): string | undefined {
    const key = keyOf(callId, id);
    this.#bodies.set(key, { callId, body });
    this.#unsent.add(key);
    if (isPartial) this.#partials.add(key);
    if (this.size <= this.limit) return undefined;
    const [partial] = this.#partials;
    const [oldest = key] = this.#bodies.keys();
    const loser = partial === undefined ? this.#bodies.get(oldest)?.callId : undefined;
    this.#remove(partial ?? oldest);
    return loser;
  }

  settle(callId: string, id: string): void {
    this.#remove(keyOf(callId, id));
  }

  takeUnsent(): string[] {
    const bodies = [...this.#unsent].flatMap((key) => this.#bodies.get(key)?.body ?? []);
    this.#unsent.clear();
    return bodies;
  }

  markAllUnsent(): void {
    this.#unsent = new Set(this.#bodies.keys());
  }

  calls(): Set<string> {
    return new Set([...this.#bodies.values()].map((event) => event.callId));
  }

  #remove(key: string): void {
    this.#bodies.delete(key);
    this.#partials.delete(key);
    this.#unsent.delete(key);
  }
}

function keyOf(callId: string, id: string): string {
  return JSON.stringify([callId, id]);
}
