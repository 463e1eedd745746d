import random
from pathlib import Path

import tokenizers

from supafone_sidecar.nlu.encoder import BUNDLED
from supafone_sidecar.nlu.tokenizer import Tokenizer

SCORED_SETS = Path(__file__).parents[1] / "judgment"
ODD = [*"abc de001.,▁\t\n\u00a0\u200b\u0301ﬁ中😀नमस्तेßİ\x00", "<s>", "<unk>", "<0x41>"]


def test_every_text_gets_the_tokens_that_training_gave_it():
    ours = Tokenizer(BUNDLED / "tokenizer.json")
    library = tokenizers.Tokenizer.from_file(str(BUNDLED / "tokenizer.json"))
    library = library.compile() if hasattr(library, "compile") else library
    chance = random.Random(1)
    files = sorted(SCORED_SETS.glob("data/*.txt"))
    lines = [line for path in files for line in path.read_text("utf-8").splitlines()]
    texts = ["", "word " * 200, "a" * 1000, *chance.sample(lines, 300)]
    texts += ["".join(chance.choices(ODD, k=chance.randrange(20))) for _ in range(500)]
    for text in texts:
        assert ours.encode(text) == list(library.encode(text).ids), text
