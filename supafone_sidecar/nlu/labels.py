"""The questions that the encoder answers. `training/data/README.md` defines each label."""

HEADS = {
    "caller": """emergency crisis opt_out human upset worried override yes no request asks_done
        goodbye language machine repeat checks""".split(),
    "act": """done status promise lookup followup failure pending offer slots ask empathy
        emergency_advice opt_out_ack yes goodbye routine""".split(),
    "action": "book change cancel pay refund send handoff record verify hangup any".split(),
    "kind": "read write check internal".split(),
    "outcome": "succeeded refused needs_input already_done acknowledged timeout broken".split(),
}
MANY_APPLY = ("caller", "act")
"""Any number of these heads' labels may apply at once. In the others, exactly one does."""
