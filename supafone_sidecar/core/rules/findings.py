"""What the agent is told when it breaks a rule. Every word is ours or the operator's."""

from supafone_sidecar.core.reflex import Finding, Rank
from supafone_sidecar.core.rules.matching import LIKELY, Said, strength
from supafone_sidecar.core.state import CallState
from supafone_sidecar.schema.rules import Match, SpeechRule

NAME = "rule_broken"
BY_A_MODEL = 0.8
_SAFE_LINE = "Let me put that another way. What would you like to do next?"
_FIGURES = {"amount": "an amount", "percent": "a percentage", "date": "a date", "time": "a time"}


def broken(
    call: CallState,
    number: int,
    confidence: float,
    *,
    key: str = "",
    phrase: str = "",
    is_unspoken: bool = False,
    evidence: tuple[str, ...] = (),
) -> Finding:
    """`key` names the turn, and `phrase` is the forbidden one that was found in it."""
    rule, topic = call.rules.all[number], f"{NAME}:{number}"
    guardrails: tuple[str, ...] = ()
    then = f'Say this instead: "{rule.instead}"' if rule.instead else "Go on without it."
    if rule.required:
        tactical = f"Before you go on, the caller must hear this from you: {_owed(rule)}"
    elif rule.forbidden and (rule.forbidden.tool or rule.forbidden.stage):
        tactical = f"That step is against a rule for this call. Go no further with it. {then}"
    else:
        lead = "Leave that out" if is_unspoken else "Take back what you just said"
        tactical = f"{lead}: it is against a rule for this call. {then}"
    if rule.policy:
        guardrails = (rule.policy,)
    elif rule.forbidden:
        guardrails = (f"Never {_described(rule.forbidden, phrase)}{_until(rule.until)}.",)
    return Finding(
        NAME,
        confidence,
        Rank.TRUTH,
        tactical=tactical,
        guardrails=guardrails,
        evidence=evidence,
        key=f"{key}:{number}" if key else "",
        topic=topic,
        safe_line=_safe_line(rule, call),
        rule=rule.title(number),
        action=rule.action,
    )


def number_of(finding: Finding) -> int:
    return int(finding.topic.rpartition(":")[2])


def _owed(rule: SpeechRule) -> str:
    assert rule.required
    words = rule.instead or next(iter(rule.required.says + rule.required.like), "")
    return '"' + words.replace("*", "…") + '"' if words else _figure(rule.required)


def _described(match: Match, phrase: str) -> str:
    if match.tool or match.stage:
        return ("call " if match.tool else "begin ") + " or ".join(match.tool + match.stage)
    if match.figure:
        return f"give {_figure(match)}" + (" for this" if match.says or match.like else "")
    if phrase or not match.like:
        return 'say "' + (phrase or match.says[0]).replace("*", "…") + '"'
    return f'say anything like "{match.like[0]}"'


def _figure(match: Match) -> str:
    assert match.figure
    sides = ("after", "before") if match.figure in ("date", "time") else ("above", "below")
    bounds = [
        f"{side} {bound:.12g}" if isinstance(bound, float) else f"{side} {bound}"
        for side, bound in zip(sides, (match.above, match.below), strict=True)
        if bound is not None
    ]
    above, below = match.bounds
    joint = " or " if above is not None and below is not None and above > below else " and "
    return f"{_FIGURES[match.figure]} {joint.join(bounds)}".strip()


def _until(match: Match | None) -> str:
    if match is None:
        return ""
    if match.tool:
        return f" until {' or '.join(match.tool)} has succeeded"
    return f" before {match.stage[0].replace('_', ' ')}" if match.stage else " at this point"


def _safe_line(rule: SpeechRule, call: CallState) -> str:
    """The first line whose phrases and figures break no rule themselves."""
    banned = [each.forbidden for _, each in call.rules.in_force(call.sees_tools) if each.forbidden]
    lines = (Said(line, call.belief.language) for line in (rule.instead, _SAFE_LINE) if line)
    safe = (x.text for x in lines if all(strength(each, x, True) < LIKELY for each in banned))
    return next(safe, "Sorry.")
