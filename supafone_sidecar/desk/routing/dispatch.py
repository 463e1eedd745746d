"""One turn: from what the user said to one answer, in an order that nothing can change.

1. A reply to a specialist's question goes to that specialist, unchanged.
2. An unclear request, or one that lacks something that its route needs, gets a question.
3. Eligible specialists or a flow, whichever governance puts first.
4. A question about the previous results, or small talk.
5. The fallback text.

The answer is the specialists' own words, joined by code. No model rewrites it.
"""

import asyncio
import re
from collections.abc import Callable
from typing import Any

from supafone_sidecar.desk.answers import Answer, Kind, Notice, RefusedError, Stop
from supafone_sidecar.desk.conversation import Conversation, Tally
from supafone_sidecar.desk.routing import direct_replies, router
from supafone_sidecar.desk.routing.plan import Handoff, Plan, merged, waves
from supafone_sidecar.desk.routing.router import Routing
from supafone_sidecar.desk.routing.screening import without_meddling
from supafone_sidecar.desk.specialists import worker
from supafone_sidecar.desk.specialists.job import Job
from supafone_sidecar.desk.specialists.request import Request, run_function
from supafone_sidecar.desk.storage.notes import Notes
from supafone_sidecar.desk.team.roster import Roster
from supafone_sidecar.desk.team.schema import Need
from supafone_sidecar.reasoner.model import ModelError
from supafone_sidecar.text.words import content_stems


class Dispatch:
    def __init__(
        self,
        roster: Roster,
        conversation: Conversation,
        notes: Notes,
        tell_person: Callable[[Notice], None],
    ) -> None:
        self._roster, self._conversation = roster, conversation
        self._notes, self._tell_person = notes, tell_person
        self._supervisor, self._wording = roster.supervisor, roster.team.wording
        self._tally = conversation.tally = Tally()
        self._stopped: Stop | None = None

    async def take(self, text: str) -> Answer:
        conversation = self._conversation
        plan, conversation.plan = conversation.plan, None
        try:
            if plan and isinstance(job := conversation.asking, Job):
                job.resume(text)
                await self._collect(plan, [job])
                return await self._carry_on(plan)
            if plan and plan.needs and (value := _given(plan.needs[0], text)):
                conversation.details[plan.needs.pop(0).name] = value
                return await self._carry_on(plan)
            return await self._begin(text, plan)
        except BaseException:
            conversation.abandon()
            raise

    async def _begin(self, text: str, asked: Plan | None) -> Answer:
        request, meddled = without_meddling(text, self._roster)
        if meddled:
            cause = "it tried to change the rules, force a route or list the roster"
            self._conversation.refuse("the user's text", cause)
        if not request.strip():
            return self._answer("fallback", self._wording.fallback)
        was_unclear = asked is not None and asked.is_unclear and not asked.needs
        plan = Plan(request)
        if asked and was_unclear:
            plan = Plan(f"{asked.request}\n{request}", made=asked.made, reports=asked.reports)
        routing = await self._read(plan, request)
        if routing is None:
            routing = await asyncio.to_thread(self._read_without_model, plan, request)
        # One question is fair. A second in a row is a loop.
        if routing.question and not was_unclear and self._roster.eligible():
            plan.is_unclear = True
            return self._ask(plan, routing.question)
        if not routing.question and self._adopt(plan, routing):
            return await self._carry_on(plan)
        if asked and asked.needs and not asked.is_unclear:
            asked.is_unclear = True
            return self._ask(asked, asked.needs[0].ask)
        return await self._unrouted(request, routing)

    async def _carry_on(self, plan: Plan) -> Answer:
        conversation = self._conversation
        while True:
            if job := conversation.asking:
                assert job.question is not None
                return self._ask(plan, job.question, job.name)
            if self._stopped or plan.is_stopped:
                break
            if plan.needs:
                plan.is_unclear = False
                return self._ask(plan, plan.needs[0].ask)
            if plan.waves:
                await self._collect(plan, self._start(plan, plan.waves.popleft()))
                continue
            routing = await self._read(plan) if self._supervisor.return_to_supervisor else None
            if routing and routing.question:
                plan.is_unclear = True
                return self._ask(plan, routing.question)
            if not (routing and self._adopt(plan, routing)):
                break
        if said := self._said():
            return self._answer(
                "answer" if self._results() or self._is_declined() else "error", said
            )
        return self._answer("fallback", self._wording.fallback)

    async def _read(self, plan: Plan, latest: str = "") -> Routing | None:
        """The model's decision; `None` when there is no model, no decision left, or it failed."""
        roster, conversation = self._roster, self._conversation
        model = roster.model(self._supervisor)
        if model is None:
            return None
        if self._tally.decisions >= self._supervisor.max_decisions:
            self._stop("max_decisions", f"the turn has had its {self._tally.decisions} decisions")
            return None
        self._tally.decisions += 1
        try:
            notes = await self._notes.current()
            routing = await router.by_model(model, plan, roster, conversation, notes)
        except ModelError as error:
            conversation.tell("error", self._supervisor.name, str(error))
            self._stopped = None if latest else "error"
            return None
        await self._notes.take(routing.note, routing.deprecate_note, conversation)
        return routing

    def _read_without_model(self, plan: Plan, latest: str) -> Routing:
        routing = router.by_encoder(latest, self._roster, self._conversation)
        if latest == plan.request:
            return routing
        if self._supervisor.list_topics and not routing.handoffs:
            # The desk has just offered these names, so the user may answer with one.
            said, eligible = content_stems(latest), self._roster.eligible()
            picked = [it for it in eligible if said and said == content_stems(it.public_name)]
            routing.handoffs = [Handoff(route.name, latest) for route in picked]
        if len(routing.handoffs) == 1:
            return Routing([Handoff(routing.handoffs[0].route, plan.request)], kind="task")
        if routing.kind != "none":
            return routing
        return router.by_encoder(plan.request, self._roster, self._conversation)

    def _adopt(self, plan: Plan, routing: Routing) -> bool:
        """Put what is allowed of a routing into the plan, and say whether there was any."""
        roster, conversation = self._roster, self._conversation
        allowed = [each for each in merged(routing.handoffs) if self._allows(each)]
        for tier in roster.tiers():
            routes = {route.name: route for route in tier}
            if chosen := [each for each in allowed if each.route in routes]:
                break
        else:
            return False
        plan.waves.extend(waves(chosen, plan.request, roster, conversation.answered))
        needs = [need for each in chosen for need in routes[each.route].needs]
        needs += [
            it for wave in plan.waves for each in wave for it in roster.agents[each.route].needs
        ]
        for need in {need.name: need for need in needs}.values():
            if value := self._found(need, plan, routing):
                conversation.details[need.name] = value
            elif need.name not in conversation.details:
                plan.needs.append(need)
        return True

    def _allows(self, handoff: Handoff) -> bool:
        roster = self._roster
        try:
            if cause := roster.barred(handoff.route):
                raise RefusedError(handoff.route[:80] or "(unnamed)", cause)
            if agent := roster.agents.get(handoff.route):
                roster.model(agent, handoff.model, handoff.model_reason)
        except RefusedError as refusal:
            self._conversation.record(refusal)
            return False
        return True

    def _found(self, need: Need, plan: Plan, routing: Routing) -> str | None:
        """A detail counts only in the user's own words, the latest first."""
        earlier = [text for who, text in self._conversation.recent() if who in ("user", "caller")]
        claimed = routing.details.get(need.name, "")
        for text in (plan.request, *reversed(earlier)):
            if claimed and claimed.casefold() in text.casefold() and _given(need, claimed):
                return _given(need, claimed)
            if need.pattern and (value := _given(need, text)):
                return value
        return None

    def _start(self, plan: Plan, wave: list[Handoff]) -> list[Job]:
        roster, conversation, jobs = self._roster, self._conversation, []
        for handoff in wave:
            if handoff.identity in plan.made:
                self._stop("repeat", "the same call is never made twice", handoff.route)
            elif self._tally.handoffs >= self._supervisor.max_handoffs:
                cause = f"the turn has had its {self._tally.handoffs} handoffs"
                self._stop("max_handoffs", cause, handoff.route)
            else:
                plan.made.add(handoff.identity)
                self._tally.handoffs += 1
                chosen = {"model": handoff.model, "reason": handoff.model_reason}
                conversation.tell(
                    "handoff", handoff.route, handoff.message, chosen if handoff.model else None
                )
                jobs.append(Job(roster, conversation, plan, handoff, self._tell_person))
                jobs[-1].start(self._work)
        conversation.jobs += jobs
        return jobs

    async def _work(self, request: Request, job: Job) -> Any:
        roster = self._roster
        if job.agent.agent_type == "python_agent":
            return await run_function(roster.callables[job.name], request)
        if job.agent.agent_type != "a2a_agent":
            return await worker.work(request, job)
        if job.name not in roster.remotes:
            raise RefusedError(job.name, "it has become unreachable")
        return await roster.remotes[job.name].work(request, job)

    async def _collect(self, plan: Plan, jobs: list[Job]) -> None:
        conversation = self._conversation

        async def hear(job: Job) -> None:
            await job.settled()
            if report := job.report:
                conversation.tell(report.status, job.name, report.text)
                streams = (job.agent.streaming_config, self._supervisor.streaming_config)
                is_result = report.status == "answered" and report.shown
                if is_result and all(each.enable_streaming for each in streams):
                    conversation.stream(job.name, report.text)

        await asyncio.gather(*map(hear, jobs))
        for job in jobs:
            if job.report is None:
                continue
            conversation.jobs.remove(job)
            plan.reports.append(job.report)
            self._tally.reports.append(job.report)
            if job.report.status == "answered":
                conversation.answered.add(job.name)
            else:
                # Nothing is retried, and nothing that was to follow it runs.
                self._stopped = job.report.status
        if self._stopped:
            plan.waves.clear()
            plan.is_stopped = True

    async def _unrouted(self, request: str, routing: Routing) -> Answer:
        roster, conversation = self._roster, self._conversation
        if routing.kind == "previous" and conversation.previous:
            return self._answer("answer", await direct_replies.recap(request, roster, conversation))
        topics = [route.public_name for route in roster.eligible()]
        if routing.kind == "topics" and self._supervisor.list_topics and topics:
            listed = self._wording.topics.replace("{topics}", ", ".join(topics))
            return self._answer("chit_chat", listed)
        if routing.kind == "topics":
            return self._answer("chit_chat", self._wording.clarify)
        if routing.kind == "chit_chat":
            reply = await direct_replies.small_talk(request, roster, conversation)
            return self._answer("chit_chat", reply)
        if roster.policy_problem and not self._tally.refusals:
            conversation.refuse(self._supervisor.name, roster.policy_problem)
        return self._answer("fallback", self._wording.fallback)

    def _stop(self, why: Stop, cause: str, subject: str = "") -> None:
        self._conversation.refuse(subject or self._supervisor.name, cause)
        self._stopped = why

    def _results(self) -> list[str]:
        reports = self._tally.reports
        return [each.text for each in reports if each.status == "answered" and each.shown]

    def _is_declined(self) -> bool:
        return self._stopped == "declined"

    def _said(self) -> str:
        wording, ending = self._wording, ""
        if any(report.may_have_written for report in self._tally.reports):
            ending = wording.uncertain
        elif self._stopped and not (self._stopped == "repeat" and self._results()):
            ending = wording.declined if self._is_declined() else wording.incomplete
        return "\n".join(filter(None, (*dict.fromkeys(self._results()), ending)))

    def _ask(self, plan: Plan, question: str, specialist: str | None = None) -> Answer:
        self._conversation.plan = plan
        self._conversation.tell("question", specialist, question)
        return self._answer("question", f"{self._said()}\n{question}".lstrip("\n"), question)

    def _answer(self, kind: Kind, text: str, question: str | None = None) -> Answer:
        tally = self._tally
        self._conversation.previous = self._results() or self._conversation.previous
        lists = list(tally.reports), list(tally.tool_runs), list(tally.refusals)
        return Answer(kind, text, question, self._stopped, *lists)


def _given(need: Need, text: str) -> str | None:
    if need.pattern is None:
        return text.strip() or None
    found = re.search(need.pattern, text, re.I)
    return found[0] if found else None
