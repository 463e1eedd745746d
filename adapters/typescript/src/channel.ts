const MAX_UNREAD = 10_000;

/** An async iterator that gathers from the moment it is made. Past its bound, the oldest go. */
export class Channel<T> implements AsyncIterableIterator<T> {
  readonly #unread: T[] = [];
  readonly #readers: Array<(result: IteratorResult<T>) => void> = [];
  #isClosed = false;

  constructor(private readonly onClose: () => void) {}

  push(value: T): void {
    const reader = this.#readers.shift();
    if (reader) reader({ value, done: false });
    else if (this.#unread.push(value) > MAX_UNREAD) this.#unread.shift();
  }

  close(): void {
    this.#isClosed = true;
    this.onClose();
    for (const reader of this.#readers.splice(0)) reader({ value: undefined, done: true });
  }

  async next(): Promise<IteratorResult<T>> {
    if (this.#unread.length > 0) return { value: this.#unread.shift() as T, done: false };
    if (this.#isClosed) return { value: undefined, done: true };
    return new Promise((resolve) => this.#readers.push(resolve));
  }

  async return(): Promise<IteratorResult<T>> {
    this.close();
    return { value: undefined, done: true };
  }

  [Symbol.asyncIterator](): this {
    return this;
  }
}
