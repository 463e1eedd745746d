"""One specialist at work on one message, under the watchdog.

A job is a task of its own. It is suspended while its question is with the user, and it outlives a
supervisor that goes away, since cutting off a write helps nobody.
"""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

import orjson

from supafone_sidecar.desk.answers import DeclinedError, Notice, RefusedError, Report
from supafone_sidecar.desk.conversation import Conversation, current_job
from supafone_sidecar.desk.routing.plan import Handoff, Plan
from supafone_sidecar.desk.specialists.request import Question, Request
from supafone_sidecar.desk.specialists.tool_use import ToolUser
from supafone_sidecar.desk.team.roster import Roster
from supafone_sidecar.fences.assent import read_reply
from supafone_sidecar.fences.consent import is_yes
from supafone_sidecar.live.background import log_fault
from supafone_sidecar.schema.errors import SidecarError
from supafone_sidecar.schema.plain_json import plain_json, well_formed

Work = Callable[[Request, "Job"], Awaitable[Any]]


class Job:
    def __init__(
        self,
        roster: Roster,
        conversation: Conversation,
        plan: Plan,
        handoff: Handoff,
        tell_person: Callable[[Notice], None],
    ) -> None:
        self.roster, self.conversation, self.handoff = roster, conversation, handoff
        self.name, self.agent = handoff.route, roster.agents[handoff.route]
        self.memory = conversation.memories[self.name]
        self.permission = roster.policy.specialists[self.name].permission
        self.tools = ToolUser(self, roster, conversation)
        self.question: str | None = None
        self.details: Sequence[Any] = ()
        """The values that the question asks the user to agree to."""
        self.report: Report | None = None
        self.is_orphan = self.has_asked = False
        self.remote_runs: list[Any] = []
        self.probe: Callable[[], Awaitable[str]] | None = None
        """Asks a remote specialist how it is getting on."""
        self._plan, self._tell_person = plan, tell_person
        self._loop = asyncio.get_running_loop()
        self._settled, self._one_question = asyncio.Event(), asyncio.Lock()
        self._reply: asyncio.Future[str] | None = None
        self._at_work = contextlib.AsyncExitStack()
        self._heard = self._loop.time()
        self._has_begun = False

    def start(self, work: Work) -> None:
        self.task = asyncio.create_task(self._run(work))
        self.roster.running.add(self)
        self.task.add_done_callback(self._ended)

    async def settled(self) -> None:
        """Wait until it has reported, or has a question for the user."""
        await self._settled.wait()

    def resume(self, reply: str) -> None:
        assert self._reply is not None
        self.question = None
        self._settled.clear()
        self._reply.set_result(reply)

    def orphan(self) -> None:
        """Nobody waits for it any more. It may finish what it is doing, but not start a write."""
        if self.is_orphan:
            return
        self.is_orphan = True
        if self.question is not None or not self._has_begun:
            self.question = None
            self.task.cancel()
        elif (
            not self.report and self._loop.time() - self._heard >= self.roster.policy.silent_seconds
        ):
            self.tell_person(f"{self.name} is silent, and its supervisor has gone")

    async def use_tool(self, name: str, arguments: Mapping[str, Any]) -> Any:
        return await self.tools.use(name, arguments)

    async def ask(self, question: str, details: Sequence[Any] = ()) -> str:
        async with self._one_question:
            if self.is_orphan or self.report:
                raise self.conversation.refuse(self.name, "nobody is there to answer its question")
            if not question.strip():
                raise SidecarError("it asked an empty question")
            # Waiting for the user is neither work nor silence.
            await self._at_work.aclose()
            self.question, self.details = well_formed(question), details
            self._reply = self._loop.create_future()
            self._settled.set()
            reply = await self._reply
            await self._begin_work()
            return reply

    async def confirm(self, subject: str, question: str, details: Sequence[Any]) -> None:
        """Only the user's own plain yes lets this return."""
        reply = await self.ask(question, details)
        heard = await asyncio.to_thread(read_reply, reply)
        if not is_yes(heard, question, self.conversation.language):
            raise self.conversation.record(DeclinedError(subject, reply))

    def progress(self, text: str = "") -> None:
        self._heard = self._loop.time()
        if text:
            self._loop.call_soon_threadsafe(self.conversation.tell, "progress", self.name, text)

    def tell_person(self, text: str) -> None:
        self.conversation.tell("needs_person", self.name, text)
        self._tell_person(Notice(self.conversation.id, self.name, text))

    async def _run(self, work: Work) -> None:
        current_job.set(self)
        try:
            async with self._at_work:
                await self._begin_work()
                self._has_begun = True
                self._finish("answered", await self._converse(work))
        except RefusedError as refusal:
            self.conversation.record(refusal)
            status = "declined" if isinstance(refusal, DeclinedError) else "refused"
            self._finish(status, str(refusal))
        except SidecarError as error:
            self._finish("error", str(error))
        except Exception as error:
            log_fault(f"the specialist {self.name}", error)
            self._finish("error", f"it raised {type(error).__name__}")

    def _ended(self, _: object) -> None:
        self.roster.running.discard(self)
        self._finish("error", "it was stopped", tells=False)

    async def _converse(self, work: Work) -> str:
        text = self.handoff.message
        while isinstance(said := await work(self._request(text), self), Question):
            self.memory.history.append((text, said.text))
            text, self.has_asked = await self.ask(said.text), True
        if said is None or (isinstance(said, str) and not said.strip()):
            raise SidecarError("it gave no answer")
        said = plain_json(said)
        answer = said if isinstance(said, str) else orjson.dumps(said).decode()
        self.memory.history.append((text, answer))
        return answer

    def _request(self, text: str) -> Request:
        conversation = self.conversation
        return Request.of(
            text,
            self,
            conversation=conversation.id,
            user_text=self._plan.request,
            recent=conversation.recent(),
            history=list(self.memory.history),
            earlier=[each.text for each in self._plan.reports if each.status == "answered"],
            details=dict(conversation.details),
            guardrails=self.roster.guardrails_of(self.name),
            state=self.memory.state,
        )

    def _finish(self, status: Any, text: str, tells: bool = True) -> None:
        if self.report is not None:
            return
        # What a remote agent or a function does apart from its tools cannot be seen from here.
        is_opaque = self.agent.agent_type in ("a2a_agent", "python_agent") and not self.agent.tools
        may_write = is_opaque and self._has_begun and self.permission != "read_only"
        is_unsure = status != "answered" and (
            self.tools.may_have_written or (may_write and status == "error")
        )
        shown = self.agent.streaming_config.show_output_to_user
        self.report = Report(self.name, status, text, shown, is_unsure)
        self.question = None
        self._settled.set()
        if self.is_orphan and tells and status != "refused":
            self.tell_person(f"{self.name} ended ({status}) after its supervisor had gone")

    async def _begin_work(self) -> None:
        await self._at_work.enter_async_context(self.roster.slot(self.name))
        self._at_work.callback(asyncio.create_task(self._watch()).cancel)

    async def _watch(self) -> None:
        policy = self.roster.policy
        self._heard = self._loop.time()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(policy.timeout_seconds):
                while True:
                    heard = self._heard
                    await asyncio.sleep(heard + policy.silent_seconds - self._loop.time())
                    if self._heard == heard:
                        await self._check_on_it()
                        # One check for each silence.
                        while self._heard == heard:
                            await asyncio.sleep(policy.silent_seconds)
        self._finish("error", f"it gave no answer within {policy.timeout_seconds:g} s")
        self.task.cancel()

    async def _check_on_it(self) -> None:
        silence = f"{self.name} has been silent for {self.roster.policy.silent_seconds:g} s"
        status = await self.probe() if self.probe else "it is still running"
        self.conversation.tell("watchdog", self.name, f"{silence}; {status}")
        if self.is_orphan:
            self.tell_person(f"{silence}, and its supervisor has gone")
