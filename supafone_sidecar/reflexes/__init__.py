"""The built-in reflexes: one detector a file, named after its finding."""

import importlib
from collections.abc import Sequence
from functools import cache

from supafone_sidecar.core.reflex import Reflex
from supafone_sidecar.schema.findings import FINDINGS


@cache
def built_in() -> tuple[type[Reflex], ...]:
    """Import every reflex and load its weights, so that no call waits for that."""
    return tuple(map(_load, FINDINGS))


def with_built_in(own: Sequence[type[Reflex]] = ()) -> tuple[type[Reflex], ...]:
    """An application's reflexes join the built-in ones, and replace any of the same name."""
    return tuple({kind.name: kind for kind in (*built_in(), *own)}.values())


def _load(name: str) -> type[Reflex]:
    module = importlib.import_module(f"{__name__}.{name}")
    kind: type[Reflex] = getattr(module, name.title().replace("_", ""))
    return kind
