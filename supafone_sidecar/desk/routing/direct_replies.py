"""The little that a supervisor says itself: small talk, a recap, and links. Code checks each."""

import re
from urllib.parse import quote

from supafone_sidecar.desk.conversation import Conversation
from supafone_sidecar.desk.llm import prompts
from supafone_sidecar.desk.llm.models import TEXT, ask_model, list_of, objects_of, shape, text_of
from supafone_sidecar.desk.routing.screening import is_grounded
from supafone_sidecar.desk.team.roster import Roster
from supafone_sidecar.reasoner.model import ModelError
from supafone_sidecar.text.words import content_stems

_REPLY = shape(reply=TEXT)
_LINKS = shape(shortcuts=list_of(name=TEXT, value=TEXT))
_THANKS = re.compile(r"\b(?:thanks?|cheers|(?:good)?bye)\b", re.I)
_ASKS_WHO = re.compile(r"\b(?:who|name|company)\b", re.I)
# Of a recap's words, this share must come from the results or the question.
_RECAP_SHARE = 0.8
_MAX_SHORTCUTS = 4


async def small_talk(said: str, roster: Roster, conversation: Conversation) -> str:
    team, recent = roster.team, conversation.recent()
    company, persona = team.company, team.persona
    known = [company.name, company.overview, persona.name, persona.background, said]
    known += [text for _, text in recent]
    reply = await _written(prompts.chatting(roster, said, recent), roster, conversation)
    if reply and is_grounded(reply, known):
        return reply
    if reply:
        conversation.refuse(roster.supervisor.name, "its small talk held facts it was not given")
    if _ASKS_WHO.search(said) or content_stems(said) & content_stems(company.name):
        who = ", ".join(filter(None, (persona.name, company.name)))
        return " ".join(filter(None, (who and f"{who}.", company.overview, team.wording.greeting)))
    return team.wording.thanks if _THANKS.search(said) else team.wording.greeting


async def recap(question: str, roster: Roster, conversation: Conversation) -> str:
    results = conversation.previous
    reply = await _written(prompts.recalling(roster, question, results), roster, conversation)
    wordy = [*results, re.sub(r"\d", "", question)]
    if reply and is_grounded(reply, wordy, _RECAP_SHARE):
        return reply
    if reply:
        conversation.refuse(roster.supervisor.name, "its recap went beyond the results")
    return "\n".join(results)


async def shortcuts(
    results: list[str], roster: Roster, conversation: Conversation
) -> list[dict[str, str]]:
    """A model picks them. Code drops any value that was not returned, and builds the links."""
    model = roster.model(roster.supervisor)
    if not (results and roster.team.shortcuts and model):
        return []
    try:
        messages = prompts.linking(roster, results)
        reply = await ask_model(model, messages, _LINKS, roster.policy.silent_seconds)
    except ModelError as error:
        conversation.tell("error", roster.supervisor.name, f"no shortcuts: {error}")
        return []
    declared, links = {each.name: each for each in roster.team.shortcuts}, {}
    for pick in objects_of(reply, "shortcuts"):
        shortcut, value = declared.get(text_of(pick, "name")), text_of(pick, "value")
        if shortcut is None:
            continue
        if "{value}" not in shortcut.url + shortcut.label or _was_returned(value, results):
            url = shortcut.url.replace("{value}", quote(value, safe=""))
            links[url] = {"label": shortcut.label.replace("{value}", value), "url": url}
    kept = list(links.values())[:_MAX_SHORTCUTS]
    if kept:
        conversation.tell("shortcuts", data=kept)
    return kept


def _was_returned(value: str, results: list[str]) -> bool:
    """Whole: "INV-1" is not in "INV-12", nor "12" either."""
    whole = re.compile(rf"(?<!\w)(?<!\w[-.]){re.escape(value)}(?![-.]?\w)")
    return any(map(str.isalnum, value)) and any(map(whole.search, results))


async def _written(messages: prompts.Messages, roster: Roster, conversation: Conversation) -> str:
    model = roster.model(roster.supervisor)
    if model is None or not roster.supervisor.streaming_config.show_output_to_user:
        return ""
    try:
        reply = await ask_model(model, messages, _REPLY, roster.policy.timeout_seconds, "reply")
    except ModelError as error:
        conversation.tell("error", roster.supervisor.name, str(error))
        return ""
    return text_of(reply, "reply")
