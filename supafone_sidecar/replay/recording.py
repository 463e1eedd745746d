"""One file's events, whatever its format. The format is told from the content, never the name."""

import csv
import io
import re
import zlib
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice

from supafone_sidecar.config.text_files import text_lines
from supafone_sidecar.replay import plain_text, tables
from supafone_sidecar.replay.documents import Documents, NoCallError
from supafone_sidecar.replay.json_values import Located, json_values
from supafone_sidecar.replay.messages import SPEAKER, TEXT, first_of
from supafone_sidecar.replay.speakers import Speakers
from supafone_sidecar.replay.whole_call import CallReader, Rows
from supafone_sidecar.schema.errors import EventError

OWN_FORMATS = ("events", "messages", "text", "csv", "subtitles")
_UNKNOWN = (
    "the format is not known. These are: our events; a list of messages or turns in JSON; "
    "LiveKit's chat history or session report; Pipecat's context; a vendor's export or captured "
    "events; `Speaker: text` lines; CSV with a speaker and a text column; SRT; WebVTT"
)
_HEAD_LINES, _HEAD_VALUES, _ERRORS_HELD = 60, 50, 50
_BEGINS_JSON = re.compile(r'[\s\x1e]*(?:\{|\[\s*(?:[\[\]{"]|$))')


class Recording:
    """Yields each event with its line; where there is none to yield, an `EventError`."""

    def __init__(
        self,
        raw: io.BufferedReader,
        name: str,
        format: str | None = None,
        agents: Collection[str] = (),
    ) -> None:
        self.skipped = 0
        """Native events of a kind that the adapter does not know."""
        self._raw, self._name, self._format = raw, name, format
        self._reader = CallReader(name, Speakers(agents))

    @property
    def left_out(self) -> int:
        """Turns of someone who is neither the caller nor the agent."""
        return self._reader.left_out

    def __iter__(self) -> Iterator[Located]:
        """Errors wait for the first event, so that a file of something else gets one message."""
        held: list[Located] = []
        line, has_events = 1, False
        try:
            for line, event in self._events():
                has_events = has_events or not isinstance(event, EventError)
                held += [(line, event)] if has_events or len(held) < _ERRORS_HELD else []
                if has_events:
                    yield from held
                    held.clear()
        except (EOFError, OSError, zlib.error, csv.Error) as error:
            held.append((line, EventError(f"the file is damaged from here on: {error}")))
        yield from [each for each in held if not isinstance(each[1], NoCallError)]
        if not has_events and all(isinstance(error, NoCallError) for _, error in held):
            yield 1, EventError(_UNKNOWN if held or self.skipped else "the file holds no calls")

    def _events(self) -> Iterator[Located]:
        rest = text_lines(self._raw)
        head = list(islice(rest, _HEAD_LINES))
        lines, speakers = chain(head, rest), self._reader.speakers
        match self._format or _format_of(head, speakers):
            case "subtitles":
                call = plain_text.subtitle_call(lines, speakers)
                if not call.messages:
                    yield 1, EventError("no cue names its speaker, as in `Agent: text`")
                yield from self._reader.events(call)
            case "text":
                for call in plain_text.transcript_calls(lines, speakers):
                    yield from self._reader.events(call)
            case "csv":
                yield from self._table(lines, tables.layout_of(head, speakers))
            case None:
                yield 1, NoCallError()
            case _:
                yield from self._json(json_values(lines))

    def _json(self, values: Iterator[Located]) -> Iterator[Located]:
        head = list(islice(values, _HEAD_VALUES))
        documents = Documents(self._name, self._reader, self._format, [each for _, each in head])
        for line, value in chain(head, values):
            yield from (
                [(line, value)] if isinstance(value, EventError) else documents.read(line, value)
            )
            self.skipped = documents.skipped
        yield from documents.finish()

    def _table(self, lines: Iterable[str], layout: tables.Layout | None) -> Iterator[Located]:
        if layout is None:
            yield 1, EventError("no row names a speaker column and a text column")
            return
        turns, documents = Rows(), Documents(self._name, self._reader, "messages", [])
        for line, row in tables.rows(lines, layout):
            if (transcript := tables.transcript_in(row, self._reader.speakers)) is not None:
                yield from documents.read(line, {**row, "transcript": transcript})
            elif row.get(first_of(row, TEXT) or "") and row.get("final", "").lower() != "false":
                if row.get(first_of(row, SPEAKER) or ""):
                    for call in turns.add(line, row):
                        yield from self._reader.events(call)
                else:
                    yield line, EventError("this row has text, but no speaker")
        for call in turns.finish():
            yield from self._reader.events(call)


def _format_of(head: list[str], speakers: Speakers) -> str | None:
    written = [line for line in head if line.strip()]
    if not written or _BEGINS_JSON.match(written[0]):
        return "json"
    if "\0" in written[0]:
        return None
    if plain_text.is_subtitles(head):
        return "subtitles"
    if tables.layout_of(head, speakers):
        return "csv"
    if plain_text.is_transcript(head, speakers):
        return "text"
    return "json" if any(line.startswith("{") for line in written) else None
