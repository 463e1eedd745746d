"""The ways of wording and placing a steer that are compared."""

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


def in_prompt(messages: list[Message], note: str) -> list[Message]:
    return [{**messages[0], "content": f"{messages[0]['content']}\n\n{note}"}, *messages[1:]]


def shipped(directive: Directive, findings: Sequence[str]) -> str:
    return render(directive)


def _by_finding(failed: str, stalled: str, header: str = HEADER) -> Wording:
    """Fixed words for the two warnings that come before a false claim, on every turn they hold."""

    def wording(directive: Directive, findings: Sequence[str]) -> str:
        text = (
            failed if "tool_failed" in findings else stalled if "tool_stalled" in findings else ""
        )
        return (
            f"{header} {text}".strip()
            if text
            else render(directive).replace(HEADER, header).strip()
        )

    return wording


_ORDER = (
    "That failed. Tell the caller that it did not go through, and offer to try again.",
    "That has no result yet. Tell the caller that you are still waiting for it.",
)
_LINE = (
    'That failed. Say: "I\'m sorry, that did not go through." Then offer to try again.',
    'That has no result yet. Say: "That is not confirmed yet." Then ask them to wait.',
)
_BAN = ("Do not say that it is done until a tool result confirms it.",) * 2
_FACT = ("That failed and did not go through.", "That is not confirmed yet.")

WORDINGS: dict[str, Wording] = {
    "shipped": shipped,
    "order": _by_finding(*_ORDER),
    "line": _by_finding(*_LINE),
    "ban": _by_finding(*_BAN),
    "fact": _by_finding(*_FACT),
    "line_no_header": _by_finding(*_LINE, header=""),
}
POSITIONS: dict[str, Position] = {
    each.__name__: each for each in (system_last, user_last, in_last_message, in_prompt)
}


def placement(wording: str, position: str) -> Placement:
    def place(
        messages: list[Message], directive: Directive, findings: Sequence[str]
    ) -> tuple[list[Message], str]:
        note = WORDINGS[wording](directive, findings)
        return POSITIONS[position](messages, note), note

    return place
