"""Absences that wait for a model, which may dismiss one before its correction goes out.

The wait ends with the model's reply. Should none reach the log, it ends by the call's own clock.
"""

from supafone_sidecar.core.decisions import Decisions, Step
from supafone_sidecar.core.proposal import Proposal
from supafone_sidecar.core.reflex import SURE
from supafone_sidecar.core.state import CallState
from supafone_sidecar.schema.events import Event

_GRACE_SECONDS = 0.5


class SecondOpinions:
    __slots__ = ("_call", "_decisions", "_dismissed", "_waiting")

    def __init__(self, call: CallState, decisions: Decisions) -> None:
        self._call, self._decisions = call, decisions
        self._waiting: dict[str, tuple[Proposal, float]] = {}
        """By key, with the call time at which the wait is over."""
        self._dismissed: set[str] = set()

    def deadline(self) -> float | None:
        return min((due for _, due in self._waiting.values()), default=None)

    def lift(self, topic: str) -> None:
        for waiting, _ in self._waiting.values():
            if waiting.topic == topic:
                waiting.stale, waiting.is_news = "its evidence came while a model was asked", False

    def sift(self, proposals: list[Proposal], event: Event, step: Step) -> list[Proposal]:
        """What is to be decided now: the proposals that need not wait, and those that have."""
        call, ready = self._call, []
        seconds = call.setup.contract.second_opinion_seconds
        if not (call.setup.has_reasoner and seconds):
            return proposals
        for each in proposals:
            is_known = each.key in self._waiting or each.key in self._dismissed
            if not each.finding or each.finding.may_stop_speech:
                if is_known:  # What was only missing is now contradicted.
                    self._waiting.pop(each.key, None)
                    self._dismissed.discard(each.key)
                    each.is_news = True
                ready.append(each)
            elif is_known:
                continue
            elif each.is_news and each.finding.confidence >= SURE and not call.ended:
                self._waiting[each.key] = each, call.now + seconds + _GRACE_SECONDS
                step.absences.append(each)
            else:
                ready.append(each)
        return ready + self._released(event, step)

    def _released(self, event: Event, step: Step) -> list[Proposal]:
        released = []
        for key, (each, due) in list(self._waiting.items()):
            if event.type == "model_reply" and each.record_id in event.about:
                each.second_opinion, each.model = event.opinion, event.model
                each.changes += [f"second opinion: {event.error}"] if event.error else []
            elif self._call.now >= due or self._call.ended:
                each.second_opinion = "late"
            elif not each.stale:
                continue
            del self._waiting[key]
            if each.second_opinion == "dismissed":
                each.is_news = False
                self._dismissed.add(key)
                self._decisions.refuse(each, ("dismissed", "the model found no fault in it"), step)
            else:
                released.append(each)
        return released
