// Generated from contracts/ by `npm run generate`. Do not edit.

export type Event =
  | CallStart
  | Transcript
  | ToolCall
  | ToolResult
  | Knowledge
  | Stage
  | Delivery
  | Interruption
  | Tick
  | CallEnd
  | Speech
  | SpeechHeld
  | Whisper
  | Steering
  | Refusal
  | DeskActivity;

export interface CallStart {
  type: "call_start";
  call_id: string;
  /**
   * Unique in the call; a repeat is ignored.
   */
  id?: string | null;
  /**
   * Seconds into the call, or an ISO 8601 time.
   */
  ts?: number | string | null;
  /**
   * @maxItems 1000
   */
  tools?: ToolSpec[];
  sees_tools?: boolean;
  /**
   * False where some tools may run unseen. The latest holds.
   */
  sees_every_tool?: boolean | null;
  facts?: unknown;
  instructions?: string | null;
  language?: string | null;
  metadata?: unknown;
  runtime?: string | null;
  /**
   * One of the server's named setups.
   */
  profile?: string | null;
  scenario?: string | null;
  mode?: ("apply" | "shadow") | null;
  contract?: DirectiveContract | null;
  /**
   * It adds to the call in progress.
   */
  continues?: boolean;
}
export interface ToolSpec {
  name: string;
  description?: string | null;
  writes?: boolean | null;
  /**
   * False where its result is only somebody's word, and no record.
   */
  confirms?: boolean | null;
  success?: SuccessTest | null;
  fence?: ToolFence | null;
}
/**
 * Success is a value at `path` (dotted; empty for the whole result).
 *
 * With `equals` it is one of those values, otherwise anything truthy. A result that does not
 * pass is `failed` if it reads as a failure, and `unknown` if not.
 */
export interface SuccessTest {
  path?: string;
  equals?: (string | boolean | number)[];
}
/**
 * Checked before the tool runs. Arguments are named by dotted path.
 */
export interface ToolFence {
  /**
   * The stages that allow it; empty for all.
   */
  stages?: string[];
  /**
   * Tools whose latest use must have succeeded.
   */
  requires?: string[];
  /**
   * The caller must say yes to the details.
   */
  confirm?: boolean;
  /**
   * The arguments that are those details, if not the usual ones.
   */
  read_back?: string[] | null;
  bounds?: {
    [k: string]: ArgumentBound;
  };
  /**
   * Refuse a write that contradicts the caller or the calendar.
   */
  as_said?: boolean;
  /**
   * Refuse a write that is done or may be.
   */
  once?: boolean;
  /**
   * The arguments that make a repeat; empty for all.
   */
  same?: string[];
  /**
   * Tools whose success allows it again.
   */
  undone_by?: string[];
}
/**
 * A list is within bounds when each of its items is.
 */
export interface ArgumentBound {
  minimum?: number | null;
  maximum?: number | null;
  one_of?: (string | boolean | number)[];
  /**
   * Whether it may be left out, or null.
   */
  optional?: boolean;
}
export interface DirectiveContract {
  empathy_directive?: TextControl;
  tactical_directive?: TextControl;
  surface_facts?: ListControl;
  guardrails?: ListControl;
  language_mode?: "caller" | "model" | "fixed";
  fixed_language?: string | null;
  allowed_kinds?: ("empathy" | "tactical" | "guardrail" | "mixed")[];
  confidence_threshold?: number;
  /**
   * @maxItems 1000
   */
  operator_guardrails?: string[];
  cooldown_seconds?: number;
  max_steers_per_call?: number;
  second_opinion_seconds?: number;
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
  max_chars?: number;
}
export interface ListControl {
  enabled?: boolean;
  instructions?: string;
  max_items?: number;
  item_max_chars?: number;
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
  never_say?: string[];
  never?: Match | null;
  must_say?: string[] | Match;
  before?: Match | null;
  before_stage?: string | null;
  policy?: string;
  /**
   * How long the speech hold waits for a model to judge the policy.
   */
  hold_seconds?: number | null;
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
export interface Transcript {
  type: "transcript";
  call_id: string;
  /**
   * Unique in the call; a repeat is ignored.
   */
  id?: string | null;
  /**
   * Seconds into the call, or an ISO 8601 time.
   */
  ts?: number | string | null;
  speaker: "caller" | "agent";
  text: string;
  final?: boolean;
  /**
   * A later event replaces the item.
   */
  item_id?: string | null;
  language?: string | null;
}
export interface ToolCall {
  type: "tool_call";
  call_id: string;
  /**
   * Unique in the call; a repeat is ignored.
   */
  id?: string | null;
  /**
   * Seconds into the call, or an ISO 8601 time.
   */
  ts?: number | string | null;
  tool_call_id: string;
  name: string;
  arguments?: unknown;
  /**
   * Set by the sidecar: a keyed hash of arguments that it masked.
   */
  fingerprint?: string | null;
}
export interface ToolResult {
  type: "tool_result";
  call_id: string;
  /**
   * Unique in the call; a repeat is ignored.
   */
  id?: string | null;
  /**
   * Seconds into the call, or an ISO 8601 time.
   */
  ts?: number | string | null;
  tool_call_id: string;
  name?: string | null;
  result?: unknown;
  /**
   * When absent, judged from the result.
   */
  ok?: boolean | null;
  /**
   * Outranks `ok`, for outcomes that a boolean cannot say.
   */
  state?: ("succeeded" | "failed" | "unknown" | "cancelled") | null;
}
/**
 * What the agent was given mid-call. Evidence for what it may say; it confirms no action.
 */
export interface Knowledge {
  type: "knowledge";
  call_id: string;
  /**
   * Unique in the call; a repeat is ignored.
   */
  id?: string | null;
  /**
   * Seconds into the call, or an ISO 8601 time.
   */
  ts?: number | string | null;
  text?: string | null;
  data?: unknown;
  /**
   * Where it came from, such as `context`.
   */
  source?: string | null;
}
export interface Stage {
  type: "stage";
  call_id: string;
  /**
   * Unique in the call; a repeat is ignored.
   */
  id?: string | null;
  /**
   * Seconds into the call, or an ISO 8601 time.
   */
  ts?: number | string | null;
  stage: string;
  /**
   * Running tool calls that wait for this part of the conversation.
   *
   * @maxItems 1000
   */
  awaited_by?: string[];
}
/**
 * What became of a steer.
 */
export interface Delivery {
  type: "delivery";
  call_id: string;
  /**
   * Unique in the call; a repeat is ignored.
   */
  id?: string | null;
  /**
   * Seconds into the call, or an ISO 8601 time.
   */
  ts?: number | string | null;
  record_id: string;
  status: "pending" | "sent" | "acknowledged" | "failed" | "expired" | "unsupported" | "shadow";
  detail?: string | null;
}
export interface Interruption {
  type: "interruption";
  call_id: string;
  /**
   * Unique in the call; a repeat is ignored.
   */
  id?: string | null;
  /**
   * Seconds into the call, or an ISO 8601 time.
   */
  ts?: number | string | null;
}
export interface Tick {
  type: "tick";
  call_id: string;
  /**
   * Unique in the call; a repeat is ignored.
   */
  id?: string | null;
  /**
   * Seconds into the call, or an ISO 8601 time.
   */
  ts?: number | string | null;
}
export interface CallEnd {
  type: "call_end";
  call_id: string;
  /**
   * Unique in the call; a repeat is ignored.
   */
  id?: string | null;
  /**
   * Seconds into the call, or an ISO 8601 time.
   */
  ts?: number | string | null;
  reason?: string | null;
  /**
   * It only went quiet; new speech reopens it.
   */
  idle?: boolean;
}
/**
 * A speaker started or stopped making speech, as heard in the audio.
 */
export interface Speech {
  type: "speech";
  call_id: string;
  /**
   * Unique in the call; a repeat is ignored.
   */
  id?: string | null;
  /**
   * Seconds into the call, or an ISO 8601 time.
   */
  ts?: number | string | null;
  speaker: "caller" | "agent";
  speaking: boolean;
  /**
   * Hold music, not a voice.
   */
  music?: boolean;
  /**
   * Length of what just ended.
   */
  seconds?: number | null;
  /**
   * Since the other one stopped.
   */
  response_delay?: number | null;
  /**
   * Over their own baseline.
   */
  loudness_rise_db?: number | null;
  /**
   * Over their own baseline.
   */
  pitch_rise_semitones?: number | null;
}
/**
 * A sentence that the speech hold kept from the caller.
 */
export interface SpeechHeld {
  type: "speech_held";
  call_id: string;
  /**
   * Unique in the call; a repeat is ignored.
   */
  id?: string | null;
  /**
   * Seconds into the call, or an ISO 8601 time.
   */
  ts?: number | string | null;
  text: string;
  replacement?: string;
}
/**
 * A steer from a person, or a specialist's late answer. It meets the same contract.
 */
export interface Whisper {
  type: "whisper";
  call_id: string;
  /**
   * Unique in the call; a repeat is ignored.
   */
  id?: string | null;
  /**
   * Seconds into the call, or an ISO 8601 time.
   */
  ts?: number | string | null;
  text: string;
  source?: "human" | "desk";
  author?: string | null;
  evidence?: string[];
}
/**
 * Pause or resume steering. Findings and whispers go on.
 */
export interface Steering {
  type: "steering";
  call_id: string;
  /**
   * Unique in the call; a repeat is ignored.
   */
  id?: string | null;
  /**
   * Seconds into the call, or an ISO 8601 time.
   */
  ts?: number | string | null;
  paused: boolean;
  author?: string | null;
}
/**
 * A fence said no to a tool or a specialist.
 */
export interface Refusal {
  type: "refusal";
  call_id: string;
  /**
   * Unique in the call; a repeat is ignored.
   */
  id?: string | null;
  /**
   * Seconds into the call, or an ISO 8601 time.
   */
  ts?: number | string | null;
  subject: string;
  cause: string;
}
/**
 * Something that the desk did, for the console. It is never evidence and never spoken.
 */
export interface DeskActivity {
  type: "desk_activity";
  call_id: string;
  /**
   * Unique in the call; a repeat is ignored.
   */
  id?: string | null;
  /**
   * Seconds into the call, or an ISO 8601 time.
   */
  ts?: number | string | null;
  kind: string;
  specialist?: string | null;
  text?: string;
  data?: unknown;
}
