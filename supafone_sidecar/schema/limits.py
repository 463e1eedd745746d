"""Stated limits, each well above what a real call brings."""

MAX_FRAME_BYTES = 2 * 1024 * 1024
MAX_TEXT_CHARS = 50_000
MAX_ID_CHARS = 256
MAX_NESTING = 64
MAX_EVENTS_PER_CALL = 100_000
MAX_LIVE_CALLS = 20_000
MAX_DECLARED = 1000
"""Tools in a `call_start`, and rules in a contract."""
MAX_EVENTS_PER_REQUEST = 20_000
