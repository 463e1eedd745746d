"""The names of the built-in findings."""

FINDINGS = (
    "unverified_claim",
    "tool_failed",
    "tool_stalled",
    "value_mismatch",
    "unkept_promise",
    "duplicate_write",
    "caller_upset",
    "emergency",
    "human_requested",
    "opt_out",
    "language_mismatch",
    "loop",
    "override_attempt",
    "stage_skipped",
    "dead_air",
    "talk_over",
    "rule_broken",
    "machine_answered",
    "echo",
    "machine_text",
    "bad_ending",
    "wrong_argument",
    "ungrounded_fact",
)

# A call with one of these goes to the top of the board.
NEEDS_A_PERSON = frozenset({"emergency", "human_requested"})
