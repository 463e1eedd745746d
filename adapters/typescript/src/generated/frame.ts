// Generated from contracts/ by `npm run generate`. Do not edit.

export type ServerFrame = AckFrame | DecidedFrame | DirectiveFrame | FindingFrame | ErrorFrame;

/**
 * The event and its reflex records are stored.
 */
export interface AckFrame {
  type: "ack";
  call_id: string;
  id: string;
}
/**
 * The event is decided and the store is slow. Sent only to `/v1/stream?decided=true`.
 */
export interface DecidedFrame {
  type: "decided";
  call_id: string;
  id: string;
}
/**
 * May come again after a reconnect, with the same `record_id`.
 */
export interface DirectiveFrame {
  type: "directive";
  call_id: string;
  record_id: string;
  directive: Directive;
  /**
   * The runtime's native frames.
   */
  steer: {
    [k: string]: unknown;
  }[];
  /**
   * The directive as one note for the agent.
   */
  text: string;
  /**
   * Its guardrails that outlast the agent's next turn.
   */
  in_force: string[];
  /**
   * The contract in force, for a client's transform.
   */
  bounds: {
    [k: string]: unknown;
  };
  record: Record;
}
/**
 * One piece of silent guidance. Its evidence and provenance are in the record.
 */
export interface Directive {
  empathy_directive: string;
  tactical_directive: string;
  surface_facts: string[];
  guardrails: string[];
  /**
   * A BCP 47 tag.
   */
  language: string;
  confidence: number;
  kind: "empathy" | "tactical" | "guardrail" | "mixed";
}
/**
 * One for every candidate, accepted or not, and for every failure or refusal.
 */
export interface Record {
  version: number;
  id: string;
  call_id: string;
  ts: number;
  trigger: string;
  evidence: string[];
  source: "reflex" | "model" | "human" | "desk";
  findings: string[];
  /**
   * The name of the rule that was broken.
   */
  rule: string | null;
  outcome: "accepted" | "suppressed";
  reason:
    | (
        | "low_confidence"
        | "kind_not_allowed"
        | "cooldown"
        | "duplicate"
        | "stale"
        | "empty"
        | "budget"
        | "transform_suppressed"
        | "transform_failed"
        | "model_failed"
        | "paused"
        | "refused"
        | "too_long"
        | "alert_only"
        | "dismissed"
      )
    | null;
  /**
   * The reason, in a sentence.
   */
  detail: string | null;
  candidate: Candidate | null;
  /**
   * Null unless accepted.
   */
  directive: Directive | null;
  belief: Belief;
  /**
   * What enforcement changed.
   */
  changes: string[];
  /**
   * The events behind each surface fact.
   */
  citations: {
    [k: string]: string[];
  };
  steer: {
    [k: string]: unknown;
  }[];
  /**
   * Null unless accepted.
   */
  delivery: ("pending" | "sent" | "acknowledged" | "failed" | "expired" | "unsupported" | "shadow") | null;
  delivery_detail: string | null;
  effect: "followed" | "ignored" | "leaked" | "unknown";
  /**
   * The application was told of the findings.
   */
  alert: boolean;
  /**
   * Steering failed; a person should look.
   */
  escalated: boolean;
  /**
   * The record whose prohibition this ends.
   */
  lifts: string | null;
  contract_hash: string;
  latency_ms: number;
  model: ModelUse | null;
  /**
   * For an absence that waited for the model: what came of that.
   */
  second_opinion: ("upheld" | "dismissed" | "failed" | "late") | null;
}
/**
 * A packet as proposed. A bad `confidence` or `kind` is kept so that the record shows it.
 */
export interface Candidate {
  empathy_directive: string;
  tactical_directive: string;
  surface_facts: string[];
  guardrails: string[];
  language: string;
  confidence: unknown;
  kind: string;
}
/**
 * Revised event by event, never rebuilt.
 */
export interface Belief {
  intent: string;
  emotional_state: string;
  language: string;
  urgency: "low" | "normal" | "high" | "emergency";
  confidence: number;
  surface_facts: string[];
  stage: string | null;
  details: Detail[];
}
/**
 * Something that the caller gave or chose.
 */
export interface Detail {
  name: string;
  value: string;
  /**
   * The id of the caller's turn.
   */
  evidence: string;
}
export interface ModelUse {
  name: string;
  raw_reply: string;
  input_tokens: number;
  output_tokens: number;
  cached_tokens: number;
  latency_ms: number;
}
export interface FindingFrame {
  type: "finding";
  call_id: string;
  finding: string;
  rule: string | null;
  record_id: string;
  escalated: boolean;
  record: Record;
}
export interface ErrorFrame {
  type: "error";
  code: string;
  message: string;
  call_id?: string | null;
  /**
   * The event that was refused, if it had one.
   */
  id?: string | null;
}
