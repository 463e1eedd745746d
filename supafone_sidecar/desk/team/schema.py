"""The keys of a team file."""

import re
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import BeforeValidator, Field, field_validator, model_validator

from supafone_sidecar.desk.team.policy import Policy, Positive, spelled
from supafone_sidecar.schema.settings import Settings
from supafone_sidecar.schema.tools import Names, ToolSpec

Name = Annotated[str, Field(pattern=r"^\w[\w .-]{0,79}$")]
Line = Annotated[str, Field(min_length=1)]
AgentType = Literal["supervisor", "llm_agent", "react_agent", "python_agent", "a2a_agent"]
Governance = Literal["agents_first", "flows_first", "agents_only", "flows_only"]


class Company(Settings):
    name: str = ""
    overview: str = ""


class Persona(Settings):
    name: str = ""
    background: str = ""
    tone: str = ""


class Wording(Settings):
    """What the desk says in its own name. None of it is ever generated."""

    fallback: Line = "Sorry, that is not something I can help with."
    clarify: Line = "Could you tell me a little more about what you need?"
    greeting: Line = "Hello. How can I help?"
    thanks: Line = "You're welcome."
    topics: Line = "I can help with {topics}."
    choice: Line = "Is this about {topics}?"
    confirm: Line = "Shall I go ahead with this: {action}?"
    declined: Line = "All right, I have not done that."
    incomplete: Line = "I could not finish all of that."
    uncertain: Line = "I cannot tell whether that went through."
    holding: Line = "One moment while I check that."


class Streaming(Settings):
    enable_streaming: bool = True
    show_output_to_user: bool = True
    show_reasoning: bool = False


class ToolCalling(Settings):
    enabled: bool = True
    max_iterations: Positive = 5


class Need(Settings):
    """Something that the user must have given before a request is routed."""

    name: Name
    ask: Line
    pattern: str | None = None

    @field_validator("pattern")
    @classmethod
    def _compiles(cls, pattern: str | None) -> str | None:
        try:
            re.compile(pattern or "")
        except re.error as error:
            raise ValueError(f"not a regular expression: {error}") from None
        return pattern


class Route(Settings):
    """What a specialist and a flow have in common."""

    name: Name
    description: str = ""
    examples: Names = ()
    topic: str = ""
    """What users may hear it called."""
    needs: tuple[Need, ...] = ()
    routing_note: str = ""
    share: Annotated[float, Field(ge=0, strict=True)] | None = None

    @property
    def public_name(self) -> str:
        return self.topic or re.sub(r"[_ -](?:agent|flow)$", "", self.name).replace("_", " ")


class Agent(Route):
    agent_type: Annotated[AgentType, BeforeValidator(spelled)]
    streaming_config: Streaming = Streaming()
    guardrails: Names | None = None
    """On a specialist, absent means the supervisor's, kept in sync."""
    model: str | None = None
    model_reason: str = ""

    supervised_agents: Names = ()
    supervisor_prompt: str = ""
    return_to_supervisor: bool = False
    max_handoffs: Positive = 15
    max_decisions: Positive = 8
    governance: Annotated[Governance, BeforeValidator(spelled)] = "agents_first"
    instructions: str = ""
    rules: Names = ()
    list_topics: bool = False

    after: Names = ()
    system_prompt: str = ""
    tools: Names = ()
    tool_calling: ToolCalling = ToolCalling()
    url: str | None = None
    also_at: Names = ()
    """Other origins at which the agent's card may say that it lives."""
    token_env: str | None = None

    @field_validator("url", "also_at")
    @classmethod
    def _web_addresses(cls, given: str | tuple[str, ...] | None) -> Any:
        for url in (given,) if isinstance(given, str) else given or ():
            if origin(url) is None:
                raise ValueError("should be an http:// or https:// URL with no password in it")
        return given


class Step(Settings):
    agent: Name
    instruction: str = ""

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: Any) -> Any:
        return {"agent": given} if isinstance(given, str) else given


class Flow(Route):
    steps: Annotated[tuple[Step, ...], Field(min_length=1)]


class Shortcut(Settings):
    """A link for the console. `{value}` stands for something that a specialist returned."""

    name: Name
    description: str = ""
    label: Line
    url: str

    @field_validator("url")
    @classmethod
    def _has_a_fixed_host(cls, url: str) -> str:
        is_path = re.match(r"/(?![/\\{])", url)
        if not is_path and (origin(url) is None or "{" in urlsplit(url).netloc):
            raise ValueError("should be a path or an http(s) URL, with {value} only after the host")
        return url


class Team(Settings):
    name: str = ""
    description: str = ""
    architecture: Literal["supervisor"]
    entry_point: Name
    agents: tuple[Agent, ...]
    flows: tuple[Flow, ...] = ()
    tools: tuple[ToolSpec, ...] = ()
    shortcuts: tuple[Shortcut, ...] = ()
    company: Company = Company()
    persona: Persona = Persona()
    wording: Wording = Wording()
    save_messages: bool = False
    persistent_state: bool = False
    keep_notes: bool = False
    policy: Policy | None = None
    policy_file: str | None = None

    @property
    def supervisor(self) -> Agent:
        return next(agent for agent in self.agents if agent.name == self.entry_point)

    @property
    def specialists(self) -> dict[str, Agent]:
        by_name = {agent.name: agent for agent in self.agents}
        return {name: by_name[name] for name in self.supervisor.supervised_agents}


def origin(url: str) -> tuple[str, str, int] | None:
    """Scheme, host and port, or `None` for anything but a plain web address."""
    try:
        parts = urlsplit(url)
        port = parts.port
    except ValueError:
        return None
    if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc:
        return None
    return parts.scheme, parts.hostname, port or (443 if parts.scheme == "https" else 80)
