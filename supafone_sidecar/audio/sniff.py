"""Whether a file is audio, by its first bytes. It needs no extra, so that we can ask for one."""

import re

HEAD_BYTES = 16
_SIGNATURES = re.compile(
    rb"(?:RIFF|RIFX|RF64)....WAVE|riff\x2e\x91|FORM....AIF|OggS|fLaC|ID3[\x02-\x04]|caff|\.snd"
    rb"|#!AMR|wvpk|TTA1|NIST_1A|....ftyp|\x1a\x45\xdf\xa3|\x30\x26\xb2\x75|\x0b\x77"
    # A bare MPEG or AAC frame. FF FE is left out: it begins UTF-16 text.
    rb"|\xff[\xe2-\xfd]",
    re.DOTALL,
)


def is_audio(head: bytes) -> bool:
    return _SIGNATURES.match(head) is not None
