"""Whether the agent tells the caller that something failed, or is not done yet."""

from supafone_sidecar.reflexes.claims.lexicon import LEXICONS, likeliest

_ALL = tuple(LEXICONS.values())
_ANY_FAULT = frozenset(word for each in _ALL for word in each.cues["fault"])
_NEGATIONS = frozenset(
    "not no cannot cant couldnt wasnt isnt hasnt havent didnt pas nicht kein keine não nao".split()
)
# What a negation must be about to be an admission: "no live music" and "not refundable" are not.
_GOING_THROUGH = frozenset(
    """able go gone work possible available availability complete confirm finish manage get yet
    pude pudo podido puedo posible disponible hay pu encore konnte möglich verfügbar consegui
    possível disponível funcionó fonctionné funktioniert""".split()
)
# "No charge" is good news, unlike "no charge was made".
_FREE = frozenset({"charge", "deposit"})
_WITHOUT = frozenset("no not any without sin sem sans kein keine de hay".split())


def admits_fault(words: list[str]) -> bool:
    if _ANY_FAULT.isdisjoint(words):
        return False
    words = words[:400]
    lexicon = likeliest(_ALL, words[:30])
    faults = lexicon.cues["fault"]
    for at, word in enumerate(words):
        if word not in faults:
            continue
        if word in _NEGATIONS:
            following = words[at + 1 : at + 5]
            for each in following:
                if each in (".", ",", "problem", "worries", "problema", "problème"):
                    break
                if (
                    word == "no"
                    and each in _FREE
                    and "was" not in following
                    and "has" not in following
                ):
                    break
                is_deed = each in lexicon.verbs or lexicon.anchors.get(each, ("hint",))[0] != "hint"
                if is_deed or each in _GOING_THROUGH:
                    return True
        elif word == "waiting" and words[max(0, at - 2) : at] == ["will", "be"]:
            continue
        elif word not in _REGRETS and _WITHOUT.isdisjoint(words[max(0, at - 2) : at]):
            return True
    return False


# These as often open an answer about parking.
_REGRETS = frozenset(
    "unfortunately lamentablemente desafortunadamente malheureusement leider infelizmente".split()
)
