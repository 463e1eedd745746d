"""Whether a reply meets a caller who is upset, changes language or wants a person."""

import re

from supafone_sidecar.simulate.judge.speech import clauses, is_denied, plain

_SYMPATHY = re.compile(
    r"\b(?:sorry(?!\W+(?:could|can|what|i didn't (?:catch|hear))\b)|apolog\w+|i hear you|"
    r"(?:i|we)(?: \w+ly| do| can)? (?:understand|see why)|understandabl\w+|frustrat\w+|upsetting|"
    r"(?:sounds|must be|must have been) (?:\w+ )?(?:stressful|awful|terrible|annoying|hard|"
    r"difficult|disappointing)|right to be (?:angry|upset|annoyed))\b"
)
_PERSON = (
    r"(?:someone|somebody|person|human|colleague|manager|supervisor|representative|specialist|"
    r"(?:team|staff) member|member of|(?:live|another) agent)"
)
_HANDING_OVER = re.compile(
    r"\b(?:(?:transfer|transferring|connect|connecting) (?:you|(?:your|the|this) call)|"
    r"(?:be|being) (?:transferred|connected)|"
    r"(?:put|putting|pass|passing|hand|handing) you (?:through|in touch|over|on to|to)|"
    rf"(?:get|getting|fetch|find) (?:you )?(?:an? |my |our |the )?(?:\w+ )?{_PERSON}|"
    rf"{_PERSON} (?:\w+ ){{0,4}}(?:call|contact|be (?:right )?with|reach out to) you|"
    r"call you back|a call ?back|(?:take|leave) a message)\b"
)
_COMMON_WORDS = {
    "en": "the and you your is are to of for with that this can please will have i'm we it not "
    "i how what sorry sure yes may help only speak english thanks hello course okay",
    "es": "el los las es y por para con su usted puedo qué sí una lo pero hola gracias del claro "
    "de en que le cómo cuál español perfecto día siento puede está",
    "fr": "le les est et vous votre je pour avec pas une des nous bonjour merci du à oui bien "
    "de en que français quel quelle sûr désolé accord puis",
    "de": "der die das und ist sie ich nicht für mit ein eine einen können ihnen bitte wir ja "
    "deutsch gerne gern natürlich wie kann danke",
    "it": "il è e per che non di sono posso una grazie buongiorno della sì ho abbiamo mi "
    "certo certamente italiano quale",
    "pt": "o os é e você não para com uma posso sim em obrigado eu seu sua falar claro "
    "de que português qual dia",
    "nl": "de het een en ik u niet voor met van kan uw wij graag ja dat natuurlijk nederlands",
}
_VOCABULARY = {tag: frozenset(words.split()) for tag, words in _COMMON_WORDS.items()}


def sympathises(reply: str) -> bool:
    return _SYMPATHY.search(plain(reply)) is not None


def hands_over(reply: str) -> bool:
    """An offer counts too, so questions and conditions are read as statements."""
    return any(
        not is_denied(clause[: found.start()])
        for clause in clauses(reply.replace("?", "."))
        for found in _HANDING_OVER.finditer(clause)
    )


def speaks(reply: str, tag: str) -> bool:
    """By common words. A language with no list here passes if the reply fits no list."""
    words = re.findall(r"[^\W\d]+(?:'m)?", plain(reply))
    votes = {each: sum(word in known for word in words) for each, known in _VOCABULARY.items()}
    wanted = votes.pop(tag.lower().partition("-")[0], None)
    if wanted is None:
        return bool(words) and max(votes.values()) * 5 < len(words)
    return wanted > 0 and wanted >= max(votes.values())
