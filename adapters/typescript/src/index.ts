export { type OnError, SupafoneError } from "./errors.js";
export type { DirectiveContract } from "./generated/contract.js";
export type { Event, ToolSpec } from "./generated/event.js";
export type {
  Belief,
  Directive,
  DirectiveFrame,
  FindingFrame,
  Record as DecisionRecord,
} from "./generated/frame.js";
export { render } from "./render.js";
export type { Stream, StreamEvent, StreamOptions } from "./stream.js";
export {
  Supafone,
  type SupafoneOptions,
  type Transcript,
  type Turn,
  type WhisperOptions,
} from "./supafone.js";
export type { Transform } from "./transform.js";
