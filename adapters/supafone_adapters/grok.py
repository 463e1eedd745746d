"""xAI Grok, which follows OpenAI Realtime's protocol."""

from supafone_adapters.openai_realtime import RealtimeProtocol, RealtimeReader
from supafone_adapters.wire.fields import Native, maybe_name, text
from supafone_adapters.wire.reader import said
from supafone_sidecar.live.adapter import Capabilities, Frame

_TRANSCRIPTION = "conversation.item.input_audio_transcription."


class _GrokReader(RealtimeReader):
    uneventful = RealtimeReader.uneventful | {"ping"}

    def take(self, kind: str, native: Native) -> list[Frame] | None:
        # Both hold the whole text so far, and `completed` can come before the caller is done.
        is_unfinished = (
            kind == _TRANSCRIPTION + "completed" and native.get("status") == "in_progress"
        )
        if is_unfinished or kind == _TRANSCRIPTION + "updated":
            item = maybe_name(native, "item_id")
            return self.in_place(item, [said("caller", text(native, "transcript"), False, item)])
        return super().take(kind, native)


class Grok(RealtimeProtocol):
    name = "grok"
    capabilities = Capabilities(
        replace=True, acknowledge=True, interrupt=True, lands_before_tool_reply=True
    )
    reads = _GrokReader
