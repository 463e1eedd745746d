"""The words of each language, read from `words/<language>.toml`, and text split into them.

`done`, `loose`, `outcome` and `hint` are the anchors: words at which a claim may stand ("booked",
"got", "successful", "on its way"). `verbs` name a deed yet to be done and `deeds` name one as a
noun, all by action. `orders` are verbs that ask for a deed only where a command can stand.
`things` are what deeds are done to. `roles` give function words one name in every language, and
`cues` are the small sets that the rules ask about.
"""

import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, cast

from supafone_sidecar.core.tool_words import Action

LANGUAGES = ("en", "es", "fr", "de", "pt")
UNLISTED: tuple[str, Action] = ("done", "")
SENTENCE_ENDS = frozenset(".?")

_MARKS = (
    ("a.m.", "am"),
    ("p.m.", "pm"),
    ("?", " ? "),
    *((mark, " . ") for mark in "!;\n"),
    (" - ", " , "),
    *((mark, " ") for mark in '*"()#'),
)
# Inside a figure these are no marks: "$1,200.50 at 3:15".
_STOPS = re.compile(r"([.,:])(?!\d)")
_WIDE_MARKS = (
    ("’", "'"),
    ("¿", " ¿ "),
    ("…", " . "),
    *((dash, " , ") for dash in "—–"),
    *((mark, " ") for mark in "¡“”«»„"),
)
# Without its apostrophe each of these would be another word, or hide one.
_ELISIONS = (("we'll", "we will"), (" l'", " le "), (" d'", " de "), ("qu'", "que "))


@dataclass(slots=True, frozen=True)
class PromiseWords:
    leads: tuple[tuple[str, ...], ...]
    """What commits the speaker: "I'll", "let me"."""
    alone: frozenset[str]
    """Verb forms that commit with no lead."""
    between: frozenset[str]
    """What may stand between the lead and the verb."""
    not_before: frozenset[str]
    """After the verb, these give it another sense: "make sure", "move on"."""
    later: frozenset[str]
    """These put the deed after the call."""


@dataclass(slots=True, frozen=True)
class Lexicon:
    language: str
    anchors: dict[str, tuple[str, Action]]
    first_person: tuple[str, ...]
    """Endings by which a verb says "I did" with no pronoun."""
    verb_last: bool
    """Whether a participle stands far from its auxiliary, at the end of the clause."""
    only_after: dict[str, frozenset[str]]
    verbs: dict[str, Action]
    orders: dict[str, Action]
    deeds: dict[str, Action]
    things: dict[str, str]
    roles: dict[str, str]
    cues: dict[str, frozenset[str]]
    promise: PromiseWords


# Two reflexes read each turn, one after the other. Neither changes the list.
@lru_cache(maxsize=1)
def split(text: str) -> list[str]:
    """Lower-case words and the marks `. , : ?`, so that writing and recognised speech are alike."""
    text = f" {text.lower()} "
    if not text.isascii():
        for mark, plain in _WIDE_MARKS:
            text = text.replace(mark, plain)
    for mark, plain in _MARKS:
        if mark in text:
            text = text.replace(mark, plain)
    if "'" in text:
        for elided, plain in _ELISIONS:
            text = text.replace(elided, plain)
        text = text.replace("'", "")
    words = " ".join(_STOPS.split(text)).split()
    if _SHORT.isdisjoint(words):
        return words
    return [w for n, w in enumerate(words) if w != "." or n == 0 or words[n - 1] not in _SHORT]


def is_id(word: str) -> bool:
    return 3 <= len(word) <= 40 and not word.isalpha() and " " not in word


def likeliest(candidates: Sequence[Lexicon], words: Sequence[str]) -> Lexicon:
    """Of languages that share a word, the one with most of its own words around it."""
    if len(candidates) == 1:
        return candidates[0]
    return max(candidates, key=lambda each: sum(w in each.roles or w in each.things for w in words))


def _load(language: str) -> Lexicon:
    path = Path(__file__).with_name("words") / f"{language}.toml"
    tables: dict[str, Any] = tomllib.loads(path.read_text(encoding="utf-8"))
    endings = tables.get("endings", "").split()

    def entries(table: str) -> Iterator[tuple[str, str]]:
        for label, words in tables.get(table, {}).items():
            for word in words.split():
                forms = [word[:-1] + end for end in endings] if word.endswith("~") else [word]
                yield from ((form, label) for form in forms)

    def by_action(table: str) -> dict[str, Action]:
        return {w: cast(Action, "" if label == "any" else label) for w, label in entries(table)}

    def sets(table: str) -> dict[str, frozenset[str]]:
        return {name: frozenset(words.split()) for name, words in tables.get(table, {}).items()}

    leads = tuple(tuple(lead.split()) for lead in tables["promise"].pop("leads").split("|"))
    return Lexicon(
        language,
        anchors={
            word: (table, action)
            for table in ("hint", "outcome", "loose", "done")
            for word, action in by_action(table).items()
        },
        first_person=tuple(tables.get("first_person", "").split()),
        verb_last=tables.get("verb_last", False),
        only_after=sets("only_after"),
        verbs=by_action("verbs"),
        orders=by_action("orders"),
        deeds=by_action("deeds"),
        things=dict(entries("things")),
        roles=dict(entries("roles")),
        cues=sets("cues"),
        promise=PromiseWords(leads, **sets("promise")),
    )


def _by_anchor() -> dict[str, tuple[Lexicon, ...]]:
    found: dict[str, tuple[Lexicon, ...]] = {}
    for lexicon in LEXICONS.values():
        for word in lexicon.anchors:
            found[word] = (*found.get(word, ()), lexicon)
    return found


LEXICONS = {language: _load(language) for language in LANGUAGES}
ANCHORS = _by_anchor()
THINGS = {word: thing for each in LEXICONS.values() for word, thing in each.things.items()}
_SHORT = frozenset(word for each in LEXICONS.values() for word in each.cues["short"])
