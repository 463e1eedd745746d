"""What the read step makes of one tool call or result."""

from supafone_sidecar.nlu.encoder import shared_encoder
from supafone_sidecar.nlu.tool_kind import kind_of
from supafone_sidecar.nlu.tool_outcome import outcome_of
from supafone_sidecar.schema.parse import parse_event
from supafone_sidecar.schema.tools import ToolSpec
from tests.support.calls import tool_result


def kind(name, arguments=None, **declared):
    return kind_of(name, arguments, ToolSpec(name=name, **declared), shared_encoder().encode)


def outcome(result, name="book_table", ok=None, state=None, encode=None, **declared):
    """`encode` stands for the encoder in reading the result, though not the tool's name."""
    event = parse_event(tool_result(name, result, call_id="c1", ok=ok, state=state))
    spec, encode = ToolSpec(name=name, **declared), encode or shared_encoder().encode
    return outcome_of(event, name, kind(name, **declared), spec, encode)
