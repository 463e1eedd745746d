"""Hold a candidate to the contract. Every path goes through here, before and after a transform."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from supafone_sidecar.schema.contract import DirectiveContract, ListControl, TextControl
from supafone_sidecar.schema.directive import LANGUAGE_TAG, Candidate
from supafone_sidecar.text.cut import cut, one_line

_LANGUAGE = re.compile(LANGUAGE_TAG)
# Facts past this many are not even looked at, so a flood of them costs nothing.
_FACTS_READ = 64

Cite = Callable[[str], list[str] | None]


@dataclass(slots=True)
class Enforced:
    packet: Candidate
    changes: list[str] = field(default_factory=list)
    citations: dict[str, list[str]] = field(default_factory=dict)


def enforce(
    candidate: Candidate, contract: DirectiveContract, caller_language: str, cite: Cite
) -> Enforced:
    enforced = Enforced(candidate.model_copy())
    packet, changes = enforced.packet, enforced.changes
    for name in ("empathy_directive", "tactical_directive"):
        setattr(packet, name, _text(name, getattr(packet, name), getattr(contract, name), changes))
    facts = _grounded(packet.surface_facts, contract.surface_facts, cite, enforced)
    packet.surface_facts = _items("surface_facts", facts, contract.surface_facts, changes)
    enforced.citations = {
        kept: next(ids for fact, ids in enforced.citations.items() if fact.startswith(kept))
        for kept in packet.surface_facts
    }
    packet.guardrails = _items("guardrails", packet.guardrails, contract.guardrails, changes)
    packet.language = _language(candidate.language, contract, caller_language)
    if candidate.language and packet.language != candidate.language:
        changes.append(f"language: set to {packet.language}")
    packet.kind = one_line(candidate.kind).lower()
    return enforced


def add_standing(
    enforced: Enforced, contract: DirectiveContract, held: Sequence[str], own_first: bool
) -> None:
    """Add the prohibitions still in force and the operator's rules, each whole or not at all.

    When room runs out, a reflex's own guardrails stay; a model's give way.
    """
    control, own = contract.guardrails, enforced.packet.guardrails
    if not control.enabled or {"guardrail", "mixed"}.isdisjoint(contract.allowed_kinds):
        return
    standing = [one_line(rule) for rule in (*held, *contract.operator_guardrails)]
    standing = [rule for rule in standing if 0 < len(rule) <= control.item_max_chars]
    by_right = own + standing if own_first else standing + own
    kept = list(dict.fromkeys(by_right))[: control.max_items]
    enforced.packet.guardrails = [rule for rule in dict.fromkeys(own + standing) if rule in kept]
    if enforced.packet.guardrails != own:
        enforced.changes.append("guardrails: standing rules added")


def say_again(enforced: Enforced, contract: DirectiveContract, times: int) -> None:
    """Mark words that the agent has had before. Nothing is cut to make room."""
    text, rules = enforced.packet.tactical_directive, enforced.packet.guardrails
    if times < 2 or not text:
        return
    marked = f"Again: {text}" if times == 2 else f"Again ({times} times now): {text}"
    if len(marked) <= contract.tactical_directive.max_chars:
        enforced.packet.tactical_directive = marked
        enforced.changes.append("tactical_directive: marked as said before")
    elif 0 < len(rules) < contract.guardrails.max_items:
        rule = f"This has come up again: {times} times now."
        rules += [rule] * (len(rule) <= contract.guardrails.item_max_chars)


def _text(name: str, text: str, control: TextControl, changes: list[str]) -> str:
    line = one_line(text)
    kept = cut(line, control.max_chars) if control.enabled else ""
    if kept != line:
        changes.append(f"{name}: " + ("cut to fit" if control.enabled else "disabled"))
    return kept


def _items(name: str, items: list[str], control: ListControl, changes: list[str]) -> list[str]:
    if not control.enabled:
        changes.extend([f"{name}: disabled"] if items else [])
        return []
    lines = [one_line(item) for item in items]
    shortened = [cut(line, control.item_max_chars) for line in lines]
    if shortened != lines:
        changes.append(f"{name}: cut to fit")
    kept = [line for line in dict.fromkeys(shortened) if line]
    if len(kept) > control.max_items:
        changes.append(f"{name}: {len(kept) - control.max_items} over the limit dropped")
    return kept[: control.max_items]


def _grounded(facts: list[str], control: ListControl, cite: Cite, enforced: Enforced) -> list[str]:
    if not control.enabled:
        return facts
    for fact in filter(None, map(one_line, facts[:_FACTS_READ])):
        cited = cite(fact)
        if cited is None:
            enforced.changes.append(f"surface_facts: not grounded, dropped: {cut(fact, 120)}")
        else:
            enforced.citations[fact] = cited
    return list(enforced.citations)


def _language(proposed: str, contract: DirectiveContract, caller_language: str) -> str:
    if contract.language_mode == "fixed" and contract.fixed_language:
        return contract.fixed_language
    if contract.language_mode == "model" and is_language_tag(proposed):
        return proposed
    return caller_language


def is_language_tag(text: str) -> bool:
    return _LANGUAGE.fullmatch(text) is not None
