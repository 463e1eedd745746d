"""Bland: observe only. It has no way to add context mid-call, so a call is judged once it ends."""

from collections.abc import Mapping
from typing import Any

from supafone_adapters.wire import signatures
from supafone_adapters.wire.fields import Native, maybe_name, objects, text
from supafone_adapters.wire.reader import WireReader, dated, ended, said
from supafone_sidecar.live.adapter import Adapter, Capabilities, Frame, Posted

_SPEAKERS = {"user": "caller", "assistant": "agent"}


class _BlandReader(WireReader):
    def take(self, kind: str, native: Native) -> list[Frame] | None:
        """The post-call webhook, or the reply of `GET /v1/calls/{id}`."""
        if "transcripts" not in native or maybe_name(native, "call_id", "c_id") is None:
            return None
        events: list[Frame] = [{"type": "call_start", "sees_tools": False}]
        for phrase in objects(native, "transcripts"):
            if speaker := _SPEAKERS.get(text(phrase, "user")):
                spoken = [said(speaker, text(phrase, "text"))]
                events += dated(spoken, maybe_name(phrase, "created_at"))
        if native.get("completed") is not False:
            events.append(ended(maybe_name(native, "call_ended_by")))
        return self.exported(events)


class Bland(Adapter):
    name = "bland"
    capabilities = Capabilities(silent_steer=False, sees_tool_results=False, webhook=True)

    def reader(self) -> WireReader:
        return _BlandReader()

    def call_id(self, native: Mapping[str, Any]) -> str | None:
        return maybe_name(native, "call_id", "c_id")

    def verify(self, posted: Posted, secret: str) -> None:
        # Bland signs no time. A replay is harmless all the same: its events have the same ids.
        offered = signatures.header(posted, "x-webhook-signature")
        signatures.require_match(signatures.digest(secret, posted.body).hex(), [offered])
