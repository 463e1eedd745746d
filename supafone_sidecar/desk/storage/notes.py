"""A named desk's notes across calls. They are advice to the router, and no fence reads them."""

import asyncio

from supafone_sidecar.desk.answers import RefusedError
from supafone_sidecar.desk.conversation import Conversation
from supafone_sidecar.desk.storage.masking import masked_dialogue
from supafone_sidecar.desk.storage.store import DeskStore, Note
from supafone_sidecar.live.background import log_fault
from supafone_sidecar.redaction.redactor import Redact
from supafone_sidecar.schema.errors import StoreError
from supafone_sidecar.schema.plain_json import well_formed
from supafone_sidecar.text.cut import cut, one_line

_NOTE_CHARS = 500
_IN_PROMPT = 30


class Notes:
    def __init__(self, store: DeskStore | None, redact: Redact | None) -> None:
        """With no store, the desk was not asked to keep any."""
        self._store, self._redact = store, redact

    def all(self) -> list[Note]:
        return self._store.notes() if self._store else []

    def add(self, text: str, author: str = "owner") -> int:
        store, kept = self._kept(), self._masked(text)
        if not kept:
            raise RefusedError("note", "it is empty")
        same = [note for note in store.notes() if note.text == kept]
        if same and same[-1].deprecated and author != "owner":
            raise RefusedError("note", f"it repeats note {same[-1].id}, which is deprecated")
        return same[-1].id if same and not same[-1].deprecated else store.add_note(author, kept)

    def deprecate(self, id: int, why: str = "wrong", author: str = "owner") -> None:
        store = self._kept()
        note = next((note for note in store.notes() if note.id == id), None)
        if note is None:
            raise RefusedError("note", f"this desk has no note {id}")
        if note.author == "owner" and author != "owner":
            raise RefusedError("note", "a supervisor cannot edit what its owner wrote")
        store.deprecate_note(id, self._masked(why) or "wrong")

    async def current(self) -> list[Note]:
        """The owner's notes that stand, and as many of the supervisor's latest as fit."""
        try:
            notes = await asyncio.to_thread(self.all) if self._store else []
        except StoreError as error:
            log_fault("reading the desk's notes", error)
            return []
        standing = [note for note in notes if note.deprecated is None]
        return sorted(standing, key=lambda note: note.author == "owner")[-_IN_PROMPT:]

    async def take(self, text: str, wrong: int, conversation: Conversation) -> None:
        """What the supervisor asked to note, or to mark as wrong."""
        try:
            if text:
                await asyncio.to_thread(self.add, text, "supervisor")
            if wrong:
                why = "the supervisor found it wrong"
                await asyncio.to_thread(self.deprecate, wrong, why, "supervisor")
        except RefusedError as refusal:
            conversation.record(refusal)
        except StoreError as error:
            conversation.tell("error", text=str(error))

    def _kept(self) -> DeskStore:
        if self._store is None:
            raise RefusedError("note", "this desk keeps none; that needs keep_notes: true")
        return self._store

    def _masked(self, text: str) -> str:
        [(_, masked)] = masked_dialogue([("user", one_line(well_formed(text)))], self._redact)
        return cut(masked, _NOTE_CHARS)
