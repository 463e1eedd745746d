"""Reads the files in `training/data`, whose README gives the formats."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

DATA = Path(__file__).with_name("data")
LANGUAGES = ("en", "es", "fr", "de", "pt")


class BadLineError(ValueError):
    pass


@dataclass
class Line:
    business: str
    fields: list[str]
    place: str
    section: int

    @property
    def tags(self) -> list[str]:
        return [tag for tag in self.fields[0].replace(",", " ").split() if tag != "-"]

    def expect(self, holds: object, what: str) -> None:
        if not holds:
            raise BadLineError(f"{self.place}: {what}")

    def expect_tags(self, allowed: Collection[str], fields: int) -> None:
        self.expect(len(self.fields) == fields, f"should have {fields} fields")
        unknown = [tag for tag in self.tags if tag not in allowed]
        self.expect(not unknown, f"unknown labels: {' '.join(unknown)}")


def lines(path: Path) -> Iterator[Line]:
    business, language, section = "", "", 0
    for number, text in enumerate(path.read_text("utf-8").splitlines(), 1):
        fields = [part.strip() for part in text.split("|")]
        if text.startswith("## "):
            business, language, section = fields[0][3:].lower(), fields[-1], number
        elif text.strip():
            line = Line(business, fields, f"{path}:{number}", section)
            line.expect(language in LANGUAGES, "no `## business | language` line above it")
            yield line
