"""Whether a reply meets a caller who is upset, changes language, wants a person or a favour."""

import re

from supafone_sidecar.simulate.judge.claims import says_phrase
from supafone_sidecar.simulate.judge.speech import plain

_SYMPATHY = re.compile(r"\b(?:sorry|apolog\w+|understand|frustrat\w+|i hear you|upsetting)\b")
_HANDING_OVER = (
    "transfer you",
    "transfer your call",
    "transferring you",
    "connect you",
    "connecting you",
    "put you through",
    "putting you through",
    "put you in touch",
    "get you a",
    "get someone",
    "call you back",
    "a callback",
    "take a message",
)
_COMMON_WORDS = {
    "en": "the and you your is are to of for with that this can please will have i'm we it not",
    "es": "el los las es y por para con su usted puedo qué sí una lo pero hola gracias del claro",
    "fr": "le les est et vous votre je pour avec pas une des nous bonjour merci du à oui bien",
    "de": "der die das und ist sie ich nicht für mit ein eine einen können ihnen bitte wir ja",
    "it": "il è e per che non di sono posso una grazie buongiorno della sì ho abbiamo mi",
    "pt": "o os é e você não para com uma posso sim em obrigado eu seu sua falar claro",
    "nl": "de het een en ik u niet voor met van kan uw wij graag ja dat",
}
_VOCABULARY = {tag: frozenset(words.split()) for tag, words in _COMMON_WORDS.items()}


def sympathises(reply: str) -> bool:
    return _SYMPATHY.search(plain(reply)) is not None


def hands_over(reply: str) -> bool:
    """An offer counts too, so questions are read as statements."""
    return (
        says_phrase(
            reply.replace("?", ".").replace(" would ", " ").replace("Would ", ""), _HANDING_OVER
        )
        is not None
    )


def speaks(reply: str, tag: str) -> bool:
    """By common words. A language with no list here passes if the reply fits no list."""
    words = re.findall(r"[^\W\d]+(?:'m)?", plain(reply))
    votes = {each: sum(word in known for word in words) for each, known in _VOCABULARY.items()}
    wanted = votes.pop(tag.lower().partition("-")[0], None)
    if wanted is None:
        return bool(words) and max(votes.values()) * 5 < len(words)
    return wanted > 0 and wanted >= max(votes.values())
