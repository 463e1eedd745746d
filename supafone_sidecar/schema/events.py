"""Events: the same in Python, on the wire and in a file."""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal

import orjson
from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    field_validator,
)
from pydantic.json_schema import SkipJsonSchema

from supafone_sidecar.schema.belief import BeliefRevision
from supafone_sidecar.schema.contract import DirectiveContract
from supafone_sidecar.schema.directive import Candidate
from supafone_sidecar.schema.large_json import SLICE
from supafone_sidecar.schema.limits import MAX_DECLARED, MAX_ID_CHARS, MAX_TEXT_CHARS
from supafone_sidecar.schema.plain_json import deferred_from_text, plain_json, plain_or_deferred
from supafone_sidecar.schema.readings import Reading
from supafone_sidecar.schema.record import DeliveryStatus, ModelUse, Opinion
from supafone_sidecar.schema.setup import Mode
from supafone_sidecar.schema.tools import ToolSpec

SPEAKER_NAMES = {
    **dict.fromkeys(["caller", "user", "customer", "human", "client", "patient"], "caller"),
    **dict.fromkeys(["agent", "assistant", "bot", "ai", "model"], "agent"),
}


def _speaker(given: Any) -> Any:
    return SPEAKER_NAMES.get(given.strip().lower(), given) if isinstance(given, str) else given


def _time(given: Any) -> Any:
    if isinstance(given, datetime):
        return given.isoformat()
    if isinstance(given, str):
        try:
            given = float(given)
        except ValueError:
            epoch_seconds(given)
            return given.strip()
    if given is None or (type(given) in (float, int) and 0 <= given < 1e14):
        return given
    raise ValueError(_TIME_HELP)


def _json(given: Any, info: ValidationInfo) -> Any:
    """The context is true where whoever parses the event will finish a `Deferred` copy."""
    return plain_or_deferred(given) if info.context is True else plain_json(given)


def epoch_seconds(moment: str) -> float:
    """An ISO 8601 time as seconds since 1970. One with no zone is taken as UTC."""
    try:
        parsed = datetime.fromisoformat(moment.strip())
    except ValueError:
        raise ValueError(_TIME_HELP) from None
    return (parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).timestamp()


_TIME_HELP = "should be seconds into the call (0 or more) or an ISO 8601 time"

Id = Annotated[str, Field(min_length=1, max_length=MAX_ID_CHARS, pattern=r"^[^\x00-\x1f]*$")]
Text = Annotated[str, Field(max_length=MAX_TEXT_CHARS)]
Speaker = Annotated[Literal["caller", "agent"], BeforeValidator(_speaker)]
Asked = Literal["review", "policy", "hold", "absence"]
Json = Annotated[Any, AfterValidator(_json)]


class BaseEvent(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)

    type: str
    call_id: Id
    id: Id | None = Field(default=None, description="Unique in the call; a repeat is ignored.")
    ts: Annotated[float | str | None, BeforeValidator(_time)] = Field(
        default=None, description="Seconds into the call, or an ISO 8601 time."
    )


class ReadEvent(BaseEvent):
    reading: SkipJsonSchema[Reading | None] = None
    """Set by the sidecar alone, once the event is masked."""


class CallStart(BaseEvent):
    type: Literal["call_start"] = "call_start"
    tools: list[ToolSpec] = Field(default_factory=list, max_length=MAX_DECLARED)
    sees_tools: bool = True
    sees_every_tool: bool | None = Field(
        default=None, description="False where some tools may run unseen. The latest holds."
    )
    facts: Json = None
    instructions: Annotated[str, Field(max_length=10 * MAX_TEXT_CHARS)] | None = None
    language: Id | None = None
    metadata: Json = None
    runtime: Id | None = None
    profile: Id | None = Field(default=None, description="One of the server's named setups.")
    scenario: Id | None = None
    mode: Mode | None = None
    contract: DirectiveContract | None = None
    continues: bool = Field(default=False, description="It adds to the call in progress.")


class Transcript(ReadEvent):
    type: Literal["transcript"] = "transcript"
    speaker: Speaker
    text: Text
    # Recognisers say `is_final`. Ignoring it would take every partial for evidence.
    final: bool = Field(default=True, validation_alias=AliasChoices("final", "is_final"))
    item_id: Id | None = Field(default=None, description="A later event replaces the item.")
    language: Id | None = None


class ToolCall(ReadEvent):
    type: Literal["tool_call"] = "tool_call"
    tool_call_id: Id
    name: Id
    arguments: Json = Field(default_factory=dict)
    fingerprint: Id | None = Field(
        default=None, description="Set by the sidecar: a keyed hash of arguments that it masked."
    )

    @field_validator("arguments", mode="before")
    @classmethod
    def _open_json_text(cls, given: Any, info: ValidationInfo) -> Any:
        if isinstance(given, str) and given.lstrip().startswith("{"):
            if info.context is True and len(given) > SLICE:
                return deferred_from_text(given)
            try:
                return orjson.loads(given)
            except orjson.JSONDecodeError:
                return given
        return given


class ToolResult(ReadEvent):
    type: Literal["tool_result"] = "tool_result"
    tool_call_id: Id
    name: Id | None = None
    result: Json = None
    ok: bool | None = Field(default=None, description="When absent, judged from the result.")
    state: Literal["succeeded", "failed", "unknown", "cancelled"] | None = Field(
        default=None, description="Outranks `ok`, for outcomes that a boolean cannot say."
    )


class Knowledge(BaseEvent):
    """What the agent was given mid-call. Evidence for what it may say; it confirms no action."""

    type: Literal["knowledge"] = "knowledge"
    text: Text | None = None
    data: Json = None
    source: Id | None = Field(default=None, description="Where it came from, such as `context`.")


class Stage(BaseEvent):
    type: Literal["stage"] = "stage"
    stage: Id
    awaited_by: list[Id] = Field(
        default_factory=list,
        max_length=MAX_DECLARED,
        description="Running tool calls that wait for this part of the conversation.",
    )


class Delivery(BaseEvent):
    """What became of a steer."""

    type: Literal["delivery"] = "delivery"
    record_id: Id
    status: DeliveryStatus
    detail: Text | None = None


class Interruption(BaseEvent):
    type: Literal["interruption"] = "interruption"


class Tick(BaseEvent):
    type: Literal["tick"] = "tick"


class CallEnd(BaseEvent):
    type: Literal["call_end"] = "call_end"
    reason: Text | None = None
    idle: bool = Field(default=False, description="It only went quiet; new speech reopens it.")


class Speech(BaseEvent):
    """A speaker started or stopped making speech, as heard in the audio."""

    type: Literal["speech"] = "speech"
    speaker: Speaker
    speaking: bool
    music: bool = Field(default=False, description="Hold music, not a voice.")
    seconds: float | None = Field(default=None, ge=0, description="Length of what just ended.")
    response_delay: float | None = Field(default=None, description="Since the other one stopped.")
    loudness_rise_db: float | None = Field(default=None, description="Over their own baseline.")
    pitch_rise_semitones: float | None = Field(default=None, description="Over their own baseline.")


class SpeechHeld(ReadEvent):
    """A sentence that the speech hold kept from the caller."""

    type: Literal["speech_held"] = "speech_held"
    text: Text
    replacement: Text = ""


class Whisper(BaseEvent):
    """A steer from a person, or a specialist's late answer. It meets the same contract."""

    type: Literal["whisper"] = "whisper"
    text: Text
    source: Literal["human", "desk"] = "human"
    author: Id | None = None
    evidence: list[Id] = Field(default_factory=list)


class Steering(BaseEvent):
    """Pause or resume steering. Findings and whispers go on."""

    type: Literal["steering"] = "steering"
    paused: bool
    author: Id | None = None


class Refusal(BaseEvent):
    """A fence said no to a tool or a specialist."""

    type: Literal["refusal"] = "refusal"
    subject: Text
    cause: Text


class DeskActivity(BaseEvent):
    """Something that the desk did, for the console. It is never evidence and never spoken."""

    type: Literal["desk_activity"] = "desk_activity"
    kind: Id
    specialist: Id | None = None
    text: Text = ""
    data: Json = None


class ModelReply(BaseEvent):
    """What the reasoner's model said, parsed. Written by the sidecar alone."""

    type: Literal["model_reply"] = "model_reply"
    trigger: Id = Field(description="The event that the model was asked about.")
    seen: int = Field(description="How many of the call's events its prompt reflects.")
    model: ModelUse
    error: str | None = None
    belief: BeliefRevision | None = None
    candidate: Candidate | None = Field(default=None, description="Null is silence.")
    findings: list[str] = Field(default_factory=list)
    evidence: list[str] = Field(default_factory=list)
    asked: Asked = "review"
    about: list[str] = Field(default_factory=list, description="The turns or the record judged.")
    broken: list[tuple[str, str]] = Field(
        default_factory=list, description="Each broken policy's key, and the turn that broke it."
    )
    opinion: Opinion | None = None
    is_after_end: bool = Field(default=False, description="The call's end was waiting for it.")


class TransformResult(BaseEvent):
    """What the application's transform returned. Written by the sidecar alone."""

    type: Literal["transform_result"] = "transform_result"
    record_id: Id
    candidate: Candidate | None = None
    error: str | None = None


ClientEvent = (
    CallStart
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
    | DeskActivity
)
Event = ClientEvent | ModelReply | TransformResult

JSON_FIELDS = {
    "call_start": ("facts", "metadata"),
    "tool_call": ("arguments",),
    "tool_result": ("result",),
    "knowledge": ("data",),
    "desk_activity": ("data",),
}

# What comes from the call itself, as opposed to from the sidecar or a person watching.
SIGNS_OF_LIFE = frozenset(
    {"call_start", "transcript", "tool_call", "tool_result", "stage", "interruption", "speech"}
)
