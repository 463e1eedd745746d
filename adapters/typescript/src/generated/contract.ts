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
  /**
   * @maxItems 1000
   */
  rules?: SpeechRule[];
  reflexes?: {
    [k: string]: ReflexControl;
  };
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
 * Either phrases that the agent never says, or ones of which it says one before a stage.
 */
export interface SpeechRule {
  name?: string;
  neverSay?: string[];
  mustSay?: string[];
  beforeStage?: string | null;
  instead?: string;
}
/**
 * One reflex's switch, its own confidence threshold, and its wait where it has one.
 */
export interface ReflexControl {
  enabled?: boolean;
  threshold?: number | null;
  seconds?: number | null;
  repeats?: number | null;
}
