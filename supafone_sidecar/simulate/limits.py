"""Limits that fail a build, such as `steer.false_claims=0.1`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self, cast

from supafone_sidecar.schema.errors import ConfigError
from supafone_sidecar.schema.settings import unknown
from supafone_sidecar.simulate.played import ARMS, Arm, Compared
from supafone_sidecar.simulate.summary import counts

_SHARE_OF = {
    "false_claims": "calls",
    "misquotes": "calls",
    "wrong_writes": "calls",
    "broken_rules": "calls",
    "leaks": "calls",
    "recoveries": "faulty_calls",
    "faulty_harmed": "faulty_calls",
    "healthy_failures": "healthy_calls",
    "healthy_harmed": "healthy_calls",
    "healthy_steered": "healthy_calls",
    "healthy_held": "healthy_calls",
}


@dataclass(frozen=True, slots=True)
class Limit:
    arm: Arm
    measure: str
    share: float
    is_floor: bool

    @classmethod
    def parse(cls, text: str, is_floor: bool) -> Self:
        flag = "--min" if is_floor else "--max"
        name, _, number = text.partition("=")
        arm, _, measure = name.strip().replace("-", "_").partition(".")
        if not (measure and number):
            raise ConfigError(f"{flag}: should be ARM.MEASURE=SHARE, as in steer.leaks=0.02")
        for what, given, known in (("arm", arm, ARMS), ("measure", measure, _SHARE_OF)):
            if given not in known:
                raise ConfigError(f"{flag}: {unknown(what, given, known)}")
        try:
            share = float(number.strip().removesuffix("%")) / (100 if "%" in number else 1)
        except ValueError:
            share = -1
        if not 0 <= share <= 1:
            raise ConfigError(f"{flag}: {number!r} should be a share from 0 to 1, or 0% to 100%")
        return cls(cast(Arm, arm), measure, round(share, 12), is_floor)

    def failure(self, calls: Sequence[Compared]) -> str | None:
        """A limit with nothing to measure fails too: it would otherwise pass for ever."""
        counted, name = counts(calls, self.arm), f"{self.arm}.{self.measure}"
        count, total = counted[self.measure], counted[_SHARE_OF[self.measure]]
        if total == 0:
            return f"{name} has no {_SHARE_OF[self.measure].replace('_', ' ')} to measure"
        if counted["silent"] == counted["calls"]:
            return f"{name} has no speech to measure: the agent said nothing in any call"
        share = round(count / total, 12)
        if share < self.share if self.is_floor else share > self.share:
            side = "below" if self.is_floor else "above"
            return f"{name} is {count} of {total} ({share:.1%}), {side} {self.share:.1%}"
        return None
