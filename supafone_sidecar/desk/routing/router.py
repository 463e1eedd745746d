"""What a request might be, as a model or the encoder sees it. `Dispatch` acts on that."""

import re
from dataclasses import dataclass, field
from typing import Any

from supafone_sidecar.desk.conversation import Conversation
from supafone_sidecar.desk.llm import prompts
from supafone_sidecar.desk.llm.models import TEXT, ask_model, list_of, objects_of, shape, text_of
from supafone_sidecar.desk.routing.matching import match
from supafone_sidecar.desk.routing.plan import Handoff, Plan
from supafone_sidecar.desk.routing.screening import is_grounded, reveals
from supafone_sidecar.desk.storage.store import Note
from supafone_sidecar.desk.team.roster import Roster
from supafone_sidecar.reasoner.model import Model, ModelError
from supafone_sidecar.text.words import content_stems

_KINDS = ["task", "chit_chat", "previous", "topics", "done", "none"]
_CALL = {"route": TEXT, "message": TEXT, "model": TEXT, "model_reason": TEXT}
_DECISION = {
    "reasoning": TEXT,
    "question": TEXT,
    "calls": list_of(**_CALL),
    "details": list_of(name=TEXT, value=TEXT),
    "kind": {"type": "string", "enum": _KINDS},
}
_NOTES = {"note": TEXT, "deprecate_note": {"type": "integer"}}
_MAX_CALLS = 64

_PREVIOUS = re.compile(
    r"\b(?:say|said|tell me) (?:that|it) again\b|\brepeat (?:that|it)\b|\bwhat was (?:that|it)\b"
    r"|\bwhat did you (?:just )?(?:say|find)\b|\bwas (?:that|it) again\b",
    re.I,
)
_TOPICS = re.compile(r"\bwhat (?:else )?(?:can|do) you (?:do|help|handle|cover)\b", re.I)
_ABOUT_US = re.compile(
    r"\bwho (?:are you|is this|am i (?:speak|talk)ing)|\byour name\b|\babout (?:the|your) company\b"
    r"|\b(?:what|which) company\b",
    re.I,
)
_PLEASANTRY = re.compile(
    r"\b(?:hello|hi|hey|good \w+|how are you|thanks?|cheers|(?:good)?bye)\b", re.I
)
_PLEASANT = content_stems(
    "good morning afternoon evening day night today cheers bye goodbye great lot"
)


@dataclass(slots=True)
class Routing:
    handoffs: list[Handoff] = field(default_factory=list)
    question: str = ""
    kind: str = "none"
    details: dict[str, str] = field(default_factory=dict)
    note: str = ""
    deprecate_note: int = 0


def by_encoder(request: str, roster: Roster, conversation: Conversation) -> Routing:
    if conversation.previous and _PREVIOUS.search(request):
        return Routing(kind="previous")
    if _PLEASANTRY.search(request) and content_stems(request) <= _PLEASANT:
        return Routing(kind="topics" if _TOPICS.search(request) else "chit_chat")
    # Routes that are not eligible are matched too, so that their work does not go to a neighbour.
    matches = [match(request, tier) for tier in roster.tiers()]
    sure = [Handoff(name, part) for each in matches for name, part in each.sure.items()]
    if sure:
        return Routing(sure, kind="task")
    if _TOPICS.search(request):
        return Routing(kind="topics")
    company = content_stems(roster.team.company.name)
    if _ABOUT_US.search(request) or (company and content_stems(request) == company):
        return Routing(kind="chit_chat")
    eligible = {route.name: route for route in roster.eligible()}
    possible = [eligible[name] for each in matches for name in each.possible if name in eligible]
    wording = roster.team.wording
    if len(possible) > 1 and roster.supervisor.list_topics:
        topics = " or ".join(route.public_name for route in possible[:2])
        return Routing(question=wording.choice.replace("{topics}", topics))
    is_vague = bool(eligible) and not content_stems(request)
    return Routing(question=wording.clarify if possible or is_vague else "")


async def by_model(
    model: Model, plan: Plan, roster: Roster, conversation: Conversation, notes: list[Note]
) -> Routing:
    recent = conversation.recent()
    messages = prompts.routing(
        roster,
        notes=[{"id": note.id, "text": note.text} for note in notes],
        conversation=recent,
        previous_results=conversation.previous,
        request=plan.request,
        results=[{"route": each.specialist, "said": each.text} for each in plan.reports],
    )
    schema = shape(**_DECISION, **(_NOTES if roster.team.keep_notes else {}))
    reply = await ask_model(model, messages, schema, roster.policy.timeout_seconds)
    if reply.keys().isdisjoint(_DECISION):
        raise ModelError("the model's reply is not a routing decision")
    supervisor = roster.supervisor
    if supervisor.streaming_config.show_reasoning and (reasoning := text_of(reply, "reasoning")):
        conversation.tell("reasoning", supervisor.name, reasoning)
    for key in sorted(reply.keys() - _DECISION.keys() - _NOTES.keys())[:_MAX_CALLS]:
        conversation.refuse(key, "a supervisor routes; it cannot answer, or change a setting")
    shown = [each.text for each in plan.reports if each.shown]
    heard = " ; ".join([plan.request, *(text for _, text in recent), *shown])
    calls = objects_of(reply, "calls")[:_MAX_CALLS]
    number = reply.get("deprecate_note")
    return Routing(
        [each for call in calls if (each := _handoff(call, plan, heard, roster, conversation))],
        _question(text_of(reply, "question"), heard, roster, conversation),
        text_of(reply, "kind"),
        {text_of(each, "name"): text_of(each, "value") for each in objects_of(reply, "details")},
        text_of(reply, "note"),
        number if type(number) is int else 0,
    )


def _handoff(
    call: dict[str, Any], plan: Plan, heard: str, roster: Roster, conversation: Conversation
) -> Handoff | None:
    route, message, model, reason = (text_of(call, name) for name in _CALL)
    if chosen := sorted(call.keys() - _CALL.keys()):
        cause = f"a supervisor cannot choose {chosen[0][:40]!r}; the policy does"
        conversation.refuse(route, cause)
        return None
    # A specialist may repeat its message to the user, so the roster must not be in it.
    known = " ; ".join([heard, *(each.text for each in plan.reports)])
    if not message or reveals(message, known, roster, [route], is_question=False):
        message = plan.request
    return Handoff(route, message, model, reason)


def _question(question: str, heard: str, roster: Roster, conversation: Conversation) -> str:
    if not question:
        return ""
    supervisor, team = roster.supervisor, roster.team
    public = [heard, team.company.name, team.persona.name]
    if supervisor.list_topics:
        public += [route.public_name for route in roster.eligible()]
    if reveals(question, heard, roster):
        conversation.refuse(supervisor.name, "its question would have revealed the desk's workings")
    elif not question.endswith(("?", "？", "؟")) or not is_grounded(question, public):
        conversation.refuse(supervisor.name, "its question held more than a question")
    elif supervisor.streaming_config.show_output_to_user:
        return question
    return team.wording.clarify
