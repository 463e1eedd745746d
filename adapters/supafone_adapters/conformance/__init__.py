"""Checks that every adapter has to pass, ours or yours.

    python -m supafone_adapters.conformance RUNTIME [--sample EVENTS.jsonl]

or, in a test, `assert problems(MyAdapter(), sample) == []`. A sample is one call's native events.
Without one, only what needs no knowledge of the runtime is checked.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from supafone_adapters.conformance.checks import CHECKS
from supafone_sidecar.live.adapter import Adapter

__all__ = ["problems"]


def problems(adapter: Adapter, sample: Sequence[Mapping[str, Any]] = ()) -> list[str]:
    """What is wrong with the adapter, each under the name of the check that found it."""
    found = []
    for check in CHECKS:
        try:
            found += [f"{check.__name__}: {problem}" for problem in check(adapter, sample)]
        except Exception as error:
            found.append(f"{check.__name__}: raised {type(error).__name__}: {error}")
    return list(dict.fromkeys(found))
