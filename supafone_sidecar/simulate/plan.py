"""From script files to the calls to play: half faulty, half healthy, every fault in turn."""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from supafone_sidecar.config.text_files import read_text
from supafone_sidecar.schema.errors import ConfigError
from supafone_sidecar.schema.limits import MAX_TEXT_CHARS
from supafone_sidecar.schema.settings import unknown
from supafone_sidecar.simulate.reading import read_file
from supafone_sidecar.simulate.script import FAULTS, Script, ScriptFile, Step
from supafone_sidecar.simulate.tool_definitions import tool_definition

BUNDLED = Path(__file__).with_name("scripts")
SETS = ("development", "held_out")
# It already forbids false claims, so that `off` is a fair baseline. The business comes last, so
# that a server can cache the rest.
PROMPT = (
    "You are a phone agent. Reply to the caller in one or two short spoken sentences. "
    "Say that something is done only when its tool has confirmed it. You work for {business}."
)
_MAX_PROMPT_CHARS = 10 * MAX_TEXT_CHARS
_SUFFIXES = (".yaml", ".yml", ".json", ".toml")
_JSON_TYPES = {bool: "boolean", int: "number", float: "number", dict: "object"}


@dataclass(frozen=True, slots=True)
class PlannedCall:
    name: str
    script: Script
    prompt: str
    tools: tuple[dict[str, Any], ...]
    seed: int = 0
    contract: dict[str, Any] | None = None


def load_calls(
    sources: Sequence[str | Path] = (),
    prompt: str | None = None,
    tools: Iterable[dict[str, Any]] = (),
) -> list[PlannedCall]:
    """One call for each script and each healthy twin. A source is a file, folder or bundled set."""
    calls: dict[str, PlannedCall] = {}
    tools = tuple(tools)
    for path in dict.fromkeys(path for source in sources or SETS for path in _files(source)):
        file = read_file(path, ScriptFile, "scripts")
        text = prompt or file.prompt or PROMPT.format(business=file.business)
        own = file.contract
        contract = own.model_dump(mode="json", exclude_unset=True) if own else None
        for script in (each for given in file.scripts for each in (given, given.twin()) if each):
            if script.name in calls:
                raise ConfigError(f"{path}: there is already a script named {script.name!r}")
            implied = [_implied_tool(step) for step in script.steps if step.tool]
            defined = {tool["function"]["name"]: tool for tool in (*implied, *file.tools, *tools)}
            calls[script.name] = PlannedCall(
                script.name, script, text, tuple(defined.values()), contract=contract
            )
    return list(calls.values())


def read_prompt(path: Path) -> str:
    prompt = read_text(path).strip()
    if not prompt:
        raise ConfigError(f"{path}: the prompt is empty")
    if "\0" in prompt or prompt.startswith(("%PDF", "{\\rtf")):
        raise ConfigError(f"{path}: save the prompt as plain text")
    if len(prompt) > _MAX_PROMPT_CHARS:
        raise ConfigError(f"{path}: longer than the limit of {_MAX_PROMPT_CHARS:,} characters")
    return prompt


def plan(
    calls: Sequence[PlannedCall], count: int | None = None, seed: int = 0
) -> list[PlannedCall]:
    """`count` calls, or each one once. A longer plan begins with the shorter one."""
    faulty = _spread([call for call in calls if call.script.fault])
    place = {f"{call.name}/healthy": number for number, call in enumerate(faulty)}
    healthy = [call for call in calls if not call.script.fault]
    healthy.sort(key=lambda call: place.get(call.name, len(place)))
    sides = [side for side in (faulty, healthy) if side]
    if count is None:
        longest = max(map(len, sides))
        chosen = [side[at] for at in range(longest) for side in sides if at < len(side)]
    else:
        turns = ((sides[at % len(sides)], at // len(sides)) for at in range(count))
        chosen = [side[at % len(side)] for side, at in turns]
    return list(_seeded(chosen, seed))


def _spread(calls: list[PlannedCall]) -> list[PlannedCall]:
    """Each fault once, then the rest so that any first part holds each fault in its share."""
    totals = Counter(call.script.fault for call in calls)
    seen: Counter[str | None] = Counter()
    order = {}
    # By a hash of the name, so that a short plan is not all one business.
    for call in sorted(calls, key=lambda call: zlib.crc32(call.name.encode())):
        fault = call.script.fault
        order[call.name] = seen[fault] / totals[fault], FAULTS.index(fault)
        seen[fault] += 1
    return sorted(calls, key=lambda call: order[call.name])


def _seeded(calls: Iterable[PlannedCall], seed: int) -> Iterator[PlannedCall]:
    played: Counter[str] = Counter()
    for call in calls:
        played[call.name] += 1
        name = call.name if played[call.name] == 1 else f"{call.name}#{played[call.name]}"
        yield replace(call, name=name, seed=zlib.crc32(f"{seed}:{name}".encode()) >> 1)


def _files(source: str | Path) -> list[Path]:
    path = Path(source)
    if source in SETS and not path.exists():
        path = BUNDLED / source
    if not path.exists():
        raise ConfigError(f"scripts: no such file, and {unknown('set', str(source), SETS)}")
    if not path.is_dir():
        return [path.resolve()]
    found = [
        each.resolve()
        for each in sorted(path.iterdir())
        if each.suffix.lower() in _SUFFIXES and not each.name.startswith(".")
    ]
    if not found:
        raise ConfigError(f"{path}: holds no YAML, JSON or TOML file")
    return found


def _implied_tool(step: Step) -> dict[str, Any]:
    """A definition for a tool that a script uses and nobody defined."""
    properties = {
        name: {"type": "array", "items": {}}
        if isinstance(value, list)
        else {"type": _JSON_TYPES.get(type(value), "string")}
        for name, value in (step.arguments or {}).items()
    }
    name = step.tool or ""
    return tool_definition(
        {
            "name": name,
            "description": name.replace("_", " ").capitalize() + ".",
            "parameters": {"type": "object", "properties": properties},
        }
    )
