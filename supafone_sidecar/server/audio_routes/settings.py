"""The audio flags, checked at start-up."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from supafone_sidecar.audio import Transcriber, extras, transcriber_for
from supafone_sidecar.audit.kept_audio import new_file
from supafone_sidecar.schema.errors import ConfigError

_ICE_URL = re.compile(r"stun:[\w.-]+(:\d{1,5})?|turns?:[\w.-]+(:\d{1,5})?(\?transport=(udp|tcp))?")


class AudioSettings:
    def __init__(
        self,
        transcriber: Transcriber | str | None,
        ice_urls: Sequence[str],
        public_url: str | None,
        keep: Path | None,
    ) -> None:
        if transcriber or ice_urls or keep:
            extras.require("audio")
        self.ice_urls, self.public_url, self._keep = tuple(ice_urls), public_url, keep
        self.turn_username = os.environ.get("SUPAFONE_TURN_USERNAME")
        self.turn_password = os.environ.get("SUPAFONE_TURN_PASSWORD")
        for url in ice_urls:
            if not _ICE_URL.fullmatch(url):
                raise ConfigError("--ice-server: should be stun:HOST[:PORT] or turn[s]:HOST[:PORT]")
            if url.startswith("turn") and not (self.turn_username and self.turn_password):
                raise ConfigError(
                    "--ice-server: TURN needs SUPAFONE_TURN_USERNAME and SUPAFONE_TURN_PASSWORD"
                )
        if public_url and not re.fullmatch(r"(https?|wss?)://[^/?#\s]+[^?#\s]*", public_url):
            raise ConfigError("--public-url: should be like https://sidecar.example.com")
        if keep:
            try:
                keep.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise ConfigError(f"--keep-audio: {keep}: {error.strerror}") from None
        self.transcriber = transcriber_for(transcriber) if transcriber else None
        self.owns_transcriber = isinstance(transcriber, str)

    def file_for(self, tenant: str, call_id: str) -> Path | None:
        return self._keep and new_file(self._keep, tenant, call_id)
