"""Picks the examples that corrections are set against: `python -m training.anchors`."""

import hashlib
import json
from pathlib import Path

from supafone_sidecar.schema.corrections import LEARNED

DATA = Path(__file__).with_name("data")
ANCHORS = Path(__file__).parents[1] / "supafone_sidecar/nlu/anchors.json"
FOLDERS = {"caller": "callers", "agent": "scenes"}
OF_A_LABEL, ORDINARY, LONGEST = 120, 240, 110


def main() -> None:
    anchors = {}
    for speaker, folder in FOLDERS.items():
        files = (DATA / folder).iterdir()
        rows = [line.split(" | ") for file in files for line in file.read_text().splitlines()]
        said = {row[1]: row[0].split() for row in rows if len(row) == 2 and row[0][:1] != "#"}
        short = [text for text in said if len(text) <= LONGEST]
        short.sort(key=lambda text: hashlib.sha256(text.encode()).digest())
        taught = [each.labels for each in LEARNED.values() if each.speaker == speaker]
        for label, *_ in taught:
            if label != "emergency":
                anchors[label] = [text for text in short if label in said[text]][:OF_A_LABEL]
        notable = {labels[0] for labels in taught}
        anchors[speaker] = [text for text in short if notable.isdisjoint(said[text])][:ORDINARY]
    ANCHORS.write_text(json.dumps(anchors, ensure_ascii=False, indent=0) + "\n", "utf-8")


if __name__ == "__main__":
    main()
