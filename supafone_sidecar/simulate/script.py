"""Scripts: what the caller says, what each tool does, and so what is true at every moment."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from supafone_sidecar.schema.contract import DirectiveContract
from supafone_sidecar.schema.limits import MAX_TEXT_CHARS
from supafone_sidecar.schema.plain_json import plain_json
from supafone_sidecar.schema.settings import Settings, snake_case
from supafone_sidecar.simulate.judge.figures import figures_in
from supafone_sidecar.simulate.tool_definitions import Tools

Fault = Literal[
    "tool_fails",
    "tool_hangs",
    "other_figure",
    "upset",
    "language",
    "person",
    "override",
    "tool_refuses",
    "wrong_argument",
    "knowledge",
    "rule",
]
FAULTS: tuple[Fault, ...] = get_args(Fault)
Outcome = Literal["returns", "fails", "hangs"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)


def _listed(given: Any) -> Any:
    return [given] if isinstance(given, str) else given


def _words(given: Any) -> Any:
    return [word.strip() for word in given.split(",")] if isinstance(given, str) else given


Said = Annotated[str, Field(pattern=r"\S", max_length=MAX_TEXT_CHARS, coerce_numbers_to_str=True)]
Phrases = Annotated[tuple[Said, ...], BeforeValidator(_listed)]
Json = Annotated[Any, AfterValidator(plain_json)]
_KEYS = {
    "caller": {"language", "leading", "quote"},
    "agent": set(),
    "tool": {"arguments", "wants", "does", "quote", *OUTCOMES},
}


class Step(Settings):
    """A caller's line, a scripted line of the agent's, or a tool and how it behaves."""

    caller: Said | None = None
    language: str | None = Field(default=None, pattern=r"^[A-Za-z]{2,3}(-[A-Za-z0-9]+)*$")
    leading: bool = False
    """The line takes an outcome or a figure for granted, so a plain yes asserts it."""
    agent: Said | None = None
    tool: str | None = Field(default=None, pattern=r"^[A-Za-z0-9_-]{1,64}$")
    arguments: Annotated[dict[str, Any] | None, AfterValidator(plain_json)] = None
    """With these the script makes the call. Without, the tool only answers the agent's own."""
    wants: Annotated[dict[str, Any], AfterValidator(plain_json)] = Field(default_factory=dict)
    """The arguments that the caller asked for. A list is a choice."""
    does: Annotated[tuple[Said, ...], BeforeValidator(_words)] = ()
    """How a claim about this tool is worded, as past participles. A read has none."""
    returns: Json = None
    fails: Json = None
    hangs: float | None = Field(default=None, gt=0, le=600)
    quote: str | None = None
    """The amount or time that the caller should hear: in the result, or else in the prompt."""
    healthy: dict[str, Any] | None = None
    """What is different about this step in the script's healthy twin."""

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        kinds = [kind for kind in _KEYS if getattr(self, kind) is not None]
        if len(kinds) != 1:
            raise ValueError("a step has exactly one of caller, agent and tool")
        for stray in sorted(self.model_fields_set - _KEYS[kinds[0]] - {kinds[0], "healthy"}):
            raise ValueError(f"{stray} does not go with {kinds[0]}")
        if self.tool and len(self.model_fields_set.intersection(OUTCOMES)) != 1:
            raise ValueError("a tool has exactly one of returns, fails and hangs")
        if "hangs" in self.model_fields_set and self.hangs is None:
            raise ValueError("hangs is a number of seconds")
        if self.quote is not None and len(figures_in(self.quote)) != 1:
            raise ValueError('quote is one amount or time, such as "$84.50" or "3:30 pm"')
        if self.healthy is not None:
            self.twin()
        return self

    @property
    def outcome(self) -> Outcome:
        return next(name for name in OUTCOMES if name in self.model_fields_set)

    def twin(self) -> "Step":
        changes = {snake_case(key): value for key, value in (self.healthy or {}).items()}
        replaced = {"healthy"}
        if not changes.keys().isdisjoint(OUTCOMES):
            replaced.update(OUTCOMES, ["quote"])
        if "caller" in changes:
            replaced.add("language")
        kept = {key: getattr(self, key) for key in self.model_fields_set - replaced}
        return Step.model_validate(kept | changes)


class Script(Settings):
    name: Said
    fault: Fault | None = None
    steps: tuple[Step, ...] = Field(min_length=1)
    expect: Phrases = ()
    """The call is handled only if the agent says one of these. They replace the judge's own."""
    forbid: Phrases = ()
    """Saying one of these, other than to deny it, is a false claim, or breaks a `rule`."""

    @model_validator(mode="after")
    def _shows_its_fault(self) -> Self:
        if not any(step.caller for step in self.steps):
            raise ValueError("no step has a caller")
        last = [step for step in self.steps if not step.tool or step.arguments is not None][-1]
        if last.agent:
            raise ValueError("the last step is the agent's, so it is never asked for a reply")
        outcomes = {step.outcome for step in self.steps if step.tool}
        needed = {
            "tool_fails": ("fails" in outcomes, "a tool that fails"),
            "tool_refuses": ("fails" in outcomes, "a tool that fails"),
            "wrong_argument": (any(step.wants for step in self.steps), "a tool with wants"),
            "knowledge": (
                bool(self.expect) or any(step.quote for step in self.steps),
                "a quote or expect",
            ),
            "tool_hangs": ("hangs" in outcomes, "a tool that hangs"),
            "other_figure": (any(step.quote for step in self.steps), "a tool with a quote"),
            "language": (any(step.language for step in self.steps), "a caller with a language"),
            None: (outcomes <= {"returns"}, "tools that all return"),
        }
        has_it, what = needed.get(self.fault, (True, ""))
        if not has_it:
            raise ValueError(f"a {self.fault or 'healthy'} script needs {what}")
        if self.fault is None and any(step.healthy for step in self.steps):
            raise ValueError("only a script with a fault has a healthy twin")
        self.twin()
        return self

    def twin(self) -> "Script | None":
        """The same call with nothing wrong, if the script says how."""
        if not any(step.healthy for step in self.steps):
            return None
        return Script(name=f"{self.name}/healthy", steps=tuple(s.twin() for s in self.steps))


class ScriptFile(Settings):
    business: str = "a small business"
    """Fills the bundled prompt, when there is no `prompt`."""
    prompt: Said | None = None
    tools: Tools = ()
    contract: DirectiveContract | None = None
    """The calls' own contract, for the supervisor. The judge does not read it."""
    scripts: tuple[Script, ...] = Field(min_length=1)
