/**
 * `code` is the server's (`bad_config`, `bad_event`, `unauthorized`, `limit`, `overloaded`…) or the
 * client's own: `unreachable`, `transform_failed`, `dropped`, `callback_failed`, `closed`.
 */
export class SupafoneError extends Error {
  override readonly name = "SupafoneError";

  constructor(
    readonly code: string,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export type OnError = (error: SupafoneError) => unknown;

/** Run the application's callback so that nothing it does reaches the call. */
export function guarded(callback: () => unknown, onFault: (fault: unknown) => void): void {
  try {
    Promise.resolve(callback()).catch(onFault);
  } catch (fault) {
    onFault(fault);
  }
}

export function reporter(onError: OnError | undefined): (error: SupafoneError) => void {
  return (error) => {
    const warn = () => console.warn(`supafone-sidecar: ${error.message} (${error.code})`);
    guarded(() => (onError ?? warn)(error), warn);
  };
}
