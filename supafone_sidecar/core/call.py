"""One call as a state machine.

`apply` takes the next event of the log: it updates the state, cues the reflexes, judges the live
steer, and hands whatever was proposed to `Decisions`. Nothing else changes a call. Given an event's
stored judgment, `apply` takes that in place of what today's detectors would say.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime

from supafone_sidecar.core import belief, knowledge, line, proposal
from supafone_sidecar.core.clock import CallClock
from supafone_sidecar.core.decisions import Decisions, Step
from supafone_sidecar.core.enforce import Enforced, add_standing
from supafone_sidecar.core.judgment import Judgment
from supafone_sidecar.core.proposal import Proposal
from supafone_sidecar.core.reflex import SURE, Finding, Reflex
from supafone_sidecar.core.reflex_set import Noticed, ReflexSet
from supafone_sidecar.core.render import HEADER
from supafone_sidecar.core.report import changes_account, with_account
from supafone_sidecar.core.rules.book import RuleBook
from supafone_sidecar.core.rules.matching import Said
from supafone_sidecar.core.second_opinions import SecondOpinions
from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.transcript import Turn, sentences_of
from supafone_sidecar.nlu.reader import Reader
from supafone_sidecar.schema import events
from supafone_sidecar.schema.belief import BeliefRevision
from supafone_sidecar.schema.directive import Candidate, Directive
from supafone_sidecar.schema.events import Event
from supafone_sidecar.schema.limits import MAX_TEXT_CHARS
from supafone_sidecar.schema.readings import Reading
from supafone_sidecar.schema.record import CallReport, Record
from supafone_sidecar.schema.setup import Setup


class Call:
    __slots__ = (
        "_clock",
        "_opinions",
        "_raised",
        "_tokens",
        "began",
        "decides",
        "decisions",
        "reader",
        "reflexes",
        "seen",
        "state",
    )

    def __init__(self, call_id: str, setup: Setup, reflexes: Sequence[type[Reflex]]) -> None:
        self.state = CallState(
            call_id, setup, rules=RuleBook(setup.rules), sees_tools=setup.sees_tools
        )
        self.state.ledger.declare(setup.tools + setup.scenario.tools)
        self.reader = Reader(self.state.ledger.specs, setup.contract.taught, setup.rules)
        self.decisions = Decisions(self.state)
        self.reflexes = ReflexSet(reflexes, setup.contract)
        self.decides = True
        """False for a copy of a call that a server decides."""
        self.began: str | None = None
        """When a live call began, in ISO 8601. It goes on the log with the first event."""
        self.seen: set[str] = set()
        self._clock = CallClock()
        self._raised: dict[str, float] = {}
        self._opinions = SecondOpinions(self.state, self.decisions)
        self._tokens = 0

    def apply(self, event: Event, stored: Judgment | None = None) -> Step:
        """Take an event whose id is set and is not in `seen`."""
        assert event.id is not None
        state, step, before = self.state, Step(), self.state.belief
        # The first event that a process decides says where the belief stands.
        is_first = state.seq == 0 or state.judgment.is_stored
        state.judgment = stored or Judgment()
        if state.seq == 0 and (began := state.judgment.answer("began", lambda: self.began, None)):
            state.began = datetime.fromisoformat(began)
        if self.decisions.awaiting and event.type != "transform_result":
            self.finish(step)
        self.reader.read(event)
        self.seen.add(event.id)
        if state.idled and event.type in events.SIGNS_OF_LIFE:
            state.ended, state.idled, step.report_changed = False, False, True
        state.seq += 1
        state.event_id = event.id
        state.event_ts = self._clock.steady(event.ts, state.now)
        if state.event_ts > state.now:
            state.now = state.event_ts
            self.decisions.steers.expire(state.now)
        proposals = self._take(event, step)
        self.reader.remember(event, is_past=stored is not None)
        if self.decides:
            proposals = self._identified(proposals) if proposals else proposals
            if ready := self._opinions.sift(proposals, event, step):
                for each in ready if event.type == "model_reply" and event.is_after_end else ():
                    each.stale = "the call has ended"
                self.decisions.decide(ready, step)
        if stored is None and (is_first or state.belief is not before):
            state.judgment.belief = state.belief
        return step

    def finish(self, step: Step) -> None:
        """Settle candidates for which a replayed log holds no transform result."""
        while self.decisions.awaiting:
            self.decisions.transformed(None, step)

    def time_of(self, event: Event) -> float:
        return self._clock.steady(event.ts, self.state.now)

    def deadline(self) -> float | None:
        """The call time at which a tick is wanted."""
        if not self.decides or self.state.ended:
            return None
        times = self.reflexes.deadline(self.state), self._opinions.deadline()
        return min((each for each in times if each is not None), default=None)

    def screen(self, sentence: str, reading: Reading | None = None) -> Finding | None:
        """The finding that an unspoken sentence would raise, if it is sure enough to act on."""
        unspoken = events.SpeechHeld(call_id=self.state.call_id, text=sentence[:MAX_TEXT_CHARS])
        unspoken.reading = reading
        self.reader.read(unspoken)
        for finding, reflex in self._screen(unspoken):
            is_sure = finding.confidence >= self.decisions.threshold(finding.name)
            may_stop = finding.may_stop_speech and not proposal.only_alerts(
                finding, reflex, self.state
            )
            if is_sure and may_stop:
                return finding
        self.state.rules.clear(self.state.unspoken)
        return None

    def guidance(self) -> Directive | None:
        """The live steer's directive; failing that, the prohibitions still in force."""
        steers, state = self.decisions.steers, self.state
        if state.ended or state.setup.mode == "shadow":
            return None
        if steers.live:
            return steers.live.directive
        if not steers.prohibitions or steers.paused:
            return None
        newest = list(steers.prohibitions.values())[-1].directive
        # Only rules that once went out: the contract or a transform may have removed others.
        sent = {rule for it in steers.prohibitions.values() for rule in it.directive.guardrails}
        in_force = [rule for rule in steers.in_force() if rule in sent]
        standing = Enforced(Candidate())
        add_standing(standing, state.setup.contract, in_force, own_first=False)
        if not in_force or "guardrail" not in state.setup.contract.allowed_kinds:
            return None
        return Directive(
            guardrails=standing.packet.guardrails,
            language=newest.language,
            confidence=newest.confidence,
            kind="guardrail",
        )

    def report(self) -> CallReport:
        state, concerns = self.state, self.decisions.concerns
        unresolved = concerns.unresolved()
        standing = CallReport(
            call_id=state.call_id,
            ended=state.ended,
            seconds=state.now,
            events=state.seq,
            steers=len(self.decisions.steers),
            findings=dict(concerns.counts),
            unresolved=unresolved,
            clean=not unresolved,
            needs_person=concerns.needs_person,
            waiting_for_person=concerns.waiting,
            paused=self.decisions.steers.paused,
            belief=state.belief,
            model_tokens=self._tokens,
        )
        return with_account(standing, state, concerns.broken)

    def _take(self, event: Event, step: Step) -> list[Proposal]:
        state, decisions = self.state, self.decisions
        match event:
            case events.Transcript():
                return self._hear(event, step)
            case events.ToolCall() | events.ToolResult():
                return self._enter_tool(event, step)
            case events.ModelReply():
                return self._take_reply(event, step)
            case events.Whisper():
                return [proposal.from_whisper(event, state)]
            case events.SpeechHeld():
                found = [] if state.judgment.is_stored else self._screen(event)
                noticed = self.reflexes.logged(found, state.judgment)
                return self._propose(noticed, state.event_id, unspoken=True)
            case events.TransformResult():
                if decisions.awaiting and decisions.awaiting.proposal.record_id == event.record_id:
                    decisions.transformed(event, step)
            case events.Delivery():
                record = decisions.steers.report_delivery(
                    event.record_id, event.status, event.detail, state.seq
                )
                step.updated.extend([record] if record else [])
            case events.Refusal() if self.decides:
                refused = Proposal("desk", state.event_id, None, [state.event_id])
                detail = f"{event.subject}: {event.cause}"
                decisions.refuse(self._identified([refused])[0], ("refused", detail), step)
            case events.Steering():
                decisions.steers.paused, step.report_changed = event.paused, True
            case events.CallStart():
                self._start(event)
                step.report_changed |= event.metadata is not None
            case events.Knowledge():
                knowledge.remember(state.knowledge, event, state.event_id)
            case events.Stage():
                state.stages.append(event.stage)
                state.rules.enter_stage(event.stage)
                belief.revise_from_stage(state, event.stage)
                step.report_changed = True
            case events.Interruption():
                state.turns.abandon("agent")
                state.rules.cleared = ()
            case events.CallEnd():
                step.has_ended = not state.ended
                state.idled = event.idle and (state.idled or not state.ended)
                state.ended = step.report_changed = True
        return self._propose(self.reflexes.notice(event.type, event, state), state.event_id)

    def _screen(self, event: events.SpeechHeld) -> Noticed:
        self.state.unspoken = sentences_of(event.text, event.reading)
        return self.reflexes.screen(event.text, self.state)

    def _start(self, event: events.CallStart) -> None:
        state = self.state
        state.ledger.declare(event.tools)
        state.sees_tools = state.sees_tools and event.sees_tools
        if event.sees_every_tool is not None:
            state.sees_every_tool = event.sees_every_tool
        if event.facts is not None:
            state.facts, state.start_event = event.facts, state.event_id
        if isinstance(state.metadata, dict) and isinstance(event.metadata, dict):
            state.metadata = event.metadata | state.metadata
        elif state.metadata is None:
            state.metadata = event.metadata
        state.instructions = event.instructions or state.instructions
        if event.language:
            state.declared_language = event.language.replace("_", "-")
            belief.revise(state, BeliefRevision(language=state.declared_language))

    def _hear(self, event: events.Transcript, step: Step) -> list[Proposal]:
        state, steers = self.state, self.decisions.steers
        is_caller = event.speaker == "caller"
        if is_caller and HEADER in event.text and steers.is_echo(event.text):
            return []
        turn = state.turns.upsert(event, state.event_id, state.event_ts, state.seq)
        if turn is None:
            return []
        state.turn = turn
        step.report_changed |= turn.final and changes_account(turn, state)
        cue = turn.speaker if turn.final else turn.speaker + "_partial"
        if cue == "caller":
            turn.voice = line.voice_of(turn, state.turns)
            if turn.voice == "person":
                state.caller_spoke_seq, step.caller_turn = state.seq, True
                believed = state.belief
                belief.revise_from_caller(state, turn, (event.reading or Reading()).wants)
                step.report_changed |= state.belief is not believed
            else:
                cue = turn.voice
        if turn.final and state.rules.all:
            self._apply_rules(cue, event, step)
        is_our_text = HEADER in turn.text and steers.is_echo(turn.text)
        noticed = [] if is_our_text else self.reflexes.notice(cue, event, state)
        if not is_caller:
            self._judge(turn, noticed, step)
        if not noticed:
            return []
        proposals = self._propose(noticed, turn.key)
        return proposals if turn.final else [each for each in proposals if each.is_news]

    def _apply_rules(self, cue: str, event: events.Transcript, step: Step) -> None:
        state, rules = self.state, self.state.rules
        if cue == "caller":
            like = event.reading.like if event.reading else {}
            rules.hear_caller(Said(event.text, state.belief.language, like))
        is_checked = cue == "agent" and state.setup.contract.reflex("rule_broken").enabled
        if is_checked and (policies := rules.policies(state.sees_tools)):
            rules.unjudged[state.event_id] = event.text, policies
            step.awaits_policies = step.report_changed = True

    def _judge(self, turn: Turn, noticed: Noticed, step: Step) -> None:
        topics = {f.topic or f.name for f, _ in noticed if f.confidence >= SURE and not f.lifts}
        try:
            step.updated += self.decisions.steers.judge(turn, topics, self.state)
            if turn.final and self.decisions.concerns.weigh(turn, topics, self.state):
                step.report_changed = True
        except Exception as error:
            self.reflexes.faults.append(("followed", error))

    def _enter_tool(self, event: events.ToolCall | events.ToolResult, step: Step) -> list[Proposal]:
        state = self.state
        at = state.event_id, state.event_ts, state.seq
        if event.type == "tool_call":
            use = state.ledger.open(event, *at)
        else:
            use = state.ledger.settle(event, *at)
        if use is None:
            return []
        state.tool, before = use, state.belief
        belief.revise_from_tool(state, use)
        if use.is_done and not use.kind.is_rehearsal:
            state.rules.see_success(use.name)
        if use.kind.action == "handoff" and use.state == "succeeded":
            self.decisions.concerns.hand_over()
            step.report_changed = True
        step.report_changed |= use.writes or state.belief is not before
        proposals = self._propose(self.reflexes.notice(event.type, event, state), state.event_id)
        for fresh in proposals:
            self.decisions.steers.try_again(fresh.topic)
        return proposals

    def _take_reply(self, reply: events.ModelReply, step: Step) -> list[Proposal]:
        self._tokens += reply.model.input_tokens + reply.model.output_tokens
        step.report_changed = True
        if reply.asked == "absence":
            return []
        evidence = [event_id for event_id in reply.evidence if event_id in self.seen]
        proposed = proposal.from_model(reply, self.state, evidence)
        if reply.error is not None:
            refused = self._identified([proposed])[0]
            self.decisions.refuse(refused, ("model_failed", reply.error), step)
            return []
        if reply.asked != "review":
            return self._take_verdicts(reply)
        if reply.belief is not None:
            belief.revise(self.state, reply.belief)
        return [proposed] if reply.candidate is not None else []

    def _take_verdicts(self, reply: events.ModelReply) -> list[Proposal]:
        noticed = self.reflexes.notice(reply.type, reply, self.state)
        proposals = self._propose(noticed, self.state.event_id, unspoken=reply.asked == "hold")
        for each in proposals:
            each.source, each.model = "model", reply.model
            each.trigger = next(iter(each.finding.evidence if each.finding else ()), each.trigger)
        for event_id in reply.about:
            self.state.rules.unjudged.pop(event_id, None)
        return proposals

    def _propose(
        self, noticed: Noticed, default_key: str, unspoken: bool = False
    ) -> list[Proposal]:
        proposals = []
        for finding, reflex in noticed:
            proposed = proposal.from_finding(finding, reflex, self.state, default_key)
            proposed.unspoken = unspoken
            if finding.lifts:
                self.decisions.concerns.lift(proposed.topic)
                self._opinions.lift(proposed.topic)
                lifted = self.decisions.steers.lift(proposed.topic)
                if lifted is None:
                    continue
                proposed.lifted_record = lifted.record.id
            else:
                before = self._raised.get(proposed.key)
                proposed.is_news = before is None or before < SURE <= finding.confidence
                self._raised[proposed.key] = max(before or 0.0, finding.confidence)
            proposals.append(proposed)
        return proposals

    def _identified(self, proposals: list[Proposal]) -> list[Proposal]:
        counts: Counter[str] = Counter()
        for each in proposals:
            name = each.finding.name if each.finding else each.source
            counts[name] += 1
            each.record_id = proposal.record_id(
                self.state.call_id, self.state.event_id, name, counts[name]
            )
        return proposals


def rebuild(
    call_id: str,
    setup: Setup,
    reflexes: Sequence[type[Reflex]],
    log: Iterable[Event],
    began: str | None = None,
) -> tuple[Call, list[Record]]:
    """Apply a stored log to a new call. Today's detectors and gate decide it all afresh."""
    call, last = Call(call_id, setup, reflexes), Step()
    call.began = began
    records = [record for event in log for record in call.apply(event).records]
    call.finish(last)
    return call, records + last.records
