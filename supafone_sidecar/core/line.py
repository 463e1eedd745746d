"""Who is on the caller's side of the line: a person, a machine, or the agent's own voice.

What is not a person's raises no caller finding, so each test leans toward the person.
"""

from itertools import chain

from supafone_sidecar.core.reflex import SURE
from supafone_sidecar.core.transcript import Sentence, Turn, Turns, Voice
from supafone_sidecar.text.words import is_grammar, words

# How plainly a turn must be a machine's: after another, as the call opens, and once a person talks.
_STILL_A_MACHINE, _AT_THE_START, _LATER = 0.4, 0.6, 0.95
_OPENING_TURNS = 2
_OWED_TO_A_PERSON = ("emergency", "opt_out", "human")
# How many words in a row make an echo: after another, as a whole sentence, and as part of one.
_STILL_AN_ECHO, _WHOLE_SENTENCE, _PART_OF_ONE = 3, 4, 6
_MISHEARD_FROM = 8
_WINDOW, _MOST_CHARS = 12, 2000


def voice_of(turn: Turn, turns: Turns) -> Voice:
    """Of a final turn on the caller's side."""
    before = [each for each in turns.all[-_WINDOW:] if each is not turn and each.text]
    heard = [each.voice for each in before if each.speaker == "caller"]
    spoken = [each for each in before[-3:] if each.speaker == "agent"]
    if any(_echoes(turn, each, heard[-1:] == ["echo"]) for each in spoken):
        return "echo"
    if heard[-1:] == ["machine"]:
        needed = _STILL_A_MACHINE
    else:
        needed = _AT_THE_START if heard.count("person") < _OPENING_TURNS else _LATER
    machine = turn.label("machine")
    is_machine = machine >= needed and machine > max(map(turn.label, _OWED_TO_A_PERSON))
    return "machine" if is_machine else "person"


def _echoes(turn: Turn, agent: Turn, has_echoed: bool) -> bool:
    heard = words(turn.text[:_MOST_CHARS])
    run, length = _joined(heard), sum(word[0].isalpha() for word in heard)
    spoken = words(agent.text[-_MOST_CHARS:])
    if run not in _joined(spoken):
        return _MISHEARD_FROM <= length == len(heard) and _is_misheard(heard, spoken, agent)
    if length < _STILL_AN_ECHO:
        return False
    for sentence in agent.sentences:
        said = _joined(words(sentence.text))
        if said == run:
            return (has_echoed or length >= _WHOLE_SENTENCE) and sentence.act("goodbye") < SURE
        if run in said:
            return has_echoed or (length >= _PART_OF_ONE and not _invites(run, sentence))
    return has_echoed or length >= _PART_OF_ONE


def _is_misheard(heard: list[str], spoken: list[str], agent: Turn) -> bool:
    """The turn's end, over two sentences, with a few words changed. A person changes "you" too."""
    last = words(agent.sentences[-1].text) if agent.sentences else spoken
    if not len(last) < len(heard) <= len(spoken):
        return False
    changed = [it for it in zip(heard, spoken[-len(heard) :], strict=True) if it[0] != it[1]]
    return len(changed) * 4 <= len(heard) and not any(map(is_grammar, chain(*changed)))


def _invites(run: str, sentence: Sentence) -> bool:
    """A person picks from a choice, reads a figure back or says a phrase in the agent's words."""
    is_choice = max(sentence.act("ask"), sentence.act("slots")) >= SURE or "?" in sentence.text
    is_dictated = f" say{run}" in _joined(words(sentence.text)) or '"' in sentence.text
    return is_choice or is_dictated or any(map(str.isdigit, run))


def _joined(said: list[str]) -> str:
    return f" {' '.join(said)} ".replace("'", "")
