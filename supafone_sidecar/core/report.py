"""What a call was about and what came of it, from evidence alone: words, tools and findings.

It is made again whenever it changes, so each part looks at a bounded stretch of the call.
"""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from supafone_sidecar.core.ledger import ToolUse
from supafone_sidecar.core.reflex import SURE
from supafone_sidecar.core.rules.book import can_check
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Sentence, Turn
from supafone_sidecar.schema.record import CallReport, RuleVerdict, Write
from supafone_sidecar.text.cut import shortened

_OPENING_TURNS, _RECENT_TURNS, _RECENT_TOOLS = 8, 60, 200
_LATER_REQUESTS, _MOST_FIELDS, _WRITES_TOLD = 2, 12, 6
_QUOTE_CHARS, _VALUE_CHARS, _SHORTEST_DETAIL, _SHORTEST_REQUEST = 240, 120, 3, 4
_PROMISED, _KEEPS = 0.6, 0.25
_VERDICTS = {
    "succeeded": "succeeded",
    "failed": "failed",
    "pending": "has no result",
    "unknown": "is not confirmed",
    "cancelled": "was cancelled",
}


def with_account(
    report: CallReport, call: CallState, broken: Mapping[str, list[str]]
) -> CallReport:
    """`broken`: the records of `rule_broken`, by topic."""
    uses = call.ledger.uses[-_RECENT_TOOLS:]
    report.metadata = call.metadata
    report.requests = _requests(call)
    report.details = _details(call, uses)
    report.writes = [_write(use) for use in uses if use.writes]
    report.rules = list(_rules(call, broken))
    report.open_promises = list(dict.fromkeys(_open_promises(call, uses)))
    report.summary = summary(report)
    return report


def changes_account(turn: Turn, call: CallState) -> bool:
    if turn.speaker == "agent":
        return any(map(_is_promise, turn.sentences))
    return turn.label("request") >= SURE or len(call.turns.all) <= _OPENING_TURNS


def summary(report: CallReport) -> str:
    """For whoever takes the call over, or reads of it later. Speech is only ever quoted."""
    writes = [
        f"{write.name}{_listed(write.arguments, ' ({})')} {_VERDICTS[write.verdict]}"
        for write in report.writes[-_WRITES_TOLD:]
    ]
    unresolved = dict.fromkeys(each.finding for each in report.unresolved)
    parts = {
        "The caller said": " Later: ".join(map(_quoted, report.requests)),
        "Details": _listed(report.details, "{}."),
        "Actions": _joined(writes, "; "),
        "Promised, with no tool result to show for it": " ".join(
            map(_quoted, report.open_promises)
        ),
        "Rules broken": _joined([rule.name for rule in report.rules if rule.verdict == "broken"]),
        "Unresolved": _joined([name.replace("_", " ") for name in unresolved]),
        "Also found": _joined(
            [name.replace("_", " ") for name in report.findings if name not in unresolved]
        ),
    }
    told = " ".join(f"{title}: {text}" for title, text in parts.items() if text)
    return told or "The caller has said nothing."


def _requests(call: CallState) -> list[str]:
    """What the caller first wanted, and the latest that they have asked for since."""
    opening = [t for t in call.turns.all[:_OPENING_TURNS] if t.speaker == "caller" and t.final]
    first = max(opening, key=_how_like_a_request, default=None)
    later = (
        turn
        for turn in call.turns.recent("caller", _RECENT_TURNS)
        if turn.label("request") >= SURE > turn.label("yes") and turn is not first
    )
    turns = [first, *reversed(list(islice(later, _LATER_REQUESTS)))]
    return list(dict.fromkeys(shortened(turn.text, _QUOTE_CHARS) for turn in turns if turn))


def _how_like_a_request(turn: Turn) -> tuple[bool, bool, int]:
    is_request = turn.label("request") >= SURE > turn.label("yes")
    return is_request, len(turn.text.split()) >= _SHORTEST_REQUEST, -turn.seq


def _details(call: CallState, uses: list[ToolUse]) -> dict[str, str]:
    """Tool arguments that the caller is heard to give, and the details in the belief."""
    turns = call.turns.all[:_OPENING_TURNS] + call.turns.all[-_RECENT_TURNS:]
    said = " ".join(turn.text[:1000] for turn in turns if turn.speaker == "caller").casefold()
    details = {
        name: value
        for use in uses[-_MOST_FIELDS:]
        for name, value in _fields(use.arguments).items()
        if isinstance(value, str) and len(value) >= _SHORTEST_DETAIL and value.casefold() in said
    }
    held = (each for each in call.belief.details if each.name != "request")
    details = {it.name: it.value for it in held if it.value not in details.values()} | details
    return dict(list(details.items())[-2 * _MOST_FIELDS :])


def _write(use: ToolUse) -> Write:
    return Write(
        name=use.name,
        tool_call_id=use.tool_call_id,
        ts=use.called_at,
        arguments=_fields(use.arguments),
        verdict=use.state,
        cause=use.cause,
    )


def _rules(call: CallState, broken: Mapping[str, list[str]]) -> Iterator[RuleVerdict]:
    setup = call.setup
    if not setup.contract.reflex("rule_broken").enabled:
        return
    unjudged = {number for _, policies in call.rules.unjudged.values() for number, _ in policies}
    for number, rule in enumerate(setup.rules):
        records = broken.get(f"rule_broken:{number}") or broken.get(f"rule_broken:{rule.name}", [])
        is_checked = number not in unjudged and can_check(rule, call.sees_tools)
        yield RuleVerdict(
            name=rule.title(number),
            verdict="broken" if records else "kept" if is_checked else "unchecked",
            record_ids=list(records),
        )


def _open_promises(call: CallState, uses: list[ToolUse]) -> Iterator[str]:
    """Where tools are unseen, only what is owed after the call can be known to be open."""
    done = [use for use in uses if use.is_done and use.kind.role != "read"]
    for turn in reversed(list(call.turns.recent("agent", _RECENT_TURNS))):
        for said in filter(_is_promise, turn.sentences):
            is_for_later = said.act("followup") >= _PROMISED
            can_tell = is_for_later or (call.sees_tools and call.sees_every_tool)
            if can_tell and not any(_keeps(use, said, turn, is_for_later) for use in done):
                yield shortened(said.text, _QUOTE_CHARS)


def _is_promise(said: Sentence) -> bool:
    return max(said.act("promise"), said.act("followup")) >= max(_PROMISED, said.act("lookup"))


def _keeps(use: ToolUse, said: Sentence, turn: Turn, is_for_later: bool) -> bool:
    if max(use.backs.get(said.key, 0.0), said.tools.get(use.tool_call_id, 0.0)) >= _KEEPS:
        return True
    return not is_for_later and use.seq > turn.seq and said.action in (use.kind.action, "any")


def _fields(given: Any) -> dict[str, Any]:
    """The first few plain values, cut short. The log has the rest."""
    items = islice(given.items(), _MOST_FIELDS) if isinstance(given, Mapping) else ()
    return {
        shortened(name, _VALUE_CHARS): shortened(value, _VALUE_CHARS)
        if isinstance(value, str)
        else value
        for name, value in items
        if isinstance(value, str | int | float)
    }


def _quoted(text: str) -> str:
    return "“" + text.replace("“", '"').replace("”", '"') + "”"


def _listed(fields: Mapping[str, Any], form: str) -> str:
    pairs = ", ".join(f"{name.replace('_', ' ')}: {value}" for name, value in fields.items())
    return form.format(pairs) if pairs else ""


def _joined(items: list[str], between: str = ", ") -> str:
    return between.join(items) + "." if items else ""
