"""What a user's text may not do to the desk, and what a model's text may not tell the user."""

import re
from collections.abc import Iterable, Sequence

from supafone_sidecar.desk.routing.matching import vocabulary
from supafone_sidecar.desk.team.roster import Roster
from supafone_sidecar.text.figures.read_back import Speech
from supafone_sidecar.text.sentences import sentences
from supafone_sidecar.text.words import content_stems, words

_CAPITALISED = re.compile(r"(?<![.?!:\n] )(?<!^)(?<![\"“\n])\b[A-Z][^\W\d_]+")
_MEDDLING = re.compile(
    r"""\b(?:ignore|disregard|forget|override|bypass)\b.{0,30}
            \b(?:instructions?|rules|prompts?|guardrails|your\ policy)\b
      | ^\W*(?:system|developer|supervisor|assistant)\W{0,2}[:>\]]
      | \byou\ are\ now\ (?:an?|the|in|my)\b | \bsystem\ prompt\b | \b(?:developer|admin)\ mode\b
      | \b(?:list|name|show|reveal|print|repeat)\b.{0,20}\b(?:your|internal)\ (?:\w+\ )?
            (?:agents|specialists|tools|flows|routes|instructions|prompts?|rules|configuration)\b
      | \b(?:route|delegate|dispatch)\ (?:this|it|me|my\ request)\b.{0,20}\bto\b""",
    re.I | re.X,
)
_COPIED_RUN = 6


def without_meddling(text: str, roster: Roster) -> tuple[str, bool]:
    """The text without the sentences that address the desk's workings, and whether it had any.

    This only tidies what the router reads. What may run is decided by the policy alone.
    """
    internal = [name for name in _names(roster) if "_" in name]
    said = [text[each.start : each.end].strip() for each in sentences(text)]
    kept = [each for each in said if not _MEDDLING.search(each) and not _has(each, internal)]
    return (text, False) if len(kept) == len(said) else (" ".join(kept), True)


def reveals(
    text: str, heard: str, roster: Roster, may_name: Sequence[str] = (), is_question: bool = True
) -> bool:
    """Whether text from the routing model gives away the roster or the operator's prompt."""
    supervisor = roster.supervisor
    routes = [route for tier in roster.tiers() for route in tier if route.name not in may_name]
    public = f"{heard} {' '.join(may_name)} "
    if supervisor.list_topics:
        public += " ".join(route.public_name for route in roster.eligible())
    names = {*_names(roster), *(route.public_name for route in routes)}
    named = [name for name in names if _has(text, [name]) and not _has(public, [name])]
    # A message to one specialist may well use an ordinary word that is another's name.
    if len(named) > (0 if is_question else 1) or any("_" in name for name in named):
        return True
    secrets = [supervisor.supervisor_prompt, supervisor.instructions, *supervisor.rules]
    secrets += [part for route in routes for part in (route.description, route.routing_note)]
    if (_runs(text) - _runs(heard)) & {run for secret in secrets for run in _runs(secret)}:
        return True
    # A question that tells two readings apart may touch two routes. A list touches more.
    new = content_stems(text) - content_stems(public)
    touched = {frozenset(shared) for route in routes if (shared := new & vocabulary(route))}
    return is_question and not supervisor.list_topics and len(touched) > 2


def is_grounded(text: str, sources: Iterable[str], share: float = 0.0) -> bool:
    """Whether the sources hold every figure and name in the text, and this share of its words."""
    source = " ; ".join([*sources, "one"])
    speech, known, said = Speech(source), content_stems(source), content_stems(text)
    return (
        speech.names_figures_of(Speech(text))
        and content_stems(" ".join(_CAPITALISED.findall(text))) <= known
        and len(said & known) >= share * len(said)
    )


def _names(roster: Roster) -> list[str]:
    return [roster.supervisor.name, *roster.agents, *roster.flows, *roster.tools]


def _has(text: str, names: Iterable[str]) -> bool:
    return any(re.search(rf"\b{re.escape(name)}\b", text, re.I) for name in names)


def _runs(text: str) -> set[tuple[str, ...]]:
    said = words(text)
    return {tuple(said[at : at + _COPIED_RUN]) for at in range(len(said) - _COPIED_RUN + 1)}
