import json

from tests.schema.vectors import FOLDER, files


def test_python_gives_every_committed_answer():
    for path, text in files().items():
        assert path.read_text().splitlines() == text.splitlines()


def test_the_vectors_reach_every_outcome():
    outcomes = [
        json.loads(line)["outcome"] for line in (FOLDER / "bounds.jsonl").read_text().splitlines()
    ]
    kinds = {outcome if isinstance(outcome, str) else "accepted" for outcome in outcomes}
    assert kinds == {"accepted", "low_confidence", "empty", "kind_not_allowed", "transform_failed"}
