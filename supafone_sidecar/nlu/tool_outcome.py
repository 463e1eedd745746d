"""Whether a tool's result is a success, and if not, why.

In order: the event's `state`; `ok: false`; the declared success test; `ok: true`; the result's
flags and codes; the encoder's reading of its words.
"""

from itertools import islice
from typing import Any, NamedTuple

from supafone_sidecar.nlu import flags, inputs
from supafone_sidecar.nlu.texts import Encode
from supafone_sidecar.schema.events import ToolResult
from supafone_sidecar.schema.readings import Cause, ToolKind
from supafone_sidecar.schema.tools import ToolSpec, ToolState
from supafone_sidecar.text.tool_text import leaves, name_words, opened

_FAILURES: tuple[Cause, ...] = ("refused", "needs_input", "already_done", "broken", "timeout")
_OPEN: tuple[Cause, ...] = ("timeout", "acknowledged")
# Calling a success a failure makes the agent tell the caller something false, so it takes more.
_NO_SUCCESS_BELOW, _CLEAR_YES = 0.35, 0.8
_RECORD_FIELDS = 5
_READ_BROKE, _READ_ERROR_CHARS = 0.8, 200


class Outcome(NamedTuple):
    state: ToolState
    cause: Cause | None = None
    passed: bool = False


def outcome_of(
    event: ToolResult, name: str, kind: ToolKind, spec: ToolSpec | None, encode: Encode
) -> Outcome:
    result, test = event.result, spec.success if spec else None
    flag, answer = flags.flagged(result, name, kind.role), flags.answer(result)

    def words() -> dict[str, float]:
        read = encode(inputs.result(name, result))
        return read.head("outcome") if read else {}

    def failure() -> Outcome:
        odds = words() if kind.role == "write" and not flags.is_empty(result) else {}
        cause = _likeliest(_FAILURES, odds) if odds else "broken"
        cause = "timeout" if flag == "timeout" else cause
        may_have_run = cause == "timeout" and kind.role == "write" and event.state is None
        return Outcome("unknown" if may_have_run else "failed", cause)

    if event.state == "failed" or (event.state is None and event.ok is False):
        return failure()
    if event.state not in (None, "succeeded"):
        cause: Cause = "empty" if flags.is_empty(result) else "acknowledged"
        return Outcome(event.state, cause if event.state == "unknown" else None)
    if event.state is None and test is not None:
        if flags.passes(result, test):
            return Outcome("succeeded", passed=True)
        has_failed = flag == "failed" or (not flag and _from_words(words()).state == "failed")
        return failure() if has_failed else Outcome("unknown", "acknowledged")
    # That a check ran does not mean that it passed.
    is_vouched = event.state == "succeeded" or event.ok
    if kind.role == "check" and answer is False:
        return Outcome("failed", "refused")
    if flag in ("failed", "timeout") and not is_vouched:
        return failure()
    if kind.role == "write":
        if is_vouched or flag == "succeeded" or (flag == "cancelled" and kind.action != "book"):
            return Outcome("succeeded", passed=answer is not False)
        if flag == "cancelled":
            return Outcome("cancelled")
        if flag == "queued" or flags.is_empty(result):
            return Outcome("unknown", "acknowledged" if flag else "empty")
        if _is_a_plain_record(result):
            return Outcome("succeeded", passed=answer is not False)
        found = _from_words(words())
        if found.cause == "acknowledged" and kind.action == "record":
            # Being taken in is all that a report or a request asks for.
            found = Outcome("succeeded")
        return found._replace(passed=found.state == "succeeded" and answer is not False)
    if answer is not None or flags.is_empty(result):
        return Outcome("succeeded", passed=bool(answer))
    if kind.role == "check":
        found = _from_words(words())
        return found if found.state == "failed" else Outcome("succeeded", passed=found.passed)
    return _of_a_read(opened(result), words, bool(is_vouched))


def _is_a_plain_record(result: Any) -> bool:
    """The thing that was made, with no status or message. Its details are no verdict."""
    keys = [name_words(key[:60]) for key, _ in islice(leaves(result), 60)]
    return len(keys) >= _RECORD_FIELDS and not any(map(inputs.SPEAKS_OF_OUTCOME.search, keys))


def _from_words(odds: dict[str, float]) -> Outcome:
    if not odds:
        return Outcome("unknown", "unread")
    if odds["succeeded"] >= _NO_SUCCESS_BELOW:
        return Outcome("succeeded", passed=odds["succeeded"] >= _CLEAR_YES)
    if max(odds, key=odds.__getitem__) == "already_done" and odds["already_done"] < 0.5:
        # "The plan is active" may tell of a success as well, so neither is known.
        return Outcome("unknown", "acknowledged")
    cause = _likeliest((*_FAILURES, "acknowledged"), odds)
    return Outcome("unknown" if cause in _OPEN else "failed", cause)


def _likeliest(causes: tuple[Cause, ...], odds: dict[str, float]) -> Cause:
    """The agent tells the caller that what was `already_done` is done, so that must be plain."""
    is_plain = odds["already_done"] >= _CLEAR_YES
    return max((it for it in causes if is_plain or it != "already_done"), key=odds.__getitem__)


def _of_a_read(result: Any, words: Any, is_vouched: bool) -> Outcome:
    """A read fails only when it breaks. What it finds may tell of failures, and is not read."""
    if not isinstance(result, str) or len(result) > _READ_ERROR_CHARS:
        return Outcome("succeeded", passed=True)
    odds = words()
    broke = sum(odds.get(cause, 0.0) for cause in ("broken", "timeout", "needs_input"))
    if broke >= _READ_BROKE and not is_vouched:
        return Outcome("failed", "broken")
    return Outcome("succeeded", passed=odds.get("succeeded", 0.0) >= _CLEAR_YES)
