"""Rebuild common_words.json from wordfreq (Robyn Speer; its data is CC BY-SA 4.0).

python training/callers/common_words.py
"""

import json
from pathlib import Path
from statistics import median

from wordfreq import top_n_list, zipf_frequency

from supafone_sidecar.reflexes import callers
from supafone_sidecar.reflexes.callers.languages import code_of
from supafone_sidecar.reflexes.callers.words import split

LANGUAGES = "en es fr de pt it nl da sv nb fi pl cs sk sl sh hu ro tr id fil vi ca lt lv is".split()
SIZES = {"en": 4000, "es": 1500, "fr": 1500, "de": 1500, "pt": 1500}
USUAL_SIZE = 1000
# A word that is nearly as common in most languages as in its own is a name or a loan.
OWN_BY_ZIPF = 1.5
SURELY_NOT_NAMES = 150


def is_its_own(word: str, language: str) -> bool:
    elsewhere = median(zipf_frequency(word, other) for other in LANGUAGES if other != language)
    return zipf_frequency(word, language) - elsewhere >= OWN_BY_ZIPF


def common(language: str) -> str:
    kept: list[str] = []
    for rank, word in enumerate(top_n_list(language, SIZES.get(language, USUAL_SIZE))):
        # English is lent to every language, so the test above would throw most of it out.
        if language == "en" or rank < SURELY_NOT_NAMES or is_its_own(word, language):
            kept += [part for part in split(word).words if part.isalpha()]
    return " ".join(dict.fromkeys(kept))


def main() -> None:
    table = {code_of(language): common(language) for language in LANGUAGES}
    path = Path(callers.__file__).with_name("common_words.json")
    path.write_text(json.dumps(table, ensure_ascii=False, indent=0) + "\n", "utf-8")
    print({language: len(words.split()) for language, words in table.items()})


if __name__ == "__main__":
    main()
