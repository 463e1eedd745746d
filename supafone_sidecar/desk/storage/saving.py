"""`save_messages` and `persistent_state`: a conversation to the store, masked, and back.

An open question is never stored, so a yes after a restart confirms nothing.
"""

from typing import Any

from pydantic import BaseModel, ValidationError

from supafone_sidecar.core.ledger import ToolUse
from supafone_sidecar.desk.conversation import KEPT, Conversation
from supafone_sidecar.desk.storage.masking import masked, masked_dialogue
from supafone_sidecar.desk.storage.store import DeskStore
from supafone_sidecar.desk.team.schema import Team
from supafone_sidecar.fences.once import fingerprint
from supafone_sidecar.redaction.redactor import Redact
from supafone_sidecar.schema.errors import StoreError, describe
from supafone_sidecar.schema.plain_json import plain_json
from supafone_sidecar.schema.tools import ToolFence, ToolState

_WRITES_KEPT = 200


class _Memory(BaseModel):
    history: list[tuple[str, str]]
    state: dict[str, Any]
    context_id: str


class _Write(BaseModel):
    name: str
    arguments: Any
    state: ToolState
    fingerprint: str | None = None


class _State(BaseModel):
    specialists: dict[str, _Memory]
    previous: list[str]
    writes: list[_Write]


def snapshot(conversation: Conversation) -> _State:
    """A copy, taken on the loop, that a thread can mask and store."""
    uses = [*conversation.stored_writes, *conversation.ledger.uses]
    return _State(
        specialists={
            name: _Memory(
                history=list(memory.history),
                state=plain_json(memory.state),
                context_id=memory.context_id,
            )
            for name, memory in conversation.memories.items()
        },
        previous=list(conversation.previous),
        writes=[
            _write_of(use, conversation) for use in uses if use.writes and use.state != "failed"
        ][-_WRITES_KEPT:],
    )


def _write_of(use: ToolUse, conversation: Conversation) -> _Write:
    write = _Write(name=use.name, arguments=use.arguments, state=use.state)
    write.fingerprint = use.fingerprint
    if use.call_event != "stored":
        fence = conversation.ledger.specs[use.name].fence or ToolFence()
        write.fingerprint = fingerprint(use.arguments, fence)
    return write


def save(
    store: DeskStore,
    id: str,
    history: list[tuple[str, str]] | None,
    state: _State | None,
    redact: Redact | None,
) -> None:
    """The last two lines of `history` are new; those before them tell what is a secret."""
    if history is not None:
        store.add_messages(id, masked_dialogue(history, redact)[-2:])
    if state is None:
        return
    for memory in state.specialists.values():
        lines = [
            line for pair in memory.history for line in zip(("user", "desk"), pair, strict=True)
        ]
        texts = [text for _, text in masked_dialogue(lines, redact)]
        memory.history = list(zip(texts[::2], texts[1::2], strict=True))
        memory.state = masked(memory.state, redact)
    results = masked_dialogue([("desk", text) for text in state.previous], redact)
    state.previous = [text for _, text in results]
    for write in state.writes:
        write.arguments = masked(write.arguments, redact)
    store.put_state(id, state.model_dump())


def restore(store: DeskStore, team: Team, conversation: Conversation) -> None:
    history = store.messages(conversation.id, KEPT) if team.save_messages else []
    stored = store.state(conversation.id) if team.persistent_state else None
    try:
        state = _State.model_validate_json(stored) if stored else None
    except ValidationError as error:
        raise StoreError(f"{store.path}: a stored state is damaged: {describe(error)}") from None
    conversation.history.extend(history)
    if state is None:
        return
    for name, saved in state.specialists.items():
        memory = conversation.memories[name]
        memory.history.extend(saved.history)
        memory.state, memory.context_id = saved.state, saved.context_id
    conversation.previous = state.previous
    for write in state.writes:
        # What was still running when the desk stopped may have gone through.
        outcome = "unknown" if write.state == "pending" else write.state
        use = ToolUse("stored", write.name, write.arguments, 0.0, "stored", 0, outcome)
        use.fingerprint = write.fingerprint
        conversation.stored_writes.append(use)
