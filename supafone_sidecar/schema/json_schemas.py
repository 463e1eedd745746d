"""The language-neutral JSON Schemas. `make contracts` writes them to `contracts/`."""

import json
import sys
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, TypeAdapter
from pydantic.json_schema import JsonSchemaMode

from supafone_sidecar.schema.belief import Belief
from supafone_sidecar.schema.contract import DirectiveContract
from supafone_sidecar.schema.directive import Directive
from supafone_sidecar.schema.events import ClientEvent
from supafone_sidecar.schema.frames import ServerFrame
from supafone_sidecar.schema.record import CallReport, Record
from supafone_sidecar.schema.scenario import Scenario

_DIALECT = "https://json-schema.org/draft/2020-12/schema"
_SHAPES: dict[str, tuple[Any, JsonSchemaMode]] = {
    "event": (Annotated[ClientEvent, Field(title="Event")], "validation"),
    "contract": (DirectiveContract, "validation"),
    "scenario": (Scenario, "validation"),
    "directive": (Directive, "serialization"),
    "belief": (Belief, "serialization"),
    "record": (Record, "serialization"),
    "report": (CallReport, "serialization"),
    "frame": (Annotated[ServerFrame, Field(title="ServerFrame")], "serialization"),
}


def json_schemas() -> dict[str, Any]:
    """By file name."""
    return {
        f"{name}.schema.json": {
            "$schema": _DIALECT,
            **_tagged(TypeAdapter(shape).json_schema(mode=mode)),
        }
        for name, (shape, mode) in _SHAPES.items()
    }


def _tagged(schema: dict[str, Any]) -> dict[str, Any]:
    """In Python `type` has a default; on the wire it is required."""
    for shape in schema.get("$defs", {}).values():
        if "const" in shape.get("properties", {}).get("type", {}):
            shape["required"] = list(dict.fromkeys(["type", *shape.get("required", [])]))
    return schema


if __name__ == "__main__":
    for file_name, document in json_schemas().items():
        Path(sys.argv[1], file_name).write_text(json.dumps(document, indent=2) + "\n")
