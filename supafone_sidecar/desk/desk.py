"""A desk of specialists: alone, or behind a voice agent's `consult` tool."""

import asyncio
import inspect
import itertools
import logging
import os
import re
import time
from collections import OrderedDict
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Self

from supafone_sidecar.audit.location import Default, Where, default_path
from supafone_sidecar.desk.a2a.cards import close_remotes, read_cards
from supafone_sidecar.desk.answers import Answer, Notice, RefusedError
from supafone_sidecar.desk.conversation import ActivityCallback, Conversation, current_job
from supafone_sidecar.desk.routing import direct_replies
from supafone_sidecar.desk.routing.dispatch import Dispatch
from supafone_sidecar.desk.specialists.job import Job
from supafone_sidecar.desk.specialists.request import Specialist
from supafone_sidecar.desk.storage import saving
from supafone_sidecar.desk.storage.notes import Notes
from supafone_sidecar.desk.storage.store import DeskStore
from supafone_sidecar.desk.team import checks
from supafone_sidecar.desk.team.loading import PolicySource, TeamSource, load
from supafone_sidecar.desk.team.roster import Roster, Tools
from supafone_sidecar.desk.voice.consult import Consult, Wake, consult_tool
from supafone_sidecar.live.attached import AttachedCall
from supafone_sidecar.live.background import Background, log_fault
from supafone_sidecar.live.brain import Brain
from supafone_sidecar.live.supercharge import supercharge
from supafone_sidecar.redaction.redactor import Redact
from supafone_sidecar.schema.errors import ConfigError, EventError, LimitError, SidecarError
from supafone_sidecar.schema.findings import FINDINGS
from supafone_sidecar.schema.limits import MAX_LIVE_CALLS, MAX_TEXT_CHARS
from supafone_sidecar.schema.plain_json import well_formed
from supafone_sidecar.schema.record import Record
from supafone_sidecar.schema.settings import unknown

logger = logging.getLogger(__name__)

_ID = re.compile(r"[^\x00-\x1f\ud800-\udfff]{1,200}")
_IDLE_SECONDS = 1800.0
_CLOSING_SECONDS = 3.0


class Desk:
    def __init__(
        self,
        team: TeamSource,
        *,
        policy: PolicySource = None,
        tools: Tools | None = None,
        specialists: Mapping[str, Specialist] | None = None,
        llm: Any = None,
        audit: Where = Default.FILE,
        store: str | os.PathLike[str] | None = None,
        owner: str = "default",
        redact: Redact | None = None,
        on_person: Callable[[Notice], Any] | None = None,
    ) -> None:
        """`audit` takes the refusals and tool runs of conversations that are not on a call."""
        tools, specialists = tools or {}, specialists or {}
        for name, given in (*tools.items(), *specialists.items()):
            function = getattr(given, "function", given)
            if isinstance(getattr(function, "__self__", function), Desk):
                raise ConfigError(f"{name}: a supervisor cannot start a supervisor")
        loaded = load(team, policy)
        self.team, self.roster = loaded.team, Roster(loaded, tools, specialists, llm)
        self._warnings = list(checks.warnings(self.team, loaded.policy, tools, specialists))
        path = Path(store).expanduser() if store else default_path().with_name("desks.db")
        self._store = DeskStore(path, owner, self.team.name)
        self._saves = self.team.save_messages or self.team.persistent_state
        if self._saves or self.team.keep_notes:
            self._store.check()
        self.notes = Notes(self._store if self.team.keep_notes else None, redact)
        self._audit, self._redact, self._on_person = audit, redact, on_person
        self._brain: Brain | None = None
        self._conversations: OrderedDict[str, Conversation] = OrderedDict()
        self._background, self._reading = Background(), asyncio.Lock()
        self._is_started = self._is_closed = False

    @classmethod
    def of(cls, specialists: Mapping[str, Specialist], **options: Any) -> Self:
        """A desk of plain functions, each described by its docstring."""
        agents = [
            {"name": name, "agent_type": "python_agent", "description": inspect.getdoc(it) or ""}
            for name, it in specialists.items()
        ]
        lead = {"name": "desk", "agent_type": "supervisor", "supervised_agents": [*specialists]}
        team = {"architecture": "supervisor", "entry_point": "desk", "agents": [lead, *agents]}
        return cls(team, specialists=specialists, **options)

    @property
    def warnings(self) -> list[str]:
        """What will not work as the team file suggests, unreachable agents included."""
        roster = self.roster
        undeclared = [name for name, tool in roster.tools.items() if not tool.is_declared]
        return [
            *filter(None, [roster.policy_problem]),
            *self._warnings,
            *(
                f"{name} does not say whether it writes, so it counts as a write"
                for name in undeclared
            ),
            *(f"{name} is unreachable: {cause}" for name, cause in roster.unreachable.items()),
        ]

    async def start(self) -> None:
        """Read the remote agents' cards, unless that is done. `ask` does it too."""
        async with self._reading:
            if not self._is_started:
                await read_cards(self.roster)
                self._is_started = True
                for warning in self.warnings:
                    logger.warning("desk: %s", warning)

    async def reload(self) -> dict[str, str]:
        """Read the cards again. Returns the cause for each agent that is unreachable."""
        async with self._reading:
            await read_cards(self.roster)
            self._is_started = True
        return dict(self.roster.unreachable)

    async def ask(
        self,
        text: str,
        conversation: str = "default",
        *,
        stage: str | None = None,
        on_activity: ActivityCallback | None = None,
    ) -> Answer:
        """One turn. `text` must be the user's own words, since a yes in it confirms a write."""
        self.refuse_if_nested()
        held = self._conversation(conversation)
        was_sent_early = held.lock.locked()
        async with held.lock:
            if was_sent_early and (job := held.asking) and (question := job.question):
                early = held.refuse(job.name, "the text was sent before its question was asked")
                return Answer("question", question, question, refusals=[early])
            held.on_activity, held.own_stage = on_activity, stage or held.own_stage
            try:
                answer = await self.take_turn(held, text)
                answer.shortcuts = await self.shortcuts_for(held, answer)
            finally:
                held.on_activity = None
        return answer

    def join(
        self,
        call: AttachedCall,
        *,
        answer_seconds: float = 2.0,
        hold_seconds: float = 8.0,
        wake: Wake | None = None,
    ) -> Consult:
        """The `consult` tool for one call, to be given to its voice agent."""
        if not isinstance(call, AttachedCall):
            raise ConfigError("join: give the call that brain.attach() returned, or brain.call")
        if not (answer_seconds >= 0 and hold_seconds > 0):
            raise ConfigError("join: answer_seconds and hold_seconds should be above 0")
        return consult_tool(self, call, answer_seconds, hold_seconds, wake)

    def set_guardrails(self, rules: Iterable[str] | None, specialist: str | None = None) -> None:
        """The supervisor's reach all who inherit. A specialist's own detach it; `None` rejoins."""
        self._refuse_from_specialist("guardrails", "only the desk's owner can change them")
        if specialist is not None and specialist not in self.roster.agents:
            raise ConfigError(unknown("specialist", specialist, self.roster.agents))
        listed = None if rules is None else (rules,) if isinstance(rules, str) else tuple(rules)
        self.roster.guardrails[specialist or self.team.entry_point] = listed

    def guardrails(self, specialist: str | None = None) -> tuple[str, ...]:
        return self.roster.guardrails_of(specialist or self.team.entry_point)

    def messages(self, conversation: str = "default") -> list[tuple[str, str]]:
        """What `save_messages` has kept, as (role, text)."""
        return self._store.messages(conversation) if self.team.save_messages else []

    async def records(self, conversation: str = "default") -> list[Record]:
        """The audit records of a conversation that is not on a call."""
        return await self._brain.records(f"desk-{conversation}") if self._brain else []

    def withdraw_question(self, conversation: str = "default") -> None:
        """Drop an open question and the work behind it, so that the next text is a new request."""
        if held := self._conversations.get(conversation):
            held.abandon()

    async def end(self, conversation: str = "default", *, forget: bool = False) -> None:
        """Free a conversation. With `forget`, also delete its saved messages and state."""
        if held := self._conversations.pop(conversation, None):
            held.abandon()
            await held.call.aclose()
        if forget and self._saves:
            await asyncio.to_thread(self._store.forget, conversation)

    async def aclose(self) -> None:
        self._is_closed = True
        jobs = list(self.roster.running)
        for job in jobs:
            job.orphan()
        if jobs:
            await asyncio.wait([job.task for job in jobs], timeout=_CLOSING_SECONDS)
        for job in list(self.roster.running):
            job.tell_person(f"{job.name} was cut off when the desk closed, and may have written")
            job.task.cancel()
            await asyncio.wait([job.task], timeout=0.1)
        for conversation in list(self._conversations):
            await self.end(conversation)
        if self._background.tasks:
            await asyncio.wait(self._background.tasks, timeout=_CLOSING_SECONDS)
        await self._background.aclose()
        await close_remotes(self.roster)
        await self.roster.models.aclose()
        if self._brain:
            await self._brain.aclose()

    async def __aenter__(self) -> Self:
        await self.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    def refuse_if_nested(self) -> None:
        self._refuse_from_specialist("desk", "a supervisor cannot start a supervisor")

    def refuse(self, conversation: str, subject: str, cause: str) -> RefusedError:
        """Put a refusal that was made in front of the desk on its audit record."""
        return self._conversation(conversation).refuse(subject, cause)

    async def take_turn(self, held: Conversation, text: str) -> Answer:
        """For whoever holds the conversation's lock."""
        if self._is_closed:
            raise SidecarError("the desk is closed")
        if not isinstance(text, str) or not text.strip():
            raise EventError("a request should be text, and not empty")
        if len(text) > MAX_TEXT_CHARS:
            raise LimitError(f"a request may be at most {MAX_TEXT_CHARS:,} characters")
        text = well_formed(text)
        await self.start()
        if self._saves and not held.is_restored:
            await asyncio.to_thread(saving.restore, self._store, self.team, held)
            held.is_restored = True
        answer = await Dispatch(self.roster, held, self.notes, self._tell_person).take(text)
        held.history.extend([("user", text), ("desk", answer.text)])
        if self._saves:
            await self._save(held)
        return answer

    async def shortcuts_for(self, held: Conversation, answer: Answer) -> list[dict[str, str]]:
        results = [each.text for each in answer.reports if each.status == "answered" and each.shown]
        return await direct_replies.shortcuts(results, self.roster, held)

    async def _save(self, held: Conversation) -> None:
        try:
            history = list(held.history) if self.team.save_messages else None
            state = saving.snapshot(held) if self.team.persistent_state else None
            redact = self._redact or held.call.brain.host.redact
            await asyncio.to_thread(saving.save, self._store, held.id, history, state, redact)
        except SidecarError as error:
            # The work is done, so its answer matters more than its copy.
            logger.error("desk: the conversation was not saved: %s", error)
            held.tell("error", text=f"the conversation was not saved: {error}")

    def _refuse_from_specialist(self, subject: str, cause: str) -> None:
        if isinstance(job := current_job.get(), Job):
            raise job.conversation.refuse(subject, cause)

    def _conversation(self, id: str) -> Conversation:
        if not isinstance(id, str) or not _ID.fullmatch(id):
            raise EventError(
                "a conversation's id is 1 to 200 characters, with no control character"
            )
        if self._is_closed:
            raise SidecarError("the desk is closed")
        now = time.monotonic()
        for oldest in list(itertools.islice(self._conversations.values(), 8)):
            is_full = len(self._conversations) >= MAX_LIVE_CALLS // 2 and oldest.id != id
            if (is_full or now - oldest.last_used > _IDLE_SECONDS) and not oldest.lock.locked():
                self._conversations.pop(oldest.id).abandon()
        held = self._conversations.get(id)
        if held is None:
            held = Conversation(id, self._auditor().attach(call_id=f"desk-{id}"), is_call=False)
        held.last_used, self._conversations[id] = now, held
        self._conversations.move_to_end(id)
        return held

    def _auditor(self) -> Brain:
        """A brain that only keeps the record: there is no voice agent to judge or steer."""
        if self._brain is None:
            self._brain = supercharge(
                audit=self._audit,
                redact=self._redact,
                llm=False,
                mode="shadow",
                directive_contract={"reflexes": dict.fromkeys(FINDINGS, False)},
                tools=[tool.spec for tool in self.roster.tools.values()],
            )
        return self._brain

    def _tell_person(self, notice: Notice) -> None:
        async def call_back() -> None:
            current_job.set(None)
            try:
                told = self._on_person(notice) if self._on_person else None
                if inspect.isawaitable(told):
                    await told
            except Exception as error:
                log_fault("on_person", error)

        logger.warning("desk: conversation %r: %s", notice.conversation, notice.text)
        self._background.spawn(call_back)
