"""Play planned calls in every arm, a few at a time, and keep each one as it finishes."""

import asyncio
import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field

import orjson

from supafone_sidecar.live.brain import Brain
from supafone_sidecar.schema.errors import SidecarError
from supafone_sidecar.simulate.endpoint import Endpoint, EndpointError
from supafone_sidecar.simulate.journal import Journal
from supafone_sidecar.simulate.judge.model import judge_by_model
from supafone_sidecar.simulate.judge.rules import judge
from supafone_sidecar.simulate.plan import PlannedCall
from supafone_sidecar.simulate.play import Cast, Conversation
from supafone_sidecar.simulate.played import ARMS, Arm, Compared, Played
from supafone_sidecar.simulate.supervision import Supervision


@dataclass(slots=True)
class Simulation:
    brain: Brain
    cast: Cast
    judge: Endpoint | None = None
    kept: Journal = field(default_factory=Journal)
    """Finished calls. It must belong to this agent and these supervisor settings."""
    failure: SidecarError | None = None
    """Why the run stopped early."""
    _finished: dict[int, Compared] = field(default_factory=dict)

    @property
    def finished(self) -> list[Compared]:
        """The calls that are whole in every arm, in the plan's order."""
        return [self._finished[at] for at in sorted(self._finished)]

    async def run(
        self,
        calls: Sequence[PlannedCall],
        parallel: int = 4,
        on_call: Callable[[Compared], None] = lambda _: None,
    ) -> list[Compared]:
        """After a failure no call is begun, and those in flight are left to finish."""
        self.brain.host.keeps_time = False
        waiting = enumerate(calls)
        workers = [asyncio.create_task(self._work(waiting, on_call)) for _ in range(parallel)]
        try:
            await asyncio.gather(*workers)
        finally:
            for worker in workers:
                worker.cancel()
        return self.finished

    async def _work(
        self, waiting: Iterator[tuple[int, PlannedCall]], on_call: Callable[[Compared], None]
    ) -> None:
        for at, call in waiting:
            key = fingerprint(call)
            if kept := self.kept.get(key):
                compared = Compared.model_validate(kept)
            elif self.failure:
                continue
            else:
                try:
                    compared = await self._compare(at, call)
                    self.kept.put(key, compared.model_dump())
                except SidecarError as error:
                    self.failure = self.failure or SidecarError(f"{error} (call {call.name})")
                    continue
            self._finished[at] = compared
            on_call(compared)

    async def _compare(self, at: int, call: PlannedCall) -> Compared:
        arms = {arm: await self._play(f"{arm}-{at}", call, arm) for arm in ARMS}
        script = call.script
        return Compared(
            name=call.name, script=script.name, fault=script.fault, seed=call.seed, arms=arms
        )

    async def _play(self, call_id: str, call: PlannedCall, arm: Arm) -> Played:
        if arm == "off":
            lines = await Conversation(call, self.cast, Supervision()).play()
        else:
            async with self.brain.attach(call_id=call_id) as attached:
                supervision = Supervision(attached, arm == "hold")
                lines = await Conversation(call, self.cast, supervision).play()
            await self._check_reasoner(call_id)
        if self.judge:
            return Played(lines=lines, verdict=await judge_by_model(self.judge, call, lines))
        return Played(lines=lines, verdict=judge(call.script, call.prompt, lines))

    async def _check_reasoner(self, call_id: str) -> None:
        """A reasoner that never answers would be reported as one that never helps."""
        if self.brain.host.reasoner is None:
            return
        for record in await self.brain.records(call_id):
            if record.reason == "model_failed" and not (record.model and record.model.raw_reply):
                raise EndpointError(f"the supervisor's model failed: {record.detail}")


def fingerprint(call: PlannedCall) -> str:
    described = {**asdict(call), "script": call.script.model_dump(exclude_unset=True)}
    if call.contract is None:
        del described["contract"]
    return hashlib.sha256(orjson.dumps(described, option=orjson.OPT_SORT_KEYS)).hexdigest()
