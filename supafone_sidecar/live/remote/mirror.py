"""A call's local copy: the transcript and the ledger, with the server's decisions relayed in.

Fences, the speech hold and the transform read it, so none of them waits on the network.
"""

from collections.abc import Iterable, Sequence
from typing import Any, Literal

from supafone_sidecar.core.call import Call
from supafone_sidecar.core.decisions import Awaiting, Step
from supafone_sidecar.core.enforce import add_standing, enforce
from supafone_sidecar.core.gate import Moment, Refused, gate
from supafone_sidecar.core.grounding import Grounds
from supafone_sidecar.core.proposal import Proposal
from supafone_sidecar.core.reflex import Finding, Reflex
from supafone_sidecar.core.state import CallState
from supafone_sidecar.schema.belief import BeliefRevision
from supafone_sidecar.schema.contract import DirectiveContract
from supafone_sidecar.schema.directive import Directive
from supafone_sidecar.schema.events import BaseEvent, Event, TransformResult
from supafone_sidecar.schema.record import Record


class Relayed(BaseEvent):
    """An accepted record, from a directive frame."""

    type: Literal["relayed"] = "relayed"
    record: Record
    in_force: list[str]
    contract: DirectiveContract


def screens_only(kinds: Sequence[type[Reflex]]) -> list[type[Reflex]]:
    """The reflexes that the speech hold asks. They keep their memory, and propose nothing."""

    def silenced(kind: Any) -> type[Reflex]:
        def notice(self: Reflex, event: Event, call: CallState) -> Iterable[BeliefRevision]:
            return [it for it in kind.notice(self, event, call) if isinstance(it, BeliefRevision)]

        return type(kind.__name__, (kind,), {"notice": notice, "deadline": Reflex.deadline})

    return [silenced(kind) for kind in kinds if kind.screen is not Reflex.screen]


class Mirror(Call):
    _relayed: Relayed

    def _take(self, event: Any, step: Step) -> list[Proposal]:
        if event.type == "relayed":
            self._relayed, self.state.belief = event, event.record.belief
            if self.state.setup.has_transform:
                self.decisions.awaiting = Awaiting(self._proposal(), event.record.directive)
            else:
                self._accept(event.record.directive, step)
        elif event.type == "transform_result":
            self.decisions.awaiting = None
            self._transformed(event, step)
        elif event.type not in ("whisper", "refusal", "speech_held"):
            super()._take(event, step)
        return []

    def finish(self, step: Step) -> None:
        self.decisions.awaiting = None

    def _transformed(self, result: TransformResult, step: Step) -> None:
        contract, refused = self._relayed.contract, _failure(result)
        if result.candidate is not None:
            language = self._relayed.record.belief.language
            enforced = enforce(result.candidate, contract, language, Grounds(self.state).cite)
            refused = gate(enforced.packet, contract, Moment(contract.confidence_threshold))
            if refused is None:
                add_standing(enforced, contract, self._relayed.in_force, own_first=True)
                confidence = float(enforced.packet.confidence)
                self._accept(Directive(**{**dict(enforced.packet), "confidence": confidence}), step)
                return
        assert refused is not None
        outcome = {"outcome": "suppressed", "reason": refused[0], "detail": refused[1]}
        step.records.append(self._record(**outcome, directive=None, delivery=None, steer=[]))

    def _accept(self, directive: Directive, step: Step) -> None:
        record, steers = self._record(directive=directive), self.decisions.steers
        steers.holds.clear()
        steers.accept(self._proposal(), record, directive, self.state.seq)
        step.records.append(record)

    def _proposal(self) -> Proposal:
        record, rules = self._relayed.record, tuple(self._relayed.in_force)
        holding = Finding("relayed", 1.0, guardrails=rules, holds=bool(rules))
        return Proposal(
            record.source, record.trigger, None, [], finding=holding, record_id=record.id
        )

    def _record(self, **changes: Any) -> Record:
        # Its alert comes in a frame of its own.
        return self._relayed.record.model_copy(update={**changes, "alert": False})


def _failure(result: TransformResult) -> Refused | None:
    if result.error is not None:
        return "transform_failed", result.error
    return None if result.candidate else ("transform_suppressed", "the transform returned None")
