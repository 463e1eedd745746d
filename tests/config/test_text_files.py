import gzip

import pytest

from supafone_sidecar.config.text_files import read_text

TEXT = "\nJosé’s café\ncosts €5\n"
SAVED = {
    "utf-8": TEXT.encode(),
    "marked utf-8": TEXT.encode("utf-8-sig"),
    "two marked files joined": b"".join(x.encode("utf-8-sig") for x in TEXT.splitlines(True)),
    "utf-16": TEXT.encode("utf-16"),
    "big-endian utf-16": ("\ufeff" + TEXT).encode("utf-16-be"),
    "windows-1252, crlf": TEXT.replace("\n", "\r\n").encode("cp1252"),
    "gzipped utf-16": gzip.compress(TEXT.encode("utf-16")),
}


@pytest.mark.parametrize("form", SAVED)
def test_each_documented_encoding_gives_the_same_text(form, tmp_path):
    (tmp_path / "file").write_bytes(SAVED[form])
    assert read_text(tmp_path / "file") == TEXT


def test_a_line_cut_inside_a_letter_spoils_no_other(tmp_path):
    (tmp_path / "file").write_bytes(TEXT.encode() + "é".encode()[:1])
    assert read_text(tmp_path / "file").startswith(TEXT)
