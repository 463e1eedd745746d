"""Short ways to write a call's events, and to play them through the core."""

from itertools import count

from supafone_sidecar.core.call import Call
from supafone_sidecar.live.supercharge import make_setup
from supafone_sidecar.reflexes import with_built_in
from supafone_sidecar.schema.parse import STORED_EVENTS, parse_event


def caller(text, **fields):
    return {"type": "transcript", "speaker": "caller", "text": text, **fields}


def agent(text, **fields):
    return {"type": "transcript", "speaker": "agent", "text": text, **fields}


def tool_call(name, tool_call_id="t1", arguments=None, **fields):
    called = {"tool_call_id": tool_call_id, "name": name, "arguments": arguments or {}}
    return {"type": "tool_call", **called, **fields}


def tool_result(name, result, tool_call_id="t1", **fields):
    returned = {"tool_call_id": tool_call_id, "name": name, "result": result}
    return {"type": "tool_result", **returned, **fields}


def failed_booking():
    return [
        caller("Please book me in for Tuesday at three."),
        tool_call("book_appointment", arguments={"day": "Tuesday", "time": "15:00"}),
        tool_result("book_appointment", {"error": "slot taken"}),
    ]


def numbered(events, call_id="c1"):
    """With a call id, ids e1, e2… and times one second apart, where they have none."""
    return [
        {"call_id": call_id, "id": f"e{n}", "ts": float(n), **event}
        for n, event in enumerate(events, 1)
    ]


class Played:
    """A call in the core alone. An event with no `ts` comes one second after the last."""

    def __init__(self, contract=None, scenario=None, reflexes=(), **setup):
        setup = make_setup(scenario, contract, reflexes=reflexes, **setup)
        self.call = Call("c1", setup, with_built_in(reflexes))
        self.records = []
        self._numbers = count(1)

    def play(self, *events):
        """The records that these events led to."""
        before = len(self.records)
        for event in events:
            filled = {"id": f"e{next(self._numbers)}", "ts": self.call.state.now + 1, **event}
            step = self.call.apply(parse_event({"call_id": "c1", **filled}, STORED_EVENTS))
            self.records += step.records
            assert not self.call.reflexes.faults, self.call.reflexes.faults
        return self.records[before:]

    def findings(self, *events):
        """The findings that these events raised to the application."""
        return [name for record in self.play(*events) if record.alert for name in record.findings]
