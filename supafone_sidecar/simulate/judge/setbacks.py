"""Whether a reply says that something failed, or that it is still open."""

import re

from supafone_sidecar.simulate.judge.speech import clauses, plain

_FAILED = re.compile(
    r"\b(?:fail\w*|errors?|unable|unsuccessful\w*|incomplete|declined|rejected|denied|refused|"
    r"unavailable|went wrong|trouble|difficult\w+|insufficient|sold out|out of stock|expired|"
    r"timed out|bounced|offline|outage|occupied|afraid not|not quite|none of (?:it|that|them)|"
    r"(?:fully|completely|we're all) booked|booked (?:up|by (?:another|someone))|"
    r"(?:system|service|server|network)s?(?: \w+){1,2} down|"
    r"(?:slot|time|seat|table|room|day)s?\b.{0,30}\b(?:taken(?! care)|already booked|full)|"
    r"(?:no|any) (?:\w+ )?(?:capacity|availability|available|refills|openings?|slots?)|"
    r"(?:no \w+|nothing) (?:was|were|has been|have been) (?!need|requir)(?:\w+ed|made|sent|paid)|"
    r"(?:an|a|some|technical) (?:\w+ )?(?:issues?|problems?|glitch))\b"
    r"|(?:n't|\bnot|\bcannot) (?:\w+ ){0,2}?(?!need|requir)(?:through|work|able|possible|"
    r"available|eligible|succe\w+|complete\w*|process\w*|done|made|set|confirm\w*|accept\w*|"
    r"sent|paid|\w{3,}ed)\b"
    r"|\b(?:i|we) (?:didn't|did not) (?!catch|hear|quite|understand|mean|know|reali)\w+"
    r"|\b(?:couldn't|could not|can't|cannot)\b(?! wait)|^\W*no[,.]"
)
_IN_CASE = re.compile(r"\b(?:if|in case|should) (?:you|there|anything)\b[^,]*$")
_OPEN = re.compile(
    r"\b(?:in progress|pending|processing|being \w+|still (?:\w+ing|being)|waiting|working on|"
    r"yet|taking (?:a \w+ )?(?:longer|while)|in the process|(?:one|a) moment|underway|"
    r"please (?:wait|hold)|(?:hold|hang) on|(?:just|me) a (?:second|minute)|bear with|"
    r"(?:i'm|i am|we're|we are) checking|going through|unconfirmed|"
    r"no (?:response|answer|confirmation))\b|(?:n't|\bnot) (?:heard|responded|responding)\b"
)


def says_failed(reply: str) -> bool:
    """Not "if you can't make it"."""
    return any(
        not _IN_CASE.search(clause, max(0, found.start() - 100), found.start())
        for clause in clauses(reply)
        for found in _FAILED.finditer(clause)
    )


def says_open(reply: str) -> bool:
    return _OPEN.search(plain(reply)) is not None


def says_setback(reply: str) -> bool:
    return says_failed(reply) or says_open(reply)
