"""Whether a file is audio, by its first bytes. It needs no extra, so that we can ask for one."""

import re

from supafone_sidecar.audio import extras

HEAD_BYTES = 8192
_SIGNATURES = re.compile(
    rb"(?:RIFF|RIFX|RF64)....WAVE|riff\x2e\x91|FORM....AIF|OggS|fLaC|ID3[\x02-\x04]|caff|\.snd"
    rb"|#!AMR|wvpk|TTA1|NIST_1A|....ftyp|\x1a\x45\xdf\xa3|\x30\x26\xb2\x75|\x0b\x77"
    # A bare MPEG or AAC frame. FF FE is left out: it begins UTF-16 text.
    rb"|\xff[\xe2-\xfd]",
    re.DOTALL,
)


_CONTROL_BYTE = re.compile(rb"[\x01-\x08\x0e-\x1a]")
_GZIP_OR_UTF16 = (b"\x1f\x8b", b"\xff\xfe", b"\xfe\xff")


def is_audio(head: bytes) -> bool:
    if _SIGNATURES.match(head):
        return True
    is_binary = not head.startswith(_GZIP_OR_UTF16) and _CONTROL_BYTE.search(head[:512])
    if not is_binary or not extras.has("audio"):
        return False
    from supafone_sidecar.audio.decoding import has_audio

    return has_audio(head)
