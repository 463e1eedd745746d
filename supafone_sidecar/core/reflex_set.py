"""One call's reflexes. One that raises is reported and switched off; the rest go on."""

from collections.abc import Iterator, Sequence

from supafone_sidecar.core.belief import revise
from supafone_sidecar.core.judgment import Judgment
from supafone_sidecar.core.reflex import Finding, Reflex
from supafone_sidecar.core.state import CallState
from supafone_sidecar.schema.contract import DirectiveContract, ReflexControl
from supafone_sidecar.schema.events import Event

Noticed = list[tuple[Finding, Reflex]]
# A reflex gets a few chances: one odd event should not blind it for the rest of the call.
_FAULTS_ALLOWED = 3
# Stands for a reflex that found something on the call, and is not loaded now.
_ABSENT = Reflex(ReflexControl())


class ReflexSet:
    __slots__ = ("_all", "_by_cue", "_failed", "_screens", "_timed", "faults")

    def __init__(self, kinds: Sequence[type[Reflex]], contract: DirectiveContract) -> None:
        controls = ((kind, contract.reflex(kind.name)) for kind in kinds)
        self._all = [kind(control) for kind, control in controls if control.enabled]
        self._failed: list[str] = []
        self.faults: list[tuple[str, Exception]] = []
        self._index()

    def __iter__(self) -> Iterator[Reflex]:
        return iter(self._all)

    @property
    def has_failed(self) -> bool:
        return bool(self._failed)

    def notice(self, cue: str, event: Event, call: CallState) -> Noticed:
        noticed: Noticed = []
        judgment = call.judgment
        cued: Sequence[Reflex] = self._by_cue.get(cue, ())
        if judgment.is_stored and cue != "call_start":
            cued = [reflex for reflex in cued if _needs_reminding(reflex, judgment)]
        for reflex in cued:
            try:
                for item in reflex.notice(event, call):
                    if isinstance(item, Finding):
                        noticed.append((item, reflex))
                    elif not judgment.is_stored:
                        revise(call, item)
            except Exception as error:
                self._fault(reflex, error)
        return self.logged(noticed, judgment) if noticed or judgment.findings else noticed

    def logged(self, noticed: Noticed, judgment: Judgment) -> Noticed:
        """Put an event's findings on its judgment; or, if that is stored, give the stored ones."""
        if not judgment.is_stored:
            judgment.findings = [{**f.stored(), "reflex": reflex.name} for f, reflex in noticed]
            return noticed
        recalled = []
        for stored in judgment.findings:
            # Format 1 kept no topic, without which today's reflex could not lift a prohibition.
            same = (f.topic for f, _ in noticed if f.name == stored["name"] and not f.lifts)
            finding = Finding.from_log(
                stored | {"topic": next(same, "")} if stored.get("topic", "") is None else stored
            )
            reflex = next((each for each in self._all if each.name == stored["reflex"]), _ABSENT)
            recalled.append((finding, reflex))
        return recalled

    def screen(self, sentence: str, call: CallState) -> Noticed:
        noticed: Noticed = []
        for reflex in self._screens:
            try:
                if finding := reflex.screen(sentence, call):
                    noticed.append((finding, reflex))
            except Exception as error:
                self.faults.append((reflex.name, error))
        return noticed

    def deadline(self, call: CallState) -> float | None:
        earliest = None
        for reflex in self._timed:
            try:
                due = reflex.deadline(call)
            except Exception as error:
                self.faults.append((reflex.name, error))
                continue
            if due is not None and due > call.now and (earliest is None or due < earliest):
                earliest = due
        return earliest

    def _fault(self, reflex: Reflex, error: Exception) -> None:
        self.faults.append((reflex.name, error))
        self._failed.append(reflex.name)
        if self._failed.count(reflex.name) >= _FAULTS_ALLOWED:
            self._all.remove(reflex)
            self._index()

    def _index(self) -> None:
        self._by_cue: dict[str, list[Reflex]] = {}
        for reflex in self._all:
            for cue in reflex.cues:
                self._by_cue.setdefault(cue, []).append(reflex)
        self._timed = [r for r in self._all if type(r).deadline is not Reflex.deadline]
        self._screens = [r for r in self._all if type(r).screen is not Reflex.screen]


def _needs_reminding(reflex: Reflex, judgment: Judgment) -> bool:
    if reflex.recalls is None or judgment.events_since < reflex.recalls:
        return True
    return bool(judgment.findings) and any(f["reflex"] == reflex.name for f in judgment.findings)
