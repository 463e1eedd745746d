"""Passwords, keys and tokens: by the name before them, or by a form that only they have."""

import re
from functools import cache

from supafone_sidecar.redaction.keys import label_of_key
from supafone_sidecar.redaction.known import Known
from supafone_sidecar.redaction.labels import fold
from supafone_sidecar.redaction.marks import MARKS
from supafone_sidecar.redaction.setting import Setting

_SECRET = MARKS["secret"]
# Text with none of these, in lower case, has no credential.
SIGNS = (
    rb"pass(?!enger|port)|pwd|secret|token|key|sig(?:nature)?=|code=|appid|auth(?:orization)?\b"
    rb"|bearer|cookie|credential|jwt|eyj|sk[_-]|rk_|whsec_|akia|asia|aiza|gh[posu]_|github_pat|glpat"
    rb"|xox|sg\.|hf_|hooks\.slack|contrase|senha|kennwort|maiden|memorable|://[^ /@]*:"
)
_FORMS = (
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[^-]*(?:-----END [A-Z ]{0,20}PRIVATE KEY-----)?",
    r"eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*",
    r"[sr]k_(?:live|test)_\w{4,}|whsec_\w{8,}|sk[-_](?=[\w-]{0,40}\d)[\w-]{20,}",
    r"(?:AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{30,}|SG\.[\w-]{16,}+\.[\w-]{16,}",
    r"(?:gh[posu]|github_pat|hf)_\w{20,}|(?:glpat|xox[abeprs])-[\w-]{10,}",
    r"(?<=hooks\.slack\.com/services/)[\w/]{20,}",
)
_QUOTED = r"""(?<=")[^"\n]{1,4096}(?=")|(?<=')[^'\n]{1,4096}(?=')|(?<=\{)[^}\n]{1,256}(?=\})"""
_IN_QUERY = frozenset("key sig signature auth authorization pass appid code".split())
_PASSWORD = r"""(?:pass ?(?:word|code|phrase)|contrasena|mot de passe|passwort|kennwort|senha
|maiden name|(?:secret|memorable) word|api key)""".replace("\n", "")
# With one of these, the words say something about a password, or ask for something, and stay.
_REMARK = re.compile(
    r"\b(?:not?|never|wrong|incorrect|invalid|correct|right|expired|locked|blocked|required|still"
    r"|too|being|been|working|broken|same|different|case|reset|changed|saved|fine|ok|okay|yes|yeah"
    r"|sure|i|me|my|you|your|it|that|what|why|how|which|the|an?|in|on|for|sorry|wait|hold|hang"
    r"|moment|second|hello|help|human|agent|person|operator|representative|stop|emergency|please"
    r"|thanks|forgot\w*|pain|breath\w*|fire|police|ambulance|si|incorrecta|momento|ayuda|olvid\w+"
    r"|pas|non|oui|je|oublie|aide|nicht|nein|ja|ich|falsch|abgelaufen|vergessen|hilfe|nao|sim"
    r"|errada|esqueci|ajuda)\b|n't"
)
_LEAD_IN = re.compile(r"(?:(?:sure|yes|ok|okay|um|uh),? )*(?:it's|it is|es|c'est|es ist|e) |")
_MORE_WORDS = re.compile(r"(?: (?!and |but )[^\s\[.,?]{1,40}){1,12}|(?:, \w\b)+")
_SYMBOL = re.compile(r"[\d@#$%&*_]")


def mask_credentials(text: str, setting: Setting) -> str:
    rules, known = _rules(), setting.known

    def hide(found: re.Match[str]) -> str:
        known.add_credential(found["value"])
        start, end = (at - found.start() for at in found.span("value"))
        return found[0][:start] + _SECRET + found[0][end:]

    if "://" in text and "@" in text:
        text = rules["url"].sub(hide, text)
    for name in ("header", "form"):
        text = rules[name].sub(hide, text)
    if "=" in text or ":" in text:
        text = _mask_assigned(text, known)
    for found in reversed(list(rules["said"].finditer(fold(text)))):
        start, end = found.span("words")
        first = text[start:end]
        is_in_words = setting.speaker == "caller" and not _REMARK.match(found["words"])
        if first[0] in "\"'“" or (not _SYMBOL.search(first) and is_in_words):
            end = more.end() if (more := _MORE_WORDS.match(text, end)) else end
        elif not _SYMBOL.search(first):
            continue
        # Digits alone may go on in groups, and are masked as a number.
        if not first.isdigit():
            known.add_credential(text[start:end])
            text = text[:start] + _SECRET + text[end:]
    return text


def mask_answer(text: str) -> str:
    """A caller's short answer to a request for their password."""
    folded = fold(text)
    start = lead.end() if (lead := _LEAD_IN.match(folded)) else 0
    end = len(text.rstrip(". "))
    words = [word for word in folded[start:end].split() if len(word.strip(",")) > 1]
    is_remark = _REMARK.search(" ".join(words)) or "?" in text or "[" in text
    if start >= end or len(words) > (6 if start else 3) or is_remark:
        return text
    return text[:start] + _SECRET + text[end:]


def _mask_assigned(text: str, known: Known) -> str:
    """`name=value` and `name: value`, as in a URL, a connection string, a header or cut JSON."""
    rules, pieces, position = _rules(), [], 0
    for found in rules["name"].finditer(text):
        name, is_query = found["name"], text[found.start() - 1 : found.start()] in ("?", "&")
        is_short_name = is_query and name.lower().rpartition("-")[2] in _IN_QUERY
        if found.start() < position or not (is_short_name or label_of_key(name) == "password"):
            continue
        value = rules["value"].match(text, found.end())
        if value is None or value[0].startswith("[") or value[0].lower() in ("bearer", "basic"):
            continue
        # "Invalid token: expired" is prose, and `code=404` opens nothing.
        word = value[0].strip("“”*")
        is_prose = found["joint"] == ": " and (
            len(word) < 4 or (word.isalpha() and word[1:].islower())
        )
        if (is_prose and not name.lower().startswith("pass")) or (
            name == "code" and len(value[0]) < 16
        ):
            continue
        known.add_credential(value[0])
        pieces += [text[position : value.start()], _SECRET]
        position = value.end()
    return "".join([*pieces, text[position:]])


@cache
def _rules() -> dict[str, re.Pattern[str]]:
    return {
        "url": re.compile(r"://[^\s:/@]{0,256}:(?!\[|\d+/)(?P<value>[^\s\"'<>]{1,256})@(?=[\w\[])"),
        "header": re.compile(
            r"(?i:authorization\W{1,5}(?:bearer|basic|token|digest|apikey) "
            r"|^bearer (?=\S+$)|\b(?:key|token|secret):? [\"'`]?(?=[\w-]{0,40}\d)(?=[\w-]{16})"
            r"|\bbearer (?=(?-i:[a-z]{0,40}[A-Z\d_.-])[\w.~+/=-]{5}))(?P<value>[\w.~+/=-]*[\w=])"
            r"(?<!Token)"
        ),
        "form": re.compile(rf"(?<![\w-])(?P<value>{'|'.join(_FORMS)})"),
        "name": re.compile(
            r"(?<![\w-])(?P<name>(?i:api )?[\w-]{1,60}+)(?P<joint>\\?[\"']? ?[:=] ?(?:\\?[\"'{])?)"
        ),
        "value": re.compile(
            rf"""{_QUOTED}|(?<==)[^;\n&"'=]{{1,128}}(?=;)|[^\s"'&;<>]{{0,4096}}[^\s"'&;<>.,)\]}}]"""
        ),
        "said": re.compile(
            rf"\b{_PASSWORD}(?: (?:for|on|to) \w+ \w+)?,? (?:is|es|est|c'est|ist|lautet|e):? "
            r"(?!\[)(?P<words>(?:[^\s\[]{0,80}[^\s\[.,?]))"
        ),
    }
