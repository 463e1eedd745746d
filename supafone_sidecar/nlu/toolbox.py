"""The tools that an agent is known to have, and what each of them is for."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice

from supafone_sidecar.nlu import inputs
from supafone_sidecar.nlu.texts import Encode, Text
from supafone_sidecar.nlu.tool_kind import kind_of
from supafone_sidecar.schema.events import ToolCall, ToolResult
from supafone_sidecar.schema.readings import ToolKind
from supafone_sidecar.schema.tools import ToolSpec

_MOST_DECLARED, _MOST_DESCRIBED = 40, 128
_IS_A_CALENDAR = 0.6
# No head says that a look-up finds free slots, so it is asked which of these it would back.
_FINDS_A_RECORD = Text("Let me look up your account.")
_FINDS_SLOTS = (
    Text("Let me check which times are available."),
    Text("Let me see what openings we have."),
)


@dataclass(slots=True)
class _Tool:
    spec: ToolSpec | None
    text: Text
    kind: ToolKind | None = None
    """Called with no arguments. It is kept once the encoder has read the tool."""


class Toolbox:
    __slots__ = ("_tools", "specs")

    def __init__(self, specs: Mapping[str, ToolSpec]) -> None:
        self.specs = specs
        """The ledger's own, which a later declaration adds to."""
        self._tools: dict[str, _Tool] = {}

    def text(self, name: str) -> Text:
        return self._tool(name).text

    def attempt(self, event: ToolCall | ToolResult) -> Text:
        name = event.name or ""
        spec = self.specs.get(name)
        arguments = event.arguments if event.type == "tool_call" else {}
        return Text(inputs.tool_use(name, spec.description if spec else None, arguments))

    def declared(self, encode: Encode) -> dict[str, ToolKind]:
        return {name: self._kind(name, encode) for name in islice(self.specs, _MOST_DECLARED)}

    def hangup(self, encode: Encode) -> str:
        kinds = self.declared(encode).items()
        return next((name for name, kind in kinds if kind.action == "hangup"), "")

    def calendar(self, called: Iterable[tuple[str, ToolKind]], encode: Encode) -> str:
        """The look-up that finds free slots: the first such of `called`, or else one declared."""
        for name, kind in (*called, *self.declared(encode).items()):
            if kind.role == "read":
                tool = self.text(name)
                fits = sum(tool.backs(said, encode) for said in _FINDS_SLOTS) / len(_FINDS_SLOTS)
                if fits >= _IS_A_CALENDAR and fits > tool.backs(_FINDS_A_RECORD, encode):
                    return name
        return ""

    def _kind(self, name: str, encode: Encode) -> ToolKind:
        tool = self._tool(name)
        if tool.kind is None:
            read = tool.text.read(encode)
            kind = kind_of(name, {}, tool.spec, lambda _: read)
            if read is None:
                return kind
            tool.kind = kind
        return tool.kind

    def _tool(self, name: str) -> _Tool:
        spec, tool = self.specs.get(name), self._tools.get(name)
        if tool is None or tool.spec is not spec:
            if len(self._tools) >= _MOST_DESCRIBED:
                self._tools.clear()
            tool = _Tool(spec, Text(inputs.tool(name, spec.description if spec else None)))
            self._tools[name] = tool
        return tool
