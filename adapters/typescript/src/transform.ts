import { type Bounds, bound } from "./bound.js";
import { SupafoneError } from "./errors.js";
import type { Directive } from "./generated/frame.js";

export type Transform = (
  candidate: Directive,
) => Directive | null | undefined | Promise<Directive | null | undefined>;

const TIMED_OUT = Symbol("timed out");

/** Throws `transform_failed` when the transform throws, is late, or returns junk. */
export async function transformed(
  directive: Directive,
  bounds: Partial<Bounds>,
  transform: Transform,
  milliseconds = 1000,
): Promise<Directive | null> {
  const started = performance.now();
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise((resolve) => {
    timer = setTimeout(resolve, milliseconds, TIMED_OUT);
  });
  let output: unknown;
  try {
    output = await Promise.race([transform(structuredClone(directive)), late]);
  } catch (cause) {
    throw new SupafoneError("transform_failed", "the transform threw", { cause });
  } finally {
    clearTimeout(timer);
  }
  // A transform that blocks cannot be stopped, but its answer is just as late.
  if (output === TIMED_OUT || performance.now() - started > milliseconds) {
    throw new SupafoneError(
      "transform_failed",
      `the transform took longer than ${milliseconds} ms`,
    );
  }
  if (output === null || output === undefined) return null;
  const result = bound(output, bounds, directive.language);
  if (result === "transform_failed") {
    throw new SupafoneError(result, "the transform returned neither a directive nor null");
  }
  return typeof result === "string" ? null : result;
}
