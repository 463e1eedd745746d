"""Reads the cards of the remote specialists that the policy allows. Needs the `desk` extra."""

import asyncio
import importlib
from types import ModuleType

from supafone_sidecar.desk.team.roster import Roster
from supafone_sidecar.desk.team.schema import Agent
from supafone_sidecar.schema.errors import ConfigError, SidecarError, install_command

_CARD_SECONDS = 10.0


def with_extra(module: str, purpose: str) -> ModuleType:
    try:
        return importlib.import_module(f"{__package__}.{module}")
    except ModuleNotFoundError as error:
        if (error.name or "").startswith("supafone_sidecar"):
            raise
        raise ConfigError(f"{purpose} needs the desk extra: {install_command('desk')}") from None


async def read_cards(roster: Roster) -> None:
    agents = [
        agent
        for name, agent in roster.agents.items()
        if agent.agent_type == "a2a_agent" and name in roster.policy.specialists
    ]
    if not agents:
        return
    # The SDK is slow to import, and the loop may be carrying a call.
    client = await asyncio.to_thread(with_extra, "client", "an a2a_agent")

    async def read(agent: Agent) -> None:
        try:
            remote = await client.A2ASpecialist.at(
                agent, min(roster.policy.timeout_seconds, _CARD_SECONDS)
            )
            roster.unreachable.pop(agent.name, None)
        except SidecarError as error:
            remote, roster.unreachable[agent.name] = None, str(error)
        if old := roster.remotes.pop(agent.name, None):
            roster.retired.append(old)
        if remote:
            roster.remotes[agent.name] = remote

    await asyncio.gather(*map(read, agents))
    while roster.retired and not roster.running:
        await roster.retired.pop().aclose()


async def close_remotes(roster: Roster) -> None:
    remotes = [*roster.retired, *roster.remotes.values()]
    roster.retired.clear()
    roster.remotes.clear()
    await asyncio.gather(*(remote.aclose() for remote in remotes))
