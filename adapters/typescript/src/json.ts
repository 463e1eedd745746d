import { SupafoneError } from "./errors.js";

export function toJson(value: unknown): string {
  try {
    return JSON.stringify(value, faithful);
  } catch (cause) {
    throw new SupafoneError("bad_event", `not JSON: ${(cause as Error).message}`, { cause });
  }
}

function faithful(_: string, value: unknown): unknown {
  // Text cut in the middle of an emoji holds half a surrogate pair, which the server refuses.
  if (typeof value === "string") return value.replace(/\p{Cs}/gu, "\ufffd");
  // These would become `{}` and `null`: a failure that reads as nothing, a limit that reads as unset.
  if (value instanceof Error) return { error: `${value.name}: ${value.message}` };
  const isUnwritable = typeof value === "number" && !Number.isFinite(value);
  return isUnwritable || typeof value === "bigint" ? String(value) : value;
}
