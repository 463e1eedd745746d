"""Find where the agent commits itself to a deed: "I'll transfer you", "let me book that"."""

from dataclasses import dataclass

from supafone_sidecar.core.tool_words import Action
from supafone_sidecar.reflexes.claims.lexicon import LEXICONS, SENTENCE_ENDS, Lexicon

_WORDS, _LEAD_WITHIN, _SENTENCE = 400, 7, 25
_OPENERS = frozenset(
    word
    for each in LEXICONS.values()
    for word in (*(lead[-1] for lead in each.promise.leads), *each.promise.alone)
) - {"i", "to", "a"} | {"going", "while", "allow", "voy", "procedo"}


@dataclass(slots=True, frozen=True)
class Promise:
    action: Action
    lexicon: Lexicon


def promise_in(words: list[str]) -> Promise | None:
    """The last promise that hangs on no condition."""
    if _OPENERS.isdisjoint(words):
        return None
    words = words[-_WORDS:]
    for at in reversed([at for at, word in enumerate(words) if word in _DEEDS]):
        if _OPENERS.isdisjoint(words[max(0, at - _LEAD_WITHIN - 1) : at + 1]):
            continue
        for lexicon, action in _DEEDS[words[at]]:
            if _is_led(words, at, lexicon) and _is_firm(words, at, lexicon):
                after = words[at + 1 : at + 7]
                if (named := _action(words[at], action, after, lexicon)) is not None:
                    return Promise(named, lexicon)
    return None


def _is_led(words: list[str], at: int, lexicon: Lexicon) -> bool:
    promise, word = lexicon.promise, words[at]
    opens = (at == 0 or words[at - 1] in (".", ",")) and words[at + 1 : at + 2] in (
        ["you"],
        ["your"],
    )
    if word in promise.alone and (opens or word[-3:] != "ing"):
        return True
    for end in range(at, max(0, at - _LEAD_WITHIN), -1):
        for lead in promise.leads:
            if tuple(words[max(0, end - len(lead)) : end]) == lead:
                return _agrees(lead, words[end:at], word, lexicon)
        if words[end - 1] not in promise.between:
            break
    return False


def _agrees(lead: tuple[str, ...], between: list[str], word: str, lexicon: Lexicon) -> bool:
    """Whether the verb has the form that this lead takes: "I'm booking", "I'll get it booked"."""
    if lead[-1] in ("im", "am"):
        return word.endswith("ing")
    return word in lexicon.verbs or word.endswith("ing") or "get" in between


def _is_firm(words: list[str], at: int, lexicon: Lexicon) -> bool:
    start = end = at
    while start > max(0, at - _SENTENCE) and words[start - 1] not in SENTENCE_ENDS:
        start -= 1
    while end < min(len(words), at + _SENTENCE) and words[end] not in SENTENCE_ENDS:
        end += 1
    roles, promise = lexicon.roles, lexicon.promise
    sentence = words[start:end]
    return not (
        (words[end : end + 1] == ["?"] and "," not in words[at:end])
        or any(roles.get(word) == "if" and word not in ("while", "sure") for word in sentence)
        or any(roles.get(word) == "not" for word in words[max(start, at - 2) : at])
        or not promise.later.isdisjoint(sentence)
        or not promise.not_before.isdisjoint(words[at + 1 : at + 2])
    )


def _action(word: str, action: Action, after: list[str], lexicon: Lexicon) -> Action | None:
    """`None` for a verb that means no deed here: "let me put you on hold"."""
    if "hold" in after[:4] and "you" in after[:1]:
        return None
    is_of_the_caller = after[:1] in (["you"], ["você"]) or "call" in after[:2]
    is_to_a_person = not lexicon.cues["people"].isdisjoint(after)
    if word.startswith("transf") and (is_of_the_caller or is_to_a_person):
        return "handoff"
    if word.startswith("pas") and not is_to_a_person:
        return None
    if word in ("put", "putting"):
        return "handoff" if after[:2] == ["you", "through"] else "book" if "down" in after else None
    if word.startswith("send"):
        return "pay" if any(lexicon.deeds.get(each) == "pay" for each in after[:2]) else "send"
    if action or word.startswith(("transf", "proces")):
        return action or next((lexicon.deeds[w] for w in after if w in lexicon.deeds), "")
    return next((lexicon.deeds[each] for each in after[:3] if each in lexicon.deeds), None)


def _deeds() -> dict[str, list[tuple[Lexicon, Action]]]:
    """Each verb's forms that can follow a lead."""
    found: dict[str, list[tuple[Lexicon, Action]]] = {}
    for lexicon in LEXICONS.values():
        forms = dict(lexicon.verbs)
        if lexicon.language == "en":
            for verb, action in lexicon.verbs.items():
                stems = (verb.removesuffix("e"), verb + verb[-1])
                forms |= dict.fromkeys(
                    (f"{s}{end}" for s in stems for end in ("ing", "ed")), action
                )
        for form, action in forms.items():
            found.setdefault(form, []).append((lexicon, action))
    return found


_DEEDS = _deeds()
