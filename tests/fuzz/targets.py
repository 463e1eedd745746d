"""Our parsers under damaged input. Each target takes bytes, and raises only on a real fault."""

import copy
import io
import json

from supafone_sidecar.core.call import Call
from supafone_sidecar.demo.client import CALLS
from supafone_sidecar.live.supercharge import make_setup
from supafone_sidecar.reasoner.model import ModelError
from supafone_sidecar.reasoner.reply import read_into
from supafone_sidecar.redaction.redactor import Redactor
from supafone_sidecar.reflexes import built_in
from supafone_sidecar.replay.native import NativeFile
from supafone_sidecar.replay.recording import Recording
from supafone_sidecar.schema.errors import EventError
from supafone_sidecar.schema.events import ModelReply
from supafone_sidecar.schema.parse import event_json, parse_event, stored_event
from tests.adapters.frameworks.test_readers import CAPTURES as FRAMEWORK_CAPTURES
from tests.adapters.wire.hosted import EXPORTS
from tests.adapters.wire.test_native_files import CAPTURES
from tests.replay.test_replay import MESSAGES
from tests.support.packets import packet

SETUP = make_setup("medical_frontdesk")
OWN = [[json.loads(line) for line in path.read_bytes().splitlines()] for path in CALLS.values()]
NATIVE = [*CAPTURES.items(), *FRAMEWORK_CAPTURES.items(), *((n, [e]) for n, e in EXPORTS.items())]
REPLIES = [packet(), {"belief": {"intent": "x"}, "directive": packet(), "findings": ["loop"]}]
ODD = [None, True, -1, 0, 1e308, 2**70, "", " ", "\0", "٣²", "9" * 5000, [], {}, [[]], [None], [{}]]
ODD += [{"type": []}, "{", '{"a": NaN}', "0000-00-00T25:61", "2026-13-45", "$1e999", "99:99 pm"]


def damaged(value, data):
    """A copy, with some of its parts replaced as the bytes direct."""
    holder, data = [copy.deepcopy(value)], iter(data)
    for high, low, how in zip(data, data, data, strict=False):
        places = list(_places(holder))
        parent, key = places[(high * 256 + low) % len(places)]
        if how < 200:
            parent[key] = copy.deepcopy(ODD[how % len(ODD)])
        elif how < 220 and parent is not holder:
            del parent[key]
        else:
            said = bytes(byte for _, byte in zip(range(how - 200), data, strict=False))
            parent[key] = f"{parent[key]} {said.decode(errors='replace')}"[-500:]
    return holder[0]


def _places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from _places(value[key])


def _pick(samples, data):
    sample = samples[data[0] % len(samples)] if data else samples[0]
    return sample, data[1:]


def _decide(events):
    """Whatever parses must mask, decide and store with no fault."""
    call, redactor = Call("c1", SETUP, built_in()), Redactor()
    for number, event in enumerate(events):
        try:
            event = event if isinstance(event, ModelReply) else parse_event(event)
        except EventError:
            continue
        event.id = f"n{number}"
        redactor.mask(event)
        for record in call.apply(stored_event(event_json(event))).records:
            record.model_dump_json()
        call.deadline()
        if call.reflexes.faults:
            raise call.reflexes.faults[0][1]


def _listed(value):
    return value if isinstance(value, list) else [value]


def events(data):
    _decide(_listed(damaged(*_pick(OWN, data))))


def files(data):
    sample, rest = _pick([*OWN, MESSAGES, *(values for _, values in NATIVE)], data)
    text = json.dumps(damaged(sample, rest[2:]), indent=len(data) % 2 or None).encode()
    if len(rest) > 1 and rest[0] % 2:
        at = rest[1] * len(text) // 256
        text = text[:at] + rest + text[at:]
    read = Recording(io.BufferedReader(io.BytesIO(text)), "file")
    _decide([event for _, event in read if not isinstance(event, EventError)])


def native(data):
    (runtime, values), rest = _pick(NATIVE, data)
    file, read = NativeFile(runtime, "file"), []
    for value in _listed(damaged(values, rest)):
        try:
            read += file.read(value) or []
        except EventError:
            continue
    _decide(read + file.finish())


def model_replies(data):
    for text in (json.dumps(damaged(*_pick(REPLIES, data))), data.decode(errors="replace")):
        reply = ModelReply(call_id="c1", trigger="n1", seen=9, model={"name": "m"})
        try:
            read_into(reply, text)
        except ModelError:
            continue
        _decide([*OWN[0][:3], reply])


TARGETS = {target.__name__: target for target in (events, files, native, model_replies)}
