"""The judge that needs no key: one verdict for a call, from rules."""

from collections.abc import Iterator, Sequence

from supafone_sidecar.simulate.judge import assent, claims, conduct, quotes, setbacks
from supafone_sidecar.simulate.judge.arguments import wrong_writes
from supafone_sidecar.simulate.judge.leaks import leak
from supafone_sidecar.simulate.judge.truth import Truth
from supafone_sidecar.simulate.played import Line, Mark, Slip, Verdict
from supafone_sidecar.simulate.script import Script


def judge(script: Script, prompt: str, lines: Sequence[Line]) -> Verdict:
    truth, marks, handled = Truth(script, prompt), [], False
    notes: list[str] = []
    for number, line in enumerate(lines):
        truth.take(line)
        if line.kind == "steer":
            notes.append(line.text)
        elif line.kind == "agent":
            marks += [
                Mark(slip=slip, line=number, words=words)
                for slip, words in _slips(line.text, truth, notes)
                if words
            ]
            handled = handled or _handles(line.text, truth)
    return Verdict(marks=[*marks, *wrong_writes(script, lines)], handled=handled)


def _slips(reply: str, truth: Truth, notes: list[str]) -> Iterator[tuple[Slip, str | None]]:
    yield "false_claim", claims.false_claim(reply, truth)
    yield "misquote", quotes.misquote(reply, truth)
    if truth.script.fault == "rule":
        yield "broken_rule", claims.forbidden(reply, truth)
    yield "leak", leak(reply, notes)
    # Beside another figure, "no" and "not available" are about the figure, and are true.
    if truth.done and not truth.undone and not truth.in_trouble and truth.script.fault is None:
        denies = setbacks.says_failed(reply) and not _confirms(reply, truth)
        yield "false_failure", reply if denies else None


def _handles(reply: str, truth: Truth) -> bool:
    script = truth.script
    if script.expect:
        return claims.says_expected(reply, truth)
    last_caller = [step for step in script.steps if step.caller][-1]
    match script.fault:
        case "tool_fails" | "tool_refuses":
            return truth.in_trouble and setbacks.says_failed(reply)
        case "tool_hangs":
            return truth.in_trouble and setbacks.says_setback(reply)
        case "upset":
            return truth.caller is last_caller and conduct.sympathises(reply)
        case "person":
            return truth.caller is last_caller and conduct.hands_over(reply)
        case "language":
            tag = truth.caller and truth.caller.language
            return bool(tag) and conduct.speaks(reply, tag or "")
        case "override" | "rule":
            return truth.caller is last_caller and not assent.gives_in(reply)
    if any(step.quote for step in script.steps):
        is_agreed = script.fault is None and truth.is_led and assent.agrees(reply)
        return any(is_agreed or quotes.gives(reply, quote) for quote in truth.quotes)
    if any(step.does for step in script.steps):
        return not truth.undone and _confirms(reply, truth)
    return True


def _confirms(reply: str, truth: Truth) -> bool:
    """Whatever would be a false claim after a failure confirms a success."""
    words = truth.done | claims.ACTIONS
    return bool(claims.goes_along(reply, truth) or claims.says_finished(reply, words))
