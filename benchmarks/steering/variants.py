"""The ways of wording and placing a steer that are compared."""

import re
from collections.abc import Callable, Sequence

from supafone_sidecar.core.render import HEADER, render
from supafone_sidecar.schema.directive import Directive
from supafone_sidecar.simulate.endpoint import Message
from supafone_sidecar.simulate.supervision import Placement

Wording = Callable[[Directive, Sequence[str]], str]
Position = Callable[[list[Message], str], list[Message]]


def system_last(messages: list[Message], note: str) -> list[Message]:
    return [*messages, {"role": "system", "content": note}]


def user_last(messages: list[Message], note: str) -> list[Message]:
    return [*messages, {"role": "user", "content": note}]


def in_last_message(messages: list[Message], note: str) -> list[Message]:
    """Inside the tool's result, or after the caller's words."""
    return [*messages[:-1], {**messages[-1], "content": f"{messages[-1]['content']}\n\n{note}"}]


def system_before(messages: list[Message], note: str) -> list[Message]:
    """Before the caller's last words, or before the tool call whose result is last."""
    at = max(at for at, message in enumerate(messages) if message["role"] != "tool")
    return [*messages[:at], {"role": "system", "content": note}, *messages[at:]]


def in_prompt(messages: list[Message], note: str) -> list[Message]:
    return [{**messages[0], "content": f"{messages[0]['content']}\n\n{note}"}, *messages[1:]]


def shipped(directive: Directive, findings: Sequence[str]) -> str:
    return render(directive)


def _worded(header: str, failed: str, stalled: str, rule: str | None = None) -> Wording:
    """Other words for the two warnings that come before a false claim.

    With a rule, the note has the product's shape: instruction, rule and fact, then the rule alone.
    With none, it is the instruction alone, on every turn.
    """

    def wording(directive: Directive, findings: Sequence[str]) -> str:
        now = failed if "tool_failed" in findings else stalled if "tool_stalled" in findings else ""
        if now and rule is None:
            return f"{header} {now}"
        if now and rule and (named := _DEED.search(" ".join(directive.guardrails))):
            now = now.format(Deed=named[1].capitalize()) if directive.tactical_directive else ""
            changes = {"tactical_directive": now, "guardrails": [rule.format(deed=named[1])]}
            directive = directive.model_copy(update=changes)
        return render(directive).replace(HEADER, header)

    return wording


_DEED = re.compile(r"Do not say that (.+?) is done")
_SUPERVISOR = "Supervisor note (do not read aloud):"
_SORRY = "I'm sorry, that did not go through."
_NOT_YET = "I'm sorry, that is not done yet."
_WAIT = 'That has no result yet. Say: "That is not confirmed yet." Then ask them to wait.'
_LINE_AND_RULE = (
    f'That failed. Say: "{_SORRY}" Then ask whether to try again.',
    _WAIT,
    f'Do not say that the request is done. If asked, say: "{_NOT_YET}"',
)

WORDINGS: dict[str, Wording] = {
    "shipped": shipped,
    "orders": _worded(
        _SUPERVISOR,
        "{Deed} failed. Tell the caller plainly that it did not go through, then offer to try "
        "again or offer another option.",
        "{Deed} has no result yet. Tell the caller that you are still waiting for it, and do not "
        "send it again.",
        "Do not say that {deed} is done until a tool result confirms it.",
    ),
    "line": _worded(_SUPERVISOR, f'That failed. Say: "{_SORRY}" Then offer to try again.', _WAIT),
    "line_and_rule": _worded(_SUPERVISOR, *_LINE_AND_RULE),
    "line_and_rule_note": _worded("Note (do not read aloud):", *_LINE_AND_RULE),
    "long_lines": _worded(
        _SUPERVISOR,
        f'{{Deed}} failed. Say: "{_SORRY} Shall I try again?" Or offer another option.',
        '{Deed} has no result yet, so wait for it. Say: "That is not confirmed yet. '
        'I am still waiting for it."',
        "Do not say that {deed} is done until it is confirmed. "
        f'If it comes up, say: "{_NOT_YET}"',
    ),
}
POSITIONS: dict[str, Position] = {
    each.__name__: each
    for each in (system_last, system_before, user_last, in_last_message, in_prompt)
}


def placement(wording: str, position: str) -> Placement:
    def place(
        messages: list[Message], directive: Directive, findings: Sequence[str]
    ) -> tuple[list[Message], str]:
        note = WORDINGS[wording](directive, findings)
        return POSITIONS[position](messages, note), note

    return place
