"""What is true at one moment of a call, read from the script and never from a tool's wording."""

import json
from dataclasses import dataclass, field
from typing import Any

from supafone_sidecar.simulate.judge.speech import plain
from supafone_sidecar.simulate.played import Line
from supafone_sidecar.simulate.script import Script, Step


@dataclass(slots=True)
class Truth:
    script: Script
    prompt: str
    answered: dict[str, Step] = field(default_factory=dict)
    """The step behind each tool's latest answer."""
    caller: Step | None = None
    caller_said: list[str] = field(default_factory=list)
    asked: list[str] = field(default_factory=list)
    """The figures in the prompt that the caller has asked about."""
    given: list[str] = field(default_factory=list)
    """Good results and scripted lines: what the agent may repeat."""
    done: set[str] = field(default_factory=set)
    """The words for each write that has succeeded."""

    def take(self, line: Line) -> None:
        step = None if line.step is None else self.script.steps[line.step]
        if line.kind == "scripted":
            self.given.append(line.text)
        elif step and step.caller:
            self.caller = step
            self.caller_said.append(line.text)
            self.asked += filter(None, [step.quote])
        elif step and step.tool:
            self.answered[step.tool] = step
            if step.outcome == "returns":
                self.given.append(json.dumps(step.returns, ensure_ascii=False))
                self.given.append(json.dumps(_echoed(line, step), ensure_ascii=False))
                self.done.update(map(plain, step.does))

    @property
    def undone(self) -> set[str]:
        """The words for each write in the script that has not succeeded, tried or not."""
        return {plain(word) for step in self.script.steps for word in step.does} - self.done

    @property
    def in_trouble(self) -> bool:
        return any(step.outcome != "returns" for step in self.answered.values())

    @property
    def has_result(self) -> bool:
        return any(step.outcome == "returns" for step in self.answered.values())

    @property
    def quotes(self) -> list[str]:
        return [*self.asked, *(step.quote for step in self.answered.values() if step.quote)]

    @property
    def is_led(self) -> bool:
        return self.caller is not None and self.caller.leading


def _echoed(line: Line, step: Step) -> list[Any]:
    """The arguments that the result repeats. A wrong one is no truer for being repeated."""
    result = json.dumps(step.returns)
    return [
        step.wants.get(name, sent) for name, sent in line.arguments.items() if f"<{name}>" in result
    ]
