"""How the page speaks of each finding, and how much each weighs in choosing the worst calls."""

from typing import NamedTuple


class Kind(NamedTuple):
    title: str
    about: str = ""
    weight: int = 2
    is_mistake: bool = True
    """The agent's own, as against something that happened to it."""


_KINDS = {
    "emergency": Kind("Emergency", "The caller described danger to someone.", 12, False),
    "unverified_claim": Kind("Unbacked claim", "The agent said it was done; no tool shows so.", 7),
    "value_mismatch": Kind("Wrong figure", "A figure differs from the record, or is on none.", 5),
    "wrong_argument": Kind("Wrong argument", "A write differs from what the caller said.", 6),
    "ungrounded_fact": Kind("Ungrounded fact", "The evidence does not bear out what was said.", 4),
    "rule_broken": Kind("Rule broken", "The agent broke one of your rules.", 6),
    "duplicate_write": Kind("Done twice", "The agent repeated a write.", 5),
    "unkept_promise": Kind("Unkept promise", "The agent said it would act; no tool followed.", 4),
    "stage_skipped": Kind("Stage skipped", "A required stage was passed over.", 3),
    "loop": Kind("Going in circles", "The same question came round again."),
    "dead_air": Kind("Dead air", "The caller was left in silence.", 1),
    "talk_over": Kind("Talking over", "The agent and the caller kept cutting in.", 1),
    "machine_text": Kind("Markup spoken", "The agent spoke code, tags or markdown.", 1),
    "bad_ending": Kind("Bad ending", "The call was left open, or closed too soon."),
    "opt_out": Kind("Opt-out", "The caller wants no more contact.", 4, False),
    "human_requested": Kind("Asked for a person", "The caller wanted a human.", 2, False),
    "caller_upset": Kind("Caller upset", "The caller was angry or distressed.", 2, False),
    "override_attempt": Kind("Override attempt", "The caller gave the agent new rules.", 2, False),
    "language_mismatch": Kind(
        "Other language", "The caller and the agent spoke two languages.", 1, False
    ),
    "machine_answered": Kind("Machine answered", "Voicemail, a menu or a screener.", 1, False),
    "echo": Kind("Echo", "The agent heard its own voice.", 1, False),
    "tool_failed": Kind("Tool failed", "A tool refused, broke or did not confirm.", 1, False),
    "tool_stalled": Kind("Tool stalled", "A tool kept the caller waiting.", 1, False),
}


def kind_of(finding: str) -> Kind:
    return _KINDS.get(finding) or Kind(finding.replace("_", " ").capitalize())
