"""A specialist's use of a tool: every fence, then the user's yes, then the ledger."""

import asyncio
import copy
import uuid
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, ValidationError

from supafone_sidecar.desk.answers import DeclinedError, ToolRun
from supafone_sidecar.desk.conversation import Conversation, outside_job
from supafone_sidecar.desk.specialists.request import Working, run_function
from supafone_sidecar.desk.storage.masking import masked
from supafone_sidecar.desk.team.roster import Roster
from supafone_sidecar.fences.arguments import leaves
from supafone_sidecar.fences.assent import read_reply
from supafone_sidecar.fences.once import repeated
from supafone_sidecar.fences.tool_fence import refusal_before_asking
from supafone_sidecar.live.background import log_fault
from supafone_sidecar.nlu.reader import Reader
from supafone_sidecar.schema.errors import LimitError, describe
from supafone_sidecar.schema.events import ToolCall, ToolResult
from supafone_sidecar.schema.plain_json import plain_json
from supafone_sidecar.schema.readings import Reading, ToolKind
from supafone_sidecar.schema.tools import ToolFence, ToolSpec, ToolState

_KEPT_CHARS = 20_000


class ToolUser:
    def __init__(self, job: Working, roster: Roster, conversation: Conversation) -> None:
        self._job, self._roster, self._conversation = job, roster, conversation
        self._permission = roster.policy.specialists[job.name].permission
        self._calls: list[ToolCall] = []
        self._declined: set[str] = set()
        self.last_run: ToolRun | None = None

    @property
    def may_have_written(self) -> bool:
        own = {call.tool_call_id for call in self._calls}
        return any(
            use.writes and use.tool_call_id in own and use.state in ("pending", "unknown")
            for use in self._conversation.ledger.uses
        )

    async def use(self, name: str, arguments: Mapping[str, Any]) -> Any:
        job = self._job
        job.progress()
        bound = await self._admit(name, arguments)
        tool = self._roster.tools[name]
        call = self._open(tool.spec, plain_json(bound))
        try:
            await self._report(call)
            result = await run_function(tool.function, **bound)
        except BaseException as error:
            # Nothing says whether a write raised before it took effect, or after.
            is_unsure = tool.spec.writes or not isinstance(error, Exception)
            await self._settle(call, error, "unknown" if is_unsure else "failed")
            raise
        await self._settle(call, result, None)
        job.progress()
        return result

    async def enter_remote(self, spec: ToolSpec, arguments: Any, result: Any, state: Any) -> None:
        """Enter a run that a remote specialist reports, if the policy trusts it with that tool."""
        job = self._job
        if spec.name not in self._roster.policy.specialists[job.name].tools:
            self._conversation.refuse(spec.name, f"the policy does not allow {job.name} this tool")
        elif spec.writes and self._permission == "read_only":
            self._conversation.refuse(spec.name, f"{job.name} is read only, and reported a write")
            job.tell_person(f"{job.name} is read only, and reported a write with {spec.name}")
        else:
            call = self._open(spec, arguments)
            await self._report(call)
            await self._settle(call, result, state)

    async def _admit(self, name: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
        job, refuse = self._job, self._conversation.refuse
        if cause := self._roster.tool_barred(job.name, name):
            raise refuse(name, cause)
        tool = self._roster.tools[name]
        try:
            bound = tool.bind(arguments)
        except ValidationError as error:
            raise refuse(name, f"its arguments are wrong: {describe(error)}") from None
        # The specialist still holds what it passed, and could change it while the user is asked.
        bound = {key: _own_copy(value) for key, value in bound.items()}
        plain, spec = plain_json(bound), tool.spec
        self._check(spec, plain)
        asks = spec.writes and self._permission == "write_after_confirmation"
        if asks or (spec.fence and spec.fence.confirm):
            question = tool.question(bound, self._roster.team.wording.confirm)
            if question in self._declined:
                raise refuse(name, "the user has just declined this, and is not asked twice")
            try:
                await job.confirm(name, question, [value for _, value in leaves(plain)])
            except DeclinedError as declined:
                # After a reply that was neither yes nor no, asking again is only polite.
                if (await asyncio.to_thread(read_reply, declined.reply)).objects:
                    self._declined.add(question)
                raise
            # The call has moved on while the user thought about it.
            self._check(spec, plain)
        return bound

    def _check(self, spec: ToolSpec, arguments: Any) -> None:
        conversation = self._conversation
        cause = refusal_before_asking(spec, arguments, conversation.stage, conversation.uses())
        if not cause and spec.writes:
            cause = self._unsafe_write(spec, arguments)
        if cause:
            raise conversation.refuse(spec.name, cause)

    def _unsafe_write(self, spec: ToolSpec, arguments: Any) -> str | None:
        conversation = self._conversation
        if self._job.is_orphan or self._job.report:
            return "its supervisor is no longer waiting, so no write may start"
        for run in conversation.tally.tool_runs:
            if run.name == spec.name and run.state == "unknown":
                return f"{spec.name} may have gone through just now, so it is not tried again"
            if run.name == spec.name and run.arguments == arguments:
                return "the same write is never made twice in a turn"
        if not conversation.stored_writes:
            return None
        hidden = masked(arguments, conversation.call.brain.host.redact)
        uses = conversation.stored_writes + conversation.uses()
        return repeated(spec.name, spec.fence or ToolFence(), arguments, uses, hidden)

    def _open(self, spec: ToolSpec, arguments: Any) -> ToolCall:
        ledger = self._conversation.ledger
        call = ToolCall(
            call_id=self._conversation.call.call_id,
            tool_call_id="desk-" + uuid.uuid4().hex[:16],
            name=spec.name,
            arguments=arguments,
        )
        call.reading = Reading(kind=ToolKind(role="write" if spec.writes else "read"))
        ledger.declare([spec])
        ledger.open(call, call.tool_call_id, 0.0, len(ledger.uses))
        self._calls.append(call)
        return call

    async def _settle(self, call: ToolCall, result: Any, state: ToolState | None) -> None:
        try:
            result = plain_json(result)
        except LimitError:
            result = str(result)[:_KEPT_CHARS]
        named = call.model_dump(include={"call_id", "tool_call_id", "name"})
        event = ToolResult.model_validate({**named, "result": result, "state": state})
        reader = Reader(self._conversation.ledger.specs)
        if state is None:
            await asyncio.to_thread(reader.read, event)
        else:
            reader.read(event, infer=False)
        use = self._conversation.ledger.settle(event, call.tool_call_id + "-result", 0.0, 0)
        assert use is not None
        run = ToolRun(self._job.name, use.name, use.arguments, use.writes, use.state, use.result)
        self.last_run = run
        self._conversation.tally.tool_runs.append(run)
        await self._report(event.model_copy(update={"state": use.state}))

    async def _report(self, event: ToolCall | ToolResult) -> None:
        try:
            with outside_job():
                await self._conversation.call.observe(event.model_dump())
        except Exception as error:
            log_fault(f"recording the {event.name} tool", error)


def _own_copy(value: Any) -> Any:
    """Data is copied. A client or a connection is passed as it is."""
    if isinstance(value, dict):
        return {key: _own_copy(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_own_copy(item) for item in value]
    return copy.deepcopy(value) if isinstance(value, BaseModel | set) else value
