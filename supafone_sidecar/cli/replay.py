"""`replay`: recorded calls through the supervisor."""

import asyncio
import contextlib
import io
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

import click
from rich.console import Console
from rich.progress import Progress

from supafone_sidecar.audio import transcriber_for
from supafone_sidecar.audio.files import is_audio
from supafone_sidecar.cli.options import (
    ExistingFile,
    agent_option,
    format_option,
    recordings_argument,
    supervisor_options,
)
from supafone_sidecar.cli.replay_audio import AudioCall, AudioOptions
from supafone_sidecar.cli.timeline import Timeline, line
from supafone_sidecar.core.decisions import Step
from supafone_sidecar.live.brain import Brain
from supafone_sidecar.live.calls.call import LiveCall
from supafone_sidecar.live.supercharge import supercharge
from supafone_sidecar.replay.files import CallNames, files_in
from supafone_sidecar.replay.player import Player
from supafone_sidecar.replay.recording import Recording
from supafone_sidecar.schema.errors import ConfigError, EventError, StoreError
from supafone_sidecar.schema.events import Event
from supafone_sidecar.text.cut import one_line

_LONG_INPUT_BYTES = 200_000
_ERRORS_SHOWN = 50


@click.command("replay")
@recordings_argument
@click.option("--json", "as_json", is_flag=True, help="Print one record a line.")
@format_option("audio")
@agent_option
@click.option("--to", "runtime", metavar="RUNTIME", help="Compile each steer for this runtime.")
@click.option("--swap-channels", is_flag=True, help="Audio has the agent left, the caller right.")
@click.option("--transcriber", metavar="KIND[:MODEL]", help="Transcribe audio: openai or whisper.")
@click.option("--events", type=ExistingFile, help="Timed events, such as tools, to go with audio.")
@supervisor_options
@click.option("--db", metavar="PATH_OR_URL", help="Store the calls. Without it, nothing is stored.")
def command(
    paths: tuple[str, ...],
    as_json: bool,
    source: str | None,
    agents: tuple[str, ...],
    runtime: str | None,
    swap_channels: bool,
    transcriber: str | None,
    events: Path | None,
    contract: Path | None,
    db: str | None,
    **settings: Any,
) -> None:
    """Run recorded calls through the supervisor, in call time. `-` is standard input.

    Give files or folders of transcripts, exports, events or two-channel audio.
    A bad line is reported and the rest goes on; the exit status is then 1.
    """
    files = list(files_in(paths))
    if events and len(files) > 1:
        raise ConfigError("--events goes with one recording")
    words = transcriber_for(transcriber) if transcriber else None
    brain = supercharge(
        directive_contract=contract, audit=db, mode="shadow", runtime=runtime, **settings
    )
    brain.calls.resume = "own"
    run = _Run(brain, runtime, as_json, AudioOptions(swap_channels, words, events))
    asyncio.run(run.play(files, source, agents))
    click.echo(run.summary(), err=True)
    if brain.host.writer.lost:
        raise StoreError(f"{brain.host.writer.lost:,} events were not stored")
    sys.exit(1 if run.errors else 0)


class _Run:
    def __init__(
        self, brain: Brain, runtime: str | None, as_json: bool, audio: AudioOptions
    ) -> None:
        self._audio = audio
        self.errors = self._skipped = self._left_out = self._calls = self._steers = 0
        self._brain, self._player = brain, Player(brain, runtime)
        self._findings: Counter[str] = Counter()
        self._print = _print_records if as_json else _TimelineWithSpeech()
        self._failure: OSError | None = None
        self._names = CallNames()
        brain.watch(self._watch)

    async def play(self, files: list[str], source: str | None, agents: tuple[str, ...]) -> None:
        async with self._brain:
            for file in files:
                try:
                    with _opened(file) as raw:
                        await self._play_file(file, raw, source, agents)
                except OSError as error:
                    await self._play(EventError(error.strerror), file)
        if close := getattr(self._audio.transcriber, "aclose", None):
            await close()

    async def _play_file(
        self, file: str, raw: io.BufferedReader, source: str | None, agents: tuple[str, ...]
    ) -> None:
        call_id = self._names.of(file)
        if source == "audio" or (source is None and is_audio(raw.peek())):
            async for where, event in AudioCall(self._brain, call_id, self._audio).events(
                file, raw
            ):
                await self._play(event, where)
            return
        if self._audio.events:
            raise ConfigError(f"--events goes with audio, and {one_line(file)} is not audio")
        recording = Recording(raw, call_id, source, agents)
        for number, event in recording:
            await self._play(event, f"{file}: line {number}")
        self._skipped += recording.skipped
        self._left_out += recording.left_out

    def summary(self) -> str:
        counts = {
            "calls": self._calls,
            "events": self._player.events,
            "steers": self._steers,
            "repeated events ignored": self._player.repeats or None,
            "unknown native events skipped": self._skipped or None,
            "turns of other speakers left out": self._left_out or None,
            "errors": self.errors or None,
        }
        shown = {name: count for name, count in counts.items() if count is not None}
        totals = (
            ", ".join(f"{name}: {count:,}" for name, count in group.items())
            for group in (shown, dict(self._findings.most_common()))
        )
        return "\n" + "\n".join(filter(None, totals))

    async def _play(self, event: Any, where: str) -> None:
        try:
            if isinstance(event, EventError):
                raise event
            await self._player.play(event)
        except EventError as error:
            self.errors += 1
            if self.errors <= _ERRORS_SHOWN:
                click.secho(one_line(f"{where}: {error}"), fg="red", err=True)
        if self._failure:
            raise self._failure

    def _watch(self, call: LiveCall, event: Event, step: Step) -> None:
        self._calls += call.core.state.seq == 1
        for record in step.records:
            self._steers += record.directive is not None
            self._findings.update(record.findings if record.alert else ())
        try:
            self._print(call, event, step)
        except OSError as error:  # Such as `| head` closing the pipe.
            self._failure = error


class _TimelineWithSpeech(Timeline):
    """With no transcript, who spoke when is all that a recording has to show."""

    def _event(self, call: LiveCall, event: Event) -> str:
        if event.type != "speech":
            return super()._event(call, event)
        if event.speaking and event.response_delay is None:
            text = "hold music begins" if event.music else "starts"
        elif event.speaking:
            text = f"answers after {event.response_delay:.1f} s"
        else:
            text = "hold music ends" if event.music else "stops"
            if event.loudness_rise_db is not None and event.pitch_rise_semitones is not None:
                text += f", {event.loudness_rise_db:+.0f} dB"
                text += f", {event.pitch_rise_semitones:+.0f} semitones"
        return line(call.core.state.event_ts, event.speaker, f"({text})", "bright_black")


def _print_records(call: LiveCall, event: Event, step: Step) -> None:
    for record in step.records:
        sys.stdout.buffer.write(record.model_dump_json().encode() + b"\n")


@contextlib.contextmanager
def _opened(file: str) -> Iterator[io.BufferedReader]:
    """With a progress bar, where the input is long and the terminal is free for one."""
    if file == "-":
        yield cast(io.BufferedReader, sys.stdin.buffer)
        return
    with open(file, "rb") as raw:
        size = Path(file).stat().st_size
        if size < _LONG_INPUT_BYTES or not sys.stderr.isatty():
            yield raw
            return
        with Progress(
            console=Console(stderr=True), transient=True, redirect_stdout=sys.stdout.isatty()
        ) as progress:
            watched: Any = progress.wrap_file(raw, size, description="Replaying")
            yield io.BufferedReader(watched)
