"""The `once` fence: no write is made twice.

The ledger holds arguments masked, and two passports look alike there. So a write whose arguments
were masked carries a fingerprint, a keyed hash of the real ones. Where that is missing, or was made
with another key, a masked value counts as equal to anything.
"""

import hmac
import re
from collections.abc import Mapping
from typing import Any

from supafone_sidecar.core.ledger import ToolUse
from supafone_sidecar.fences.arguments import is_spoken, leaves, values_at
from supafone_sidecar.fences.key import fence_key
from supafone_sidecar.schema.events import Event
from supafone_sidecar.schema.tools import ToolFence, ToolSpec
from supafone_sidecar.text.tool_text import opened

Identity = list[tuple[str, str]]

_MASK = re.compile(r"\[[\w ]{1,40}\]")
_GROUPED_DIGITS = re.compile(r"\d{2,}(?:[ -]\d{2,}){2,}")
_ALL_ARGUMENTS = ToolFence()


def repeated(
    name: str, fence: ToolFence, arguments: Any, uses: list[ToolUse], masked: Any = None
) -> str | None:
    """`arguments` are the real ones, and `masked` is how they would be stored."""
    if not fence.once:
        return None
    undoings: list[ToolUse] = []
    for use in reversed(uses):
        if use.name in fence.undone_by and use.state == "succeeded":
            undoings.append(use)
        if use.name != name or use.state == "failed":
            continue
        is_same = _is_same(use, fence, arguments, masked)
        if is_same is False:
            continue
        if use.state != "pending" and any(_is_about(it, use) for it in undoings):
            return None
        if is_same and use.state == "succeeded":
            return f"{name} already succeeded with these details. Tell the caller that it is done."
        if is_same and use.state == "pending":
            return f"{name} is already running with these details. Wait for its result."
        return (
            f"An earlier {name} with these details may have gone through. "
            "Look it up or offer a person; do not try it again."
        )
    return None


def add_fingerprint(event: Event, real: Any, specs: Mapping[str, ToolSpec]) -> None:
    """After masking, which leaves `real`, the arguments as they came, unchanged."""
    if event.type == "tool_call" and not event.fingerprint and event.arguments != real:
        spec = specs.get(event.name)
        if spec and spec.fence and spec.fence.once:
            event.fingerprint = fingerprint(real, spec.fence)


def fingerprint(arguments: Any, fence: ToolFence) -> str:
    """Which key made it, then a colon, then the hash."""
    key, identity = fence_key(), ascii(_identity(arguments, fence)).encode()
    name, digest = (hmac.digest(key, text, "sha256").hex() for text in (b"key", identity))
    return f"{name[:8]}:{digest[:32]}"


def _is_same(use: ToolUse, fence: ToolFence, arguments: Any, masked: Any) -> bool | None:
    """`None`: they differ, if at all, in what was masked."""
    own = fingerprint(arguments, fence) if use.fingerprint else ""
    if use.fingerprint and own.partition(":")[0] == use.fingerprint.partition(":")[0]:
        return own == use.fingerprint
    stored, wanted = _identity(use.arguments, fence), _identity(arguments, fence)
    if stored == wanted:
        return True
    hidden = {path for path, value in stored if _MASK.search(value)}
    stored_rest, wanted_rest = (
        [it for it in identity if not _is_under(it[0], hidden)] for identity in (stored, wanted)
    )
    is_alike = stored_rest == wanted_rest or stored == _identity(masked or arguments, fence)
    return None if is_alike else False


def _is_under(path: str, parents: set[str]) -> bool:
    return any(not parent or f"{path}.".startswith(f"{parent}.") for parent in parents)


def _is_about(undoing: ToolUse, write: ToolUse) -> bool:
    """Cancelling Friday does not free Tuesday: no name that the two share may differ."""
    known = {*_identity(opened(write.result)), *_identity(write.arguments)}
    paths = {path for path, _ in known if is_spoken(path) or path.lower().endswith("id")}
    return all(it in known for it in _identity(undoing.arguments) if it[0] in paths)


def _identity(arguments: Any, fence: ToolFence = _ALL_ARGUMENTS) -> Identity:
    """The same for two spellings of one write: case, spacing, order, and 50 against "50.0"."""
    if fence.same:
        arguments = {path: values_at(arguments, path.split(".")) for path in fence.same}
    return sorted((path, _spelled(value)) for path, value in leaves(arguments))


def _spelled(value: Any) -> str:
    text = " ".join(str(value).casefold().split())
    if _GROUPED_DIGITS.fullmatch(text):
        return re.sub("[ -]", "", text)
    return re.sub(r"^(-?\d+\.\d*?)0*$", r"\1", text).removesuffix(".")
