"""One call as a state machine. No I/O, no clock, no asyncio: events in, decisions out."""
