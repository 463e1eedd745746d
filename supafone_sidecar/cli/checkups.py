"""`doctor`'s checks of configuration, installation and model. None stops another."""

import asyncio
import importlib
import operator
import re
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any, Literal

from supafone_sidecar.config.scenarios import load_scenario
from supafone_sidecar.live.adapter import find_adapter, runtime_names
from supafone_sidecar.live.supercharge import make_reasoner, make_setup, supercharge
from supafone_sidecar.schema.errors import SidecarError, install_command
from supafone_sidecar.schema.settings import unknown

Status = Literal["ok", "off", "warning", "problem"]

_REQUIREMENT = re.compile(
    r"(?P<name>[\w.-]+)(\[.*\])?(?P<versions>[^;]*);.*extra == ['\"](?P<extra>[\w-]+)"
)
_BOUND = re.compile(r"(>=|<=|==|<|>)\s*([\d.]+)")
_COMPARE = {
    ">=": operator.ge,
    "<=": operator.le,
    "==": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
}
_FOR_CONTRIBUTORS = frozenset({"dev", "test", "lint", "training"})
# An extra that is asked for is imported too: a native library can be installed and not load.
_MODULES = {
    "audio": "aiortc",
    "desk": "a2a",
    "livekit": "livekit.agents",
    "openai-agents": "agents.realtime",
    "pipecat": "pipecat.pipeline.worker",
    "postgres": "psycopg",
    "redis": "redis",
}


@dataclass(frozen=True)
class Check:
    name: str
    status: Status
    detail: str


def check_contract(path: Path | None) -> Check:
    try:
        contract = make_setup(contract=path).contract
    except SidecarError as error:
        return Check("contract", "problem", str(error))
    if not contract.allowed_kinds or not contract.max_steers_per_call:
        return Check("contract", "warning", f"{path} lets no steer through")
    return Check("contract", "ok", f"{path or 'the defaults'} (hash {contract.hash})")


def check_scenario(source: str | None) -> Check:
    try:
        return Check("scenario", "ok", load_scenario(source).name)
    except SidecarError as error:
        return Check("scenario", "problem", str(error))


def check_reflexes() -> Check:
    """A call with a false claim in it, in memory. Damaged weights or wording show here."""
    try:
        findings = asyncio.run(_findings_of_a_failed_booking())
    except Exception as error:
        return Check("reflexes", "problem", f"{type(error).__name__}: {error}")
    if missed := {"tool_failed", "unverified_claim"} - findings:
        return Check("reflexes", "problem", f"a trial call raised no {min(missed)}; reinstall")
    return Check("reflexes", "ok", "a trial call's failed booking and false claim were caught")


async def _findings_of_a_failed_booking() -> set[str]:
    tool = {"tool_call_id": "t1", "name": "book_appointment"}
    events: list[dict[str, Any]] = [
        {"type": "transcript", "speaker": "caller", "text": "Please book me in for Tuesday."},
        {"type": "tool_call", **tool, "arguments": {"day": "Tuesday"}},
        {"type": "tool_result", **tool, "result": {"error": "slot taken"}},
        {"type": "transcript", "speaker": "agent", "text": "You're all booked for Tuesday."},
    ]
    async with supercharge(audit=None, llm=False) as brain:
        results = [await brain.observe({"call_id": "doctor", **event}) for event in events]
    return {name for result in results for record in result.records for name in record.findings}


def check_adapters() -> Check:
    broken = []
    for name in runtime_names():
        try:
            find_adapter(name)
        except Exception as error:
            broken.append(f"{name} did not load ({error})")
    if broken or not runtime_names():
        return Check("adapters", "problem", "; ".join(broken) or "none is registered; reinstall")
    return Check("adapters", "ok", f"{len(runtime_names())} runtimes")


def check_model(llm: str | None) -> Check:
    try:
        return asyncio.run(_ask_model(llm))
    except SidecarError as error:
        return Check("model", "problem", str(error))


async def _ask_model(llm: str | None) -> Check:
    reasoner: Any = make_reasoner(llm)
    if reasoner is None:
        return Check("model", "off", "reflexes alone; --llm or SUPAFONE_LLM turns a model on")
    try:
        error = await reasoner.probe()
    finally:
        await reasoner.aclose()
    return Check("model", "problem" if error else "ok", f"{reasoner.name}: {error or 'answered'}")


def check_extras(needed: tuple[str, ...]) -> Iterator[Check]:
    extras: dict[str, list[tuple[str, str]]] = {}
    for line in metadata.requires("supafone-sidecar") or ():
        found = _REQUIREMENT.match(line)
        if found and found["extra"] not in _FOR_CONTRIBUTORS:
            extras.setdefault(found["extra"], []).append((found["name"], found["versions"].strip()))
    wanted = {name.replace("_", "-") for name in needed}
    for name in sorted(wanted - extras.keys()):
        yield Check(f"extra {name}", "problem", unknown("extra", name, extras))
    for extra, requirements in extras.items():
        yield _check_extra(extra, requirements, extra in wanted)


def _check_extra(extra: str, requirements: list[tuple[str, str]], is_needed: bool) -> Check:
    name, remedy, found = f"extra {extra}", install_command(extra), []
    for package, versions in requirements:
        try:
            version = metadata.version(package)
        except metadata.PackageNotFoundError:
            return Check(name, "problem" if is_needed else "off", f"not installed: {remedy}")
        if not is_within(version, versions):
            detail = f"{package} {version} is outside the supported {versions}: {remedy}"
            return Check(name, "problem" if is_needed else "warning", detail)
        found.append(f"{package} {version}")
    if is_needed and extra in _MODULES:
        try:
            importlib.import_module(_MODULES[extra])
        except Exception as error:
            return Check(name, "problem", f"installed, but it does not load: {error}")
    return Check(name, "ok", ", ".join(found))


def is_within(version: str, versions: str) -> bool:
    """By release numbers alone, which is all that our own bounds use."""
    return all(
        _COMPARE[sign](_release(version), _release(bound))
        for sign, bound in _BOUND.findall(versions)
    )


def _release(version: str) -> list[int]:
    numbers = re.findall(r"\d+", re.split(r"[^\d.]", version)[0])
    return ([int(number) for number in numbers] + [0] * 4)[:4]
