// Hold a transform's output to the contract: the server's `enforce` and the content half of its gate.

import { cut, length, oneLine } from "./cut.js";
import { CONTRACT_DEFAULTS } from "./generated/defaults.js";
import type { Directive } from "./generated/frame.js";

interface TextBounds {
  enabled: boolean;
  max_chars: number;
}

interface ListBounds {
  enabled: boolean;
  max_items: number;
  item_max_chars: number;
}

/** The contract that was in force for a request, as the server reports it. */
export interface Bounds {
  empathy_directive: TextBounds;
  tactical_directive: TextBounds;
  surface_facts: ListBounds;
  guardrails: ListBounds;
  language_mode: string;
  fixed_language: string | null;
  allowed_kinds: string[];
  confidence_threshold: number;
  operator_guardrails: string[];
}

export type Refusal = "transform_failed" | "low_confidence" | "empty" | "kind_not_allowed";

type Candidate = Omit<Directive, "confidence" | "kind"> & { confidence: unknown; kind: string };

const LANGUAGE_TAG = /^[A-Za-z]{2,3}(-[A-Za-z0-9]{1,8}){0,4}$/;
const FACTS_READ = 64;

export function bound(
  output: unknown,
  given: Partial<Bounds>,
  callerLanguage: string,
): Directive | Refusal {
  const candidate = read(output);
  if (!candidate) return "transform_failed";
  const bounds: Bounds = { ...CONTRACT_DEFAULTS, ...given };
  const { confidence } = candidate;
  if (typeof confidence !== "number") return "low_confidence";
  if (!(confidence >= bounds.confidence_threshold && confidence <= 1)) return "low_confidence";
  const packet = {
    empathy_directive: text(candidate.empathy_directive, bounds.empathy_directive),
    tactical_directive: text(candidate.tactical_directive, bounds.tactical_directive),
    surface_facts: items(candidate.surface_facts.slice(0, FACTS_READ), bounds.surface_facts),
    guardrails: items(candidate.guardrails, bounds.guardrails),
    language: language(candidate.language, bounds, callerLanguage),
    confidence,
    kind: oneLine(candidate.kind).toLowerCase() as Directive["kind"],
  };
  const content = [
    packet.empathy_directive && "empathy",
    packet.tactical_directive && "tactical",
    packet.guardrails.length > 0 && "guardrail",
  ].filter((kind) => typeof kind === "string" && kind !== "") as string[];
  if (content.length === 0 && packet.surface_facts.length === 0) return "empty";
  const allows = (kind: string) => bounds.allowed_kinds.includes(kind);
  const isAllowedMix = content.length > 1 && allows("mixed");
  if (!allows(packet.kind) || !(content.every(allows) || isAllowedMix)) return "kind_not_allowed";
  const takesRules = bounds.guardrails.enabled && (allows("guardrail") || allows("mixed"));
  return takesRules ? { ...packet, guardrails: withStanding(packet.guardrails, bounds) } : packet;
}

function read(output: unknown): Candidate | undefined {
  if (typeof output !== "object" || output === null || Array.isArray(output)) return undefined;
  const blank = { empathy_directive: "", tactical_directive: "", language: "", kind: "mixed" };
  const given = Object.entries(output).filter(([, value]) => value !== undefined);
  const candidate = { ...blank, surface_facts: [], guardrails: [], confidence: null };
  Object.assign(candidate, Object.fromEntries(given));
  const isText = (value: unknown) => typeof value === "string";
  const isWellShaped =
    Object.keys(candidate).length === 7 &&
    Object.keys(blank).every((name) => isText(candidate[name as keyof typeof blank])) &&
    [candidate.surface_facts, candidate.guardrails].every(
      (it) => Array.isArray(it) && it.every(isText),
    );
  return isWellShaped ? candidate : undefined;
}

function text(given: string, bounds: TextBounds): string {
  return bounds.enabled ? cut(oneLine(given), bounds.max_chars) : "";
}

function items(given: string[], bounds: ListBounds): string[] {
  const lines = given.map((item) => cut(oneLine(item), bounds.item_max_chars));
  return [...new Set(lines)].filter(Boolean).slice(0, bounds.enabled ? bounds.max_items : 0);
}

function language(proposed: string, bounds: Bounds, callers: string): string {
  if (bounds.language_mode === "fixed" && bounds.fixed_language) return bounds.fixed_language;
  return bounds.language_mode === "model" && LANGUAGE_TAG.test(proposed) ? proposed : callers;
}

/** The operator's rules go in where there is room, each whole or not at all. */
function withStanding(own: string[], bounds: Bounds): string[] {
  const standing = bounds.operator_guardrails
    .map(oneLine)
    .filter((rule) => rule && length(rule) <= bounds.guardrails.item_max_chars);
  return [...new Set([...own, ...standing])].slice(0, bounds.guardrails.max_items);
}
