"""Whether a file is audio. Common formats are known with no extra, so that we can ask for it."""

import filetype

from supafone_sidecar.audio import extras
from supafone_sidecar.config.text_files import decode


def is_audio(head: bytes) -> bool:
    if filetype.is_audio(head) or filetype.is_video(head):
        return True
    if "\0" not in decode(head[:512]) or filetype.is_archive(head) or not extras.has("audio"):
        return False
    from supafone_sidecar.audio.decoding import has_audio

    return has_audio(head)
