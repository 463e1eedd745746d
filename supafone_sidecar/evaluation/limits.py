"""Limits that fail a build. Each holds for every file that has labels for it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from supafone_sidecar.evaluation.score import Score

EVERY_FINDING = ""


@dataclass(frozen=True, slots=True)
class Limits:
    min_recall: Mapping[str, float] = field(default_factory=dict)
    max_false_alarms: Mapping[str, float] = field(default_factory=dict)
    """Both are keyed by finding. A named finding outranks `EVERY_FINDING`."""
    max_steers: float | None = None

    def failures(self, scores: Sequence[Score]) -> list[str]:
        """A limit with nothing to measure fails too: it would otherwise pass for ever."""
        return [
            *self._per_finding(scores, self.min_recall, "recall", is_floor=True),
            *self._per_finding(scores, self.max_false_alarms, "false_alarms_per_100"),
            *self._steers(scores),
            *(
                f"{score.name}: every model call failed: {score.model_error}"
                for score in scores
                if score.model_calls and score.model_failures == score.model_calls
            ),
        ]

    def _per_finding(
        self,
        scores: Sequence[Score],
        limits: Mapping[str, float],
        figure: str,
        is_floor: bool = False,
    ) -> Iterator[str]:
        unused, words = dict.fromkeys(limits), figure.replace("_", " ")
        for score in scores:
            for name, finding in score.findings.items():
                limit, value = limits.get(name, limits.get(EVERY_FINDING)), getattr(finding, figure)
                if limit is None or value is None:
                    continue
                unused.pop(name, None)
                unused.pop(EVERY_FINDING, None)
                if value < limit if is_floor else value > limit:
                    side = "below" if is_floor else "above"
                    yield f"{score.name}: {name}: {words} is {value:.4g}, {side} {limit:g}"
        for name in unused:
            yield f"no labels measure {words}" + (f" for {name}" if name else "")

    def _steers(self, scores: Sequence[Score]) -> Iterator[str]:
        if self.max_steers is None:
            return
        if not any(score.healthy_calls for score in scores):
            yield "no healthy call measures steers per healthy call"
        for score in scores:
            value = score.steers_per_healthy_call
            if value is not None and value > self.max_steers:
                yield (
                    f"{score.name}: steers per healthy call is {value:.4g}, "
                    f"above {self.max_steers:g}"
                )
