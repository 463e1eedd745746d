// Generated from contracts/ by `npm run generate`. Do not edit.

export interface DirectiveContract {
  empathyDirective?: TextControl;
  tacticalDirective?: TextControl;
  surfaceFacts?: ListControl;
  guardrails?: ListControl;
  languageMode?: "caller" | "model" | "fixed";
  fixedLanguage?: string | null;
  allowedKinds?: ("empathy" | "tactical" | "guardrail" | "mixed")[];
  confidenceThreshold?: number;
  /**
   * @maxItems 1000
   */
  operatorGuardrails?: string[];
  cooldownSeconds?: number;
  maxSteersPerCall?: number;
  secondOpinionSeconds?: number;
  /**
   * @maxItems 1000
   */
  rules?: SpeechRule[];
  reflexes?: {
    [k: string]: ReflexControl;
  };
  /**
   * What `learn` wrote. A contract file may give that file's path.
   */
  corrections?: Corrections | null;
}
export interface TextControl {
  enabled?: boolean;
  instructions?: string;
  maxChars?: number;
}
export interface ListControl {
  enabled?: boolean;
  instructions?: string;
  maxItems?: number;
  itemMaxChars?: number;
}
/**
 * What the agent never says or does, what it must say and by when, or a policy for a model.
 */
export interface SpeechRule {
  name?: string;
  /**
   * By default, that of `rule_broken`.
   */
  action?: ("steer" | "alert") | null;
  when?: Match | null;
  until?: Match | null;
  neverSay?: string[];
  never?: Match | null;
  mustSay?: string[] | Match;
  before?: Match | null;
  beforeStage?: string | null;
  policy?: string;
  /**
   * How long the speech hold waits for a model to judge the policy.
   */
  holdSeconds?: number | null;
  instead?: string;
}
/**
 * Words (`says` or `like`) and a `figure`, where both are given; or a tool; or a stage.
 */
export interface Match {
  says?: string[];
  like?: string[];
  unlike?: string[];
  figure?: ("amount" | "percent" | "date" | "time") | null;
  above?: number | string | null;
  below?: number | string | null;
  tool?: string[];
  stage?: string[];
}
/**
 * One reflex's switch, its own confidence threshold, its wait, and examples for it.
 */
export interface ReflexControl {
  enabled?: boolean;
  threshold?: number | null;
  seconds?: number | null;
  repeats?: number | null;
  /**
   * `alert`: recorded, and never sent.
   */
  action?: ("steer" | "alert") | null;
  /**
   * Words that should raise it.
   *
   * @maxItems 200
   */
  like?: string[];
  /**
   * Words that should not.
   *
   * @maxItems 200
   */
  unlike?: string[];
}
export interface Corrections {
  /**
   * Whose calls they were learned from.
   */
  tenant?: string;
  /**
   * @maxItems 1000
   */
  examples?: Correction[];
}
export interface Correction {
  finding: string;
  verdict: "wrong" | "missed" | "right";
  text: string;
  /**
   * For a wrong `unverified_claim`: the tool that makes it true.
   */
  tool?: string | null;
}
