"""Read a model's reply. Anything may be in it; enforcement comes later, in the core."""

import json
import re
from typing import Any, get_args

from supafone_sidecar.core.gate import is_probability
from supafone_sidecar.reasoner.model import ModelError
from supafone_sidecar.schema.belief import BeliefRevision, Urgency
from supafone_sidecar.schema.directive import KINDS, Candidate
from supafone_sidecar.schema.errors import LimitError
from supafone_sidecar.schema.events import ModelReply
from supafone_sidecar.schema.findings import FINDINGS
from supafone_sidecar.schema.plain_json import plain_json
from supafone_sidecar.schema.settings import snake_case

MAX_REPLY_CHARS = 100_000

_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}
_FIELDS = {
    "intent": _TEXT,
    "emotional_state": _TEXT,
    "urgency": {"type": "string", "enum": list(get_args(Urgency))},
    "caller_language": _TEXT,
    "belief_confidence": {"type": "number"},
    "intervene": {"type": "boolean"},
    "findings": {"type": "array", "items": {"type": "string", "enum": list(FINDINGS)}},
    "evidence": _TEXTS,
    "empathy_directive": _TEXT,
    "tactical_directive": _TEXT,
    "surface_facts": _TEXTS,
    "guardrails": _TEXTS,
    "language": _TEXT,
    "confidence": {"type": "number"},
    "kind": {"type": "string", "enum": list(KINDS)},
}
# Flat, all required and unbounded: the only shape that every provider's strict mode takes.
SCHEMA = {
    "type": "object",
    "properties": _FIELDS,
    "required": list(_FIELDS),
    "additionalProperties": False,
}

_CONTENT = ("empathy_directive", "tactical_directive", "surface_facts", "guardrails")
_KNOWN = {*_FIELDS, "belief", "directive"}
_THINKING = re.compile(r"^\s*<(think|thinking)>.*?</\1>", re.S)
_SILENCE = re.compile(r"\s*(?:```\w*\s*)?(?:null|\{\s*\})\s*(?:```\s*)?")
# NaN and Infinity are kept as words, so that the record shows them and the gate refuses them.
_DECODER = json.JSONDecoder(parse_constant=str, strict=False)
_STARTS_TRIED = 20


def read_into(reply: ModelReply, text: str) -> None:
    """Takes our schema, `{"belief": …, "directive": …}`, or a bare seven-field packet."""
    text = _answer(text)
    if _SILENCE.fullmatch(text):
        return
    fields = _first_object(text, _KNOWN)
    packet = _spelled(fields["directive"]) if "directive" in fields else fields
    wants_silence = str(fields.get("intervene")).lower() == "false"
    if not wants_silence and not packet.keys().isdisjoint(_CONTENT):
        reply.candidate = _candidate(packet)
    reply.belief = _belief(fields)
    reply.findings, reply.evidence = (
        [item for item in _items(fields.get(name)) if isinstance(item, str)][:20]
        for name in ("findings", "evidence")
    )


def object_in(text: str, schema: dict[str, Any]) -> dict[str, Any]:
    return _first_object(_answer(text), set(schema["properties"]))


def json_at(text: str, at: int) -> tuple[Any, int]:
    """The value that begins there, and where it ends."""
    found, end = _DECODER.raw_decode(text, at)
    return plain_json(found), end


def _answer(text: str) -> str:
    if len(text) > MAX_REPLY_CHARS:
        raise ModelError(f"the reply is longer than {MAX_REPLY_CHARS:,} characters")
    return _THINKING.sub("", text)


def _first_object(text: str, known: set[str]) -> dict[str, Any]:
    at = text.find("{")
    for _ in range(_STARTS_TRIED):
        if at < 0:
            break
        try:
            found, end = json_at(text, at)
            fields = _spelled(found)
        except (RecursionError, LimitError):
            break
        except ValueError:
            # Braces in prose are passed over, but not a broken object: its insides are no reply.
            if text[at + 1 :].lstrip().startswith('"'):
                break
            fields, end = {}, at + 1
        if not known.isdisjoint(fields):
            return fields
        at = text.find("{", end)
    raise ModelError("the reply holds no JSON object of the shape asked for")


def _spelled(value: Any) -> dict[str, Any]:
    if value is not None and not isinstance(value, dict):
        raise ModelError("a part of the reply that should be an object is not one")
    return {snake_case(key): item for key, item in (value or {}).items()}


def _candidate(packet: dict[str, Any]) -> Candidate:
    given = {name: packet[name] for name in Candidate.model_fields if packet.get(name) is not None}
    for name in ("surface_facts", "guardrails"):
        given[name] = _items(given.get(name))
    try:
        return Candidate.model_validate(given)
    except ValueError:
        raise ModelError("a field of the reply's directive is not text") from None


def _items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _belief(fields: dict[str, Any]) -> BeliefRevision:
    if isinstance(fields.get("belief"), dict):
        given = _spelled(fields["belief"])
    else:
        renamed = {"language": "caller_language", "confidence": "belief_confidence"}
        given = fields | {ours: fields.get(theirs) for ours, theirs in renamed.items()}
    texts = {
        name: given[name]
        for name in ("intent", "emotional_state", "language")
        if isinstance(given.get(name), str)
    }
    urgency, confidence = str(given.get("urgency")).lower(), given.get("confidence")
    return BeliefRevision.model_validate(
        {
            **texts,
            "urgency": urgency if urgency in get_args(Urgency) else None,
            "confidence": confidence if is_probability(confidence) else None,
            "surface_facts": [f for f in _items(given.get("surface_facts")) if isinstance(f, str)],
        }
    )
