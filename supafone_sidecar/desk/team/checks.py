"""What must hold between the parts of a team, and what is only worth a warning."""

from collections.abc import Collection, Iterable, Iterator
from graphlib import CycleError, TopologicalSorter

from supafone_sidecar.desk.team.policy import Policy, provider
from supafone_sidecar.desk.team.schema import Agent, Route, Team
from supafone_sidecar.schema.settings import unknown

KeyPath = tuple[str | int, ...]
Problem = tuple[KeyPath, str]

_ROUTED = {*Route.model_fields, "after"}
_PROMPTED = {"model", "model_reason", "system_prompt"}
_KEYS = {
    "supervisor": {
        *"supervised_agents supervisor_prompt return_to_supervisor max_handoffs".split(),
        *"max_decisions governance instructions rules list_topics model model_reason".split(),
    },
    "llm_agent": _ROUTED | _PROMPTED,
    "react_agent": _ROUTED | _PROMPTED | {"tools", "tool_calling"},
    "python_agent": _ROUTED | {"tools"},
    "a2a_agent": _ROUTED | {"url", "also_at", "token_env"},
}
_ANY_AGENT = {"name", "description", "agent_type", "streaming_config", "guardrails"}
PROMPTED = ("llm_agent", "react_agent")


def mistakes(team: Team) -> Iterator[Problem]:
    agents = {agent.name: agent for agent in team.agents}
    yield from _names(team)
    if team.entry_point not in agents:
        yield ("entry_point",), unknown("agent", team.entry_point, agents)
    elif agents[team.entry_point].agent_type != "supervisor":
        yield ("entry_point",), "should name an agent whose agent_type is supervisor"
    else:
        supervised = team.supervisor.supervised_agents
        for at, agent in enumerate(team.agents):
            for path, message in _agent(agent, agents, supervised, team.entry_point):
                yield ("agents", at, *path), message
        yield from _flows(team, supervised)
        yield from _order(team)
    if team.policy is not None and team.policy_file:
        yield ("policy_file",), "give policy or policy_file, not both"
    for key in ("save_messages", "persistent_state", "keep_notes"):
        if getattr(team, key) and not team.name:
            yield (key,), "needs the desk to have a name, under which things are stored"


def model_mistakes(team: Team, policy: Policy) -> Iterator[Problem]:
    for at, agent in enumerate(team.agents):
        is_supervisor = agent.agent_type == "supervisor"
        if agent.model and (is_supervisor or agent.name in policy.specialists):
            allowed = policy.models_for(None if is_supervisor else agent.name)
            if cause := model_refusal(agent.model, agent.model_reason, allowed):
                yield ("agents", at, "model"), cause


def model_refusal(model: str, reason: str, allowed: list[str]) -> str | None:
    if model not in allowed:
        return f"the policy does not allow the model {model[:80]!r} here"
    if model != allowed[0] and not reason.strip():
        return f"{model} is larger than {allowed[0]}, so it needs a model_reason"
    return None


def warnings(
    team: Team, policy: Policy | None, tools: Collection[str], callables: Collection[str]
) -> Iterator[str]:
    """`tools` and `callables` are the names that the application has registered."""
    specialists = team.specialists
    wanted = dict.fromkeys(tool for agent in specialists.values() for tool in agent.tools)
    if missing := [tool for tool in wanted if tool not in tools]:
        yield f"tools still to be registered: {', '.join(missing)}"
    own = [name for name, agent in specialists.items() if agent.agent_type == "python_agent"]
    if missing := [name for name in own if name not in callables]:
        yield f"specialists still to be registered: {', '.join(missing)}"
    for agent in team.agents:
        if agent.name not in specialists and agent.name != team.entry_point:
            yield f"{agent.name} is not in supervised_agents, so it is never used"
    if policy is not None:
        yield from _policy_warnings(team, policy)


def _policy_warnings(team: Team, policy: Policy) -> Iterator[str]:
    for name in sorted(policy.specialists.keys() - team.specialists.keys()):
        yield "policy: " + unknown("specialist", name, team.specialists)
    for model in policy.models:
        if provider(model) not in policy.providers:
            yield f"policy: {model} is not allowed, as {provider(model)} is not in providers"
    for name, agent in team.specialists.items():
        grant = policy.specialists.get(name)
        if grant is None:
            yield f"the policy does not allow {name}"
            continue
        if barred := [tool for tool in agent.tools if tool not in grant.tools]:
            yield f"the policy does not allow {name} these tools: {', '.join(barred)}"
        if agent.agent_type in PROMPTED and not policy.models_for(name):
            yield f"the policy allows {name} no model, so it cannot run"
        if agent.agent_type == "a2a_agent" and grant.permission == "read_only":
            yield f"{name} is remote: the desk asks it to be read only, but cannot hold it to that"


def _names(team: Team) -> Iterator[Problem]:
    for sections in (("agents", "flows"), ("tools",), ("shortcuts",)):
        taken = set()
        for section in sections:
            for at, item in enumerate(getattr(team, section)):
                if item.name in taken:
                    yield (section, at, "name"), f"the name {item.name!r} is taken"
                taken.add(item.name)


def _agent(
    agent: Agent, agents: dict[str, Agent], supervised: Iterable[str], entry_point: str
) -> Iterator[Problem]:
    for key in sorted(agent.model_fields_set - _KEYS[agent.agent_type] - _ANY_AGENT):
        yield (key,), f"not a key of agent_type {agent.agent_type}"
    if agent.agent_type == "a2a_agent" and not agent.url:
        yield ("agent_type",), "an a2a_agent needs a url"
    if agent.name == entry_point and not agent.supervised_agents:
        yield ("supervised_agents",), "should name at least one agent"
    for at, name in enumerate(agent.supervised_agents):
        if name not in agents:
            yield ("supervised_agents", at), unknown("agent", name, agents)
        elif agents[name].agent_type == "supervisor":
            yield ("supervised_agents", at), "a supervisor cannot start a supervisor"
    for at, name in enumerate(agent.after):
        if name not in supervised:
            yield ("after", at), unknown("supervised agent", name, supervised)


def _flows(team: Team, supervised: Iterable[str]) -> Iterator[Problem]:
    if team.supervisor.governance == "flows_only" and not team.flows:
        yield ("agents", team.agents.index(team.supervisor), "governance"), "there are no flows"
    for at, flow in enumerate(team.flows):
        for position, step in enumerate(flow.steps):
            path = ("flows", at, "steps", position)
            if step.agent not in supervised:
                yield path, unknown("supervised agent", step.agent, supervised)
            elif step in flow.steps[:position]:
                yield path, "repeats an earlier step; give it an instruction of its own"


def _order(team: Team) -> Iterator[Problem]:
    try:
        TopologicalSorter({agent.name: agent.after for agent in team.agents}).prepare()
    except CycleError as error:
        circle = error.args[1]
        at = [agent.name for agent in team.agents].index(circle[0])
        yield ("agents", at, "after"), "goes round in a circle: " + ", ".join(circle)
