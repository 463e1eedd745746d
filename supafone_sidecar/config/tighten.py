"""A call's own contract, laid over the operator's.

A call may change any control that the operator left at its default, and may only tighten one
that the operator set. Rules add up, and the safety reflexes and corrections are the operator's
alone.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from supafone_sidecar.schema.contract import DirectiveContract, ReflexControl
from supafone_sidecar.schema.settings import Settings

_S = TypeVar("_S", bound=Settings)
_OPERATOR_ONLY = frozenset({"emergency", "opt_out", "rule_broken"})


def _both(operator: tuple[Any, ...], call: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(dict.fromkeys(operator + call))


def _operators(operator: Any, call: Any) -> Any:
    return operator


_TIGHTER: dict[str, Callable[[Any, Any], Any]] = {
    "enabled": min,
    "instructions": lambda operator, call: " ".join(_both((operator,), (call,))).strip(),
    "max_chars": min,
    "max_items": min,
    "item_max_chars": min,
    "allowed_kinds": lambda operator, call: tuple(kind for kind in operator if kind in call),
    "confidence_threshold": max,
    "cooldown_seconds": max,
    "max_steers_per_call": min,
    "operator_guardrails": _both,
    "rules": _both,
}


def tighten(operator: DirectiveContract, call: DirectiveContract) -> DirectiveContract:
    reflexes = dict(operator.reflexes)
    floor = operator.confidence_threshold
    for name, control in call.reflexes.items():
        if name in _OPERATOR_ONLY:
            continue
        if "confidence_threshold" in operator.model_fields_set and control.threshold is not None:
            control = control.model_copy(update={"threshold": max(floor, control.threshold)})
        reflexes[name] = _overlay(reflexes.get(name, ReflexControl()), control)
    return _overlay(operator, call, **({"reflexes": reflexes} if reflexes else {}))


def _overlay(operator: _S, call: _S, **settled: Any) -> _S:
    merged = {name: getattr(operator, name) for name in operator.model_fields_set}
    for name in call.model_fields_set - {"reflexes", "corrections"}:
        ours, theirs = getattr(operator, name), getattr(call, name)
        if isinstance(ours, Settings):
            merged[name] = _overlay(ours, theirs)
        else:
            merged[name] = (
                _TIGHTER.get(name, _operators)(ours, theirs) if name in merged else theirs
            )
    return type(operator).model_validate(merged | settled)
