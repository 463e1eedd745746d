"""Tool definitions in OpenAI, Anthropic or MCP form, as Chat Completions takes them."""

import difflib
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field

from supafone_sidecar.schema.limits import MAX_DECLARED
from supafone_sidecar.schema.plain_json import plain_json
from supafone_sidecar.schema.settings import unknown
from supafone_sidecar.simulate.reading import read_file

_NAME = re.compile(r"[A-Za-z0-9_.-]{1,128}")
_KEPT = ("name", "description", "strict")
_SCHEMAS = ("parameters", "input_schema", "inputSchema")


def tool_definition(given: Any) -> dict[str, Any]:
    tool = given.get("function", given) if isinstance(given, Mapping) else None
    if not isinstance(tool, Mapping) or not isinstance(tool.get("name"), str):
        raise ValueError("a tool definition is an object with a name")
    if not _NAME.fullmatch(name := tool["name"]):
        raise ValueError(f"the name {name[:80]!r} should be letters, digits, _ and -")
    known = (*_KEPT, *_SCHEMAS)
    # Vendors add keys of their own, so only a near miss is taken for a mistake.
    for key in map(str, tool):
        if key not in known and difflib.get_close_matches(key.lower(), known, cutoff=0.85):
            raise ValueError(f"{name}: {unknown('key', key, known)}")
    if not isinstance(tool.get("description"), str | None):
        raise ValueError(f"{name}: description should be text")
    schema = next(filter(None, map(tool.get, _SCHEMAS)), {"type": "object", "properties": {}})
    if not isinstance(schema, Mapping) or schema.get("type", "object") != "object":
        raise ValueError(f"{name}: parameters should be a JSON Schema whose type is object")
    function = {key: tool[key] for key in _KEPT if tool.get(key) is not None}
    return {"type": "function", "function": plain_json({**function, "parameters": schema})}


def _named_once(tools: tuple[dict[str, Any], ...]) -> tuple[dict[str, Any], ...]:
    for name, count in Counter(tool["function"]["name"] for tool in tools).items():
        if count > 1:
            raise ValueError(f"{name} is defined twice")
    return tools


Tools = Annotated[
    tuple[Annotated[dict[str, Any], BeforeValidator(tool_definition)], ...],
    Field(max_length=MAX_DECLARED),
    AfterValidator(_named_once),
]


class _ToolsFile(BaseModel):
    tools: Tools


def read_tools(path: Path) -> tuple[dict[str, Any], ...]:
    """A list of tool definitions, bare or under `tools`."""
    return read_file(path, _ToolsFile, "tools").tools
