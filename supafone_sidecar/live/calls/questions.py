"""A live call's narrow questions to the model: its policies, and second opinions on absences."""

import contextlib
import uuid
from collections.abc import Callable
from functools import partial

from supafone_sidecar.core.call import Call
from supafone_sidecar.core.decisions import Step
from supafone_sidecar.core.proposal import Proposal
from supafone_sidecar.core.reflex import Finding
from supafone_sidecar.core.rules.findings import BY_A_MODEL, broken
from supafone_sidecar.live.background import Jobs
from supafone_sidecar.live.calls.host import Host
from supafone_sidecar.live.calls.queue import Steps, Wait
from supafone_sidecar.reasoner.questions import AbsenceQuestion, PolicyQuestion, Question
from supafone_sidecar.schema.events import ModelReply
from supafone_sidecar.schema.record import ModelUse

_POLICY, _ABSENCE = "policy", "absence "
_TURNS_AT_ONCE = 8
_UNSPOKEN = "unspoken"


class Questions:
    """No job here waits for the call's queue, so the queue may wait for them."""

    __slots__ = ("_add", "_core", "_host", "_is_due", "_jobs", "_replies")

    def __init__(self, core: Call, host: Host, jobs: Jobs, add: Callable[[ModelReply], None]):
        self._core, self._host, self._jobs, self._add = core, host, jobs, add
        self._is_due = False
        self._replies: list[ModelReply] = []
        """Those that may still be in the queue."""

    def follow_up(self, step: Step) -> None:
        for absence in step.absences:
            self._jobs.start(_ABSENCE + absence.record_id, partial(self._weigh, absence))
        if step.awaits_policies:
            self.check_policies()

    def check_policies(self) -> None:
        """Asked again while one check is in flight, it runs one more, on the turns since."""
        if self._core.state.rules.unjudged and self._host.reasoner and not self._host.sheds_model:
            self._is_due = True
            self._jobs.start(_POLICY, self._check_policies)

    def in_flight(self) -> list[str]:
        return [name for name in self._jobs.running if name.startswith((_POLICY, _ABSENCE))]

    def last_replies(self) -> Steps[list[ModelReply]]:
        """For the end of a call, whose report must count the last turn. Waits for the model."""
        if _POLICY not in self._jobs.running and not self._unentered():
            self.check_policies()
        if names := self.in_flight():
            with contextlib.suppress(TimeoutError):
                yield Wait(partial(self._jobs.wait, names), _needs_the_loop, is_ours=False)
        return self._unentered()

    async def screen(self, mask: Callable[[], str]) -> Finding | None:
        """The policy that an unspoken sentence breaks, if the model says so in time."""
        state = self._core.state
        control = state.setup.contract.reflex("rule_broken")
        held = [
            (number, rule)
            for number, rule in state.rules.policies(state.sees_tools)
            if rule.hold_seconds and (rule.action or control.action) != "alert"
        ]
        if (
            not (held and control.enabled)
            or self._core.decisions.threshold("rule_broken") > BY_A_MODEL
        ):
            return None
        question = PolicyQuestion([rule for _, rule in held], {_UNSPOKEN: mask()}, "hold")
        seconds = max(rule.hold_seconds or 0 for _, rule in held)
        reply = await self._enter(question, state.event_id or _UNSPOKEN, seconds)
        keys = {key for key, _ in reply.broken}
        numbers = (number for number, rule in held if rule.policy_key in keys)
        return next((broken(state, n, BY_A_MODEL, is_unspoken=True) for n in numbers), None)

    async def _weigh(self, absence: Proposal) -> None:
        seconds = self._core.state.setup.contract.second_opinion_seconds
        await self._enter(AbsenceQuestion(absence), absence.trigger, seconds)

    async def _check_policies(self) -> None:
        while self._is_due:
            self._is_due = False
            answered = {at for reply in self._unentered() if not reply.error for at in reply.about}
            unjudged = self._core.state.rules.unjudged
            turns = [at for at in unjudged if at not in answered]
            if not turns:
                return
            # The newest, if a failing model has let them pile up.
            asked = turns[-_TURNS_AT_ONCE:]
            policies = dict(each for at in asked for each in unjudged[at][1])
            speech = {at: unjudged[at][0] for at in asked}
            question = PolicyQuestion([policies[n] for n in sorted(policies)], speech)
            reply = await self._enter(question, asked[-1], None)
            self._is_due |= len(turns) > len(asked) and not reply.error

    async def _enter(self, question: Question, trigger: str, seconds: float | None) -> ModelReply:
        core, reasoner = self._core, self._host.reasoner
        if reasoner and not self._host.sheds_model:
            reply = await reasoner.ask(core, question, trigger, seconds)
        else:
            reply = ModelReply(
                call_id=core.state.call_id,
                trigger=trigger,
                seen=core.state.seq,
                model=ModelUse(name=reasoner.name if reasoner else "none"),
                asked=question.asked,
                about=question.about,
                opinion="failed",
                error="the server is too busy to ask it" if reasoner else "no model is set here",
            )
        reply.id = f"{question.asked}-{uuid.uuid4().hex[:12]}"
        self._replies = [*self._unentered(), reply]
        self._add(reply)
        return reply

    def _unentered(self) -> list[ModelReply]:
        return [reply for reply in self._replies if reply.id not in self._core.seen]


def _needs_the_loop() -> None:
    raise TimeoutError
