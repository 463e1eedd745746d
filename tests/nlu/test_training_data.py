import subprocess
import sys

import pytest

from training import written
from training.corpus import DATA, BadLineError, lines

KINDS = ("callers", "scenes", "tools", "questions")


@pytest.mark.parametrize("kind", KINDS)
def test_every_written_file_parses_and_has_examples(kind):
    paths = sorted((DATA / kind).glob("*.txt"))
    assert paths
    assert [path.name for path in paths if not written.read(path)] == []


def test_every_label_for_public_data_has_its_key():
    found = [line for path in (DATA / "labels").glob("*.txt") for line in lines(path)]
    assert found
    assert [line.place for line in found if len(line.fields) < 2 or not line.fields[1]] == []


def test_no_file_lies_where_training_would_pass_it_by():
    read = {path for kind in (*KINDS, "labels") for path in (DATA / kind).glob("*.txt")}
    assert {path for path in DATA.rglob("*") if path.is_file()} - read == {DATA / "README.md"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("## shop | en\nhappy | Hello.", "unknown labels: happy"),
        ("## shop | en\nyes | Yes | please", "should have 2 fields"),
        ("\nyes | Yes.", "no `## business"),
    ],
)
def test_a_bad_line_is_named(text, cause, tmp_path):
    path = tmp_path / "callers" / "new.txt"
    path.parent.mkdir()
    path.write_text(text)
    with pytest.raises(BadLineError, match=f"new.txt:2: {cause}"):
        written.read(path)


def test_checking_the_files_needs_no_torch():
    program = "import sys; sys.modules['torch'] = None; import training.written"
    subprocess.run([sys.executable, "-c", program], cwd=DATA.parent.parent, check=True)
