"""The shipped suite over every adapter, and proof that each of its checks can fail."""

import asyncio
import json
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

from supafone_adapters.conformance import problems
from supafone_adapters.conformance.__main__ import main
from supafone_adapters.conformance.checks import CHECKS
from supafone_adapters.conformance.table import support_table
from supafone_sidecar.live.adapter import (
    Adapter,
    Capabilities,
    Reader,
    Steer,
    adapters,
    find_adapter,
)
from supafone_sidecar.schema.directive import Directive
from tests.adapters.wire import hosted
from tests.adapters.wire.sockets import RUNTIMES
from tests.adapters.wire.strict import CLAIM, FAILURE, REQUEST
from tests.support.calls import agent, failed_booking

ROOT = Path(__file__).parents[3]
SAMPLES = {name: kind().call() for name, kind in RUNTIMES.items()} | {
    "generic": [*failed_booking(), agent(CLAIM)],
    "twilio_relay": [
        {"type": "prompt", "voicePrompt": REQUEST, "lang": "en-US", "last": True},
        {"type": "text", "token": CLAIM, "last": True},
    ],
    "cartesia": [
        {"type": "user_turn_ended", "content": [{"type": "user_text_sent", "content": REQUEST}]},
        {
            "type": "agent_tool_returned",
            "tool_call_id": "t",
            "tool_name": "book",
            "result": FAILURE,
        },
    ],
    "livekit": [
        {"type": "user_input_transcribed", "transcript": REQUEST, "is_final": True},
        {
            "type": "conversation_item_added",
            "item": {"type": "message", "id": "m", "role": "assistant", "content": [CLAIM]},
        },
    ],
    "pipecat": [
        {"type": "TranscriptionFrame", "text": REQUEST},
        {"type": "LLMContextUserTurnFrame", "text": REQUEST},
        {"type": "FunctionCallResultFrame", "tool_call_id": "t", "function_name": "b", "result": 1},
    ],
    "openai_agents": [
        {
            "type": "raw_model_event",
            "data": {
                "type": "input_audio_transcription_completed",
                "item_id": "i",
                "transcript": REQUEST,
            },
        },
        {"type": "tool_start", "tool": {"name": "book"}, "arguments": "{}"},
        {"type": "tool_end", "tool": {"name": "book"}, "arguments": "{}", "output": FAILURE},
    ],
    "vapi": [
        hosted.vapi_segment("user", REQUEST, 1),
        hosted.vapi("tool-calls", toolCallList=[hosted.VAPI_TOOL_CALL]),
    ],
}
for name, export in hosted.EXPORTS.items():
    SAMPLES[name] = [*SAMPLES.get(name, ()), export]


def test_there_is_a_sample_for_each_of_the_nineteen():
    assert sorted(SAMPLES) == [adapter.name for adapter in adapters()] and len(SAMPLES) == 19


@pytest.mark.parametrize("name", SAMPLES)
def test_the_adapter_conforms(name):
    assert problems(find_adapter(name), SAMPLES[name]) == []


class _CarelessReader(Reader):
    def read(self, native):
        said = native["text"].strip() if "text" in native else "?"
        return [{"type": "transcript", "speaker": "caller", "text": said, "final": False}]


class _Careless(Adapter):
    name = "Careless"
    capabilities = Capabilities(max_chars=500, budget_chars=1)

    def compile(self, steer):
        return [{"type": "response.create", "text": " ".join(steer.directive.surface_facts)}]

    def reader(self):
        return _CarelessReader()

    def accepts(self, session):
        return True

    def verify(self, posted, secret):
        pass


def test_every_check_catches_a_careless_adapter():
    found = problems(_Careless(), [{"text": "Hello"}])
    assert {problem.partition(":")[0] for problem in found} == {check.__name__ for check in CHECKS}
    assert not [problem for problem in found if ": raised " in problem]


def test_the_command_reads_a_sample_and_exits_by_the_verdict(tmp_path):
    path = tmp_path / "sample.jsonl"
    path.write_text("\n".join(map(json.dumps, SAMPLES["deepgram"])))
    for arguments, status, words in [
        (["deepgram", "--sample", path], 0, "deepgram: passes"),
        (["hume", "--sample", path], 1, "no final transcript"),
        (["hume", "--sample", tmp_path / "none"], 1, "cannot be read"),
        (["hum"], 1, "hume"),
    ]:
        result = CliRunner().invoke(main, list(map(str, arguments)))
        assert (result.exit_code, words in result.output) == (status, True), result.output


def test_loading_every_adapter_imports_no_vendor_and_no_http_client():
    heavy = (
        "openai anthropic google elevenlabs deepgram hume vapi retell livekit pipecat agents line"
    )
    heavy += " httpx2"
    program = (
        "import sys; from supafone_sidecar.live.adapter import adapters; list(adapters());"
        f"print(sorted(set({heavy.split()}) & sys.modules.keys()))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"


def test_the_documented_support_table_is_what_the_adapters_declare():
    """Mend with `python -m supafone_adapters.conformance --table`."""
    assert f"\n\n{support_table(adapters())}\n\n" in (ROOT / "docs/runtimes.md").read_text()


async def test_the_adapter_in_the_docs_conforms_and_delivers():
    page, defined = (ROOT / "docs/runtimes.md").read_text(), {}
    exec(page.partition("## Write an adapter\n\n```python")[2].partition("```")[0], defined)
    acme, posted = defined["Acme"](), asyncio.Queue()
    assert problems(acme, [{"kind": "said", "who": "caller", "words": REQUEST}]) == []
    session = SimpleNamespace(on_event=lambda callback: None, post=posted.put)
    steer = Steer.of(Directive(tactical_directive="Offer a callback."), "c", "r", acme)
    assert await acme.connect(session, SimpleNamespace(feed_native=None)).deliver(steer) == "sent"
    assert posted.get_nowait() == {"kind": "context", "words": steer.text}
