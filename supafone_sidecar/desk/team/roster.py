"""Who is on a desk, and who is eligible. Nothing that is said in a conversation changes it."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable, Mapping
from typing import Any, Protocol

from supafone_sidecar.desk.answers import RefusedError
from supafone_sidecar.desk.llm.models import Models
from supafone_sidecar.desk.specialists.request import Question, Request, Specialist, Working
from supafone_sidecar.desk.specialists.tools import Registered, Tool
from supafone_sidecar.desk.team.checks import PROMPTED, model_refusal
from supafone_sidecar.desk.team.loading import Loaded
from supafone_sidecar.desk.team.policy import Policy
from supafone_sidecar.desk.team.schema import Agent, Flow, Route
from supafone_sidecar.reasoner.model import Model
from supafone_sidecar.schema.errors import ConfigError
from supafone_sidecar.schema.settings import unknown

Tools = Mapping[str, Tool | Callable[..., Any]]


class RemoteSpecialist(Protocol):
    """A specialist in another process, as its card describes it."""

    description: str
    examples: tuple[str, ...]

    async def work(self, request: Request, job: Any) -> str | Question: ...
    async def aclose(self) -> None: ...


class Roster:
    def __init__(
        self, loaded: Loaded, tools: Tools, callables: Mapping[str, Specialist], llm: Any
    ) -> None:
        self.team, self.policy_problem = loaded.team, loaded.policy_problem
        self.policy = loaded.policy or Policy()
        self.supervisor, self.agents = self.team.supervisor, self.team.specialists
        self.flows = {flow.name: flow for flow in self.team.flows}
        declared = {spec.name: spec for spec in self.team.tools}
        self.tools = {name: Registered(name, it, declared.get(name)) for name, it in tools.items()}
        self.callables = dict(callables)
        own = [name for name, agent in self.agents.items() if agent.agent_type == "python_agent"]
        for name, function in self.callables.items():
            if name not in own:
                raise ConfigError("specialists: " + unknown("python_agent", name, own))
            if not callable(function):
                raise ConfigError(f"specialists: {name} should be a function")
        self.models = Models(loaded.policy, llm)
        self.remotes: dict[str, RemoteSpecialist] = {}
        self.retired: list[RemoteSpecialist] = []
        """Replaced by a reload, but perhaps still in the middle of a request."""
        self.running: set[Working] = set()
        self.unreachable: dict[str, str] = {}
        self.guardrails = {agent.name: agent.guardrails for agent in self.team.agents}
        self._all_slots = asyncio.Semaphore(self.policy.max_concurrent)
        self._slots = {
            name: asyncio.Semaphore(grant.max_concurrent)
            for name, grant in self.policy.specialists.items()
        }

    def tiers(self) -> list[list[Route]]:
        """The routes that governance leaves, in the order that it tries them."""
        agents: list[Route] = [self._described(agent) for agent in self.agents.values()]
        flows: list[Route] = list(self.flows.values())
        return {
            "agents_first": [agents, flows],
            "flows_first": [flows, agents],
            "agents_only": [agents],
            "flows_only": [flows],
        }[self.supervisor.governance]

    def eligible(self) -> list[Route]:
        return [route for tier in self.tiers() for route in tier if not self.barred(route.name)]

    def barred(self, name: str) -> str | None:
        """Why a request may not be routed to this name, or `None` when it may."""
        if name == self.supervisor.name:
            return "a supervisor cannot start a supervisor"
        route = self.agents.get(name) or self.flows.get(name)
        if route is None:
            return "the desk has no such specialist or flow"
        is_flow = isinstance(route, Flow)
        if self.supervisor.governance == ("agents_only" if is_flow else "flows_only"):
            return f"governance is {self.supervisor.governance}"
        steps = [step.agent for step in route.steps] if isinstance(route, Flow) else [name]
        return next(filter(None, map(self._unfit, steps)), None)

    def guardrails_of(self, name: str) -> tuple[str, ...]:
        own = self.guardrails[name]
        return (self.guardrails[self.supervisor.name] or ()) if own is None else own

    def model(self, agent: Agent, asked: str = "", reason: str = "") -> Model | None:
        """The one asked for, else the team file's, else the smallest that is allowed."""
        allowed = self.policy.models_for(None if agent is self.supervisor else agent.name)
        if asked and asked != agent.model and (cause := model_refusal(asked, reason, allowed)):
            raise RefusedError(agent.name, cause)
        return self.models.get(asked or agent.model or next(iter(allowed), None))

    def tool_barred(self, specialist: str, name: str) -> str | None:
        agent, grant = self.agents[specialist], self.policy.specialists[specialist]
        if name not in agent.tools or not agent.tool_calling.enabled:
            return f"{specialist} has no such tool"
        if name not in grant.tools:
            return f"the policy does not allow {specialist} this tool"
        tool = self.tools.get(name)
        if tool is None:
            return "the application has not registered this tool"
        if tool.spec.writes and grant.permission == "read_only":
            why = "writes" if tool.is_declared else "is not declared with writes=False"
            return f"{specialist} is read only, and this tool {why}"
        return None

    @contextlib.asynccontextmanager
    async def slot(self, name: str) -> AsyncIterator[None]:
        """A place under both concurrency limits, which all conversations share."""
        async with contextlib.AsyncExitStack() as held:
            try:
                async with asyncio.timeout(self.policy.timeout_seconds):
                    await held.enter_async_context(self._slots[name])
                    await held.enter_async_context(self._all_slots)
            except TimeoutError:
                raise RefusedError(name, "no place came free under the concurrency limit") from None
            yield

    def _unfit(self, name: str) -> str | None:
        agent = self.agents[name]
        if name not in self.policy.specialists:
            return self.policy_problem or f"the policy does not allow {name}"
        if agent.agent_type == "python_agent" and name not in self.callables:
            return f"the application has not registered {name}"
        if agent.agent_type == "a2a_agent" and name not in self.remotes:
            return f"{name} is unreachable: {self.unreachable.get(name, 'its card is not read')}"
        if agent.agent_type in PROMPTED and self.model(agent) is None:
            return f"{name} needs a model, and has none"
        return next(filter(None, map(self._unfit, agent.after)), None)

    def _described(self, agent: Agent) -> Agent:
        remote = self.remotes.get(agent.name)
        if remote is None:
            return agent
        card = {
            "description": f"{agent.description} {remote.description}".strip(),
            "examples": agent.examples + remote.examples,
        }
        return agent.model_copy(update=card)
