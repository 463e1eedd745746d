"""Which of a transcript's speakers is the agent, and which the caller."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence

from supafone_sidecar.schema.errors import EventError
from supafone_sidecar.schema.events import SPEAKER_NAMES
from supafone_sidecar.text.words import letter_runs

_ROLES = {
    **SPEAKER_NAMES,
    **dict.fromkeys("guest member prospect callee cliente usuario paciente".split(), "caller"),
    **dict.fromkeys(
        """rep representative operator receptionist advisor support service voicebot chatbot gpt
        agente asistente""".split(),
        "agent",
    ),
}
NOT_SPOKEN = frozenset({"system", "developer", "tool", "function"})
# "Caller ID" and "Agent version" head a transcript, where "Agent Maya" speaks in it.
_FIELDS = frozenset("id name number phone email version type rating sentiment".split())
_MOST_WORDS = 4


class Speakers:
    def __init__(self, agents: Collection[str] = ()) -> None:
        """`agents`: labels, such as `Speaker 1`, that the user says are the agent's."""
        self._agents = {plain_label(name) for name in agents}

    def role(self, label: str) -> str | None:
        """What the label says by itself."""
        if plain_label(label) in self._agents:
            return "agent"
        words = letter_runs(plain_label(label))
        if not 0 < len(words) <= _MOST_WORDS or words[-1] in _FIELDS:
            return None
        return _ROLES.get(words[-1]) or (_ROLES.get(words[0]) if len(words) == 2 else None)

    def roles(self, labels: Sequence[str]) -> dict[str, str]:
        """For one call's labels, a turn each. A third party has none."""
        counts = Counter(label for label in labels if plain_label(label) not in NOT_SPOKEN)
        roles = {label: role for label in counts if (role := self.role(label))}
        others = [label for label, _ in counts.most_common() if label not in roles]
        missing = {"agent", "caller"} - set(roles.values())
        if others and len(missing) == 2:
            named = " or ".join(repr(label[:40]) for label in others[:3])
            raise EventError(f"who is the agent, {named}? Say so with --agent NAME")
        if others and missing:
            roles[others[0]] = missing.pop()
        return roles


def plain_label(label: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", label).lower().split()).rstrip(".:")
