"""How well a desk routes with no language model.

    python benchmarks/desk_routing.py INTENTS.jsonl.gz [--desks 40]

Each line of the file is `{"text", "intent", "source"}`. A desk has six random intents of one
source, with five examples each. It is asked other utterances of those, and of six that it lacks.
"""

import argparse
import gzip
import random
from collections import Counter, defaultdict

import orjson

from supafone_sidecar.desk.routing.matching import match
from supafone_sidecar.desk.team.schema import Route

ROUTES, EXAMPLES, ASKED = 6, 5, 5


def try_desk(intents: dict[str, list[str]], chance: random.Random, counts: Counter[str]) -> None:
    enough = sorted(name for name, texts in intents.items() if len(texts) >= EXAMPLES + ASKED)
    names = chance.sample(enough, 2 * ROUTES)
    texts = {name: chance.sample(intents[name], EXAMPLES + ASKED) for name in names}
    routes = [
        Route.model_construct(name=name, examples=texts[name][:EXAMPLES]) for name in names[:ROUTES]
    ]
    for name in names:
        for text in texts[name][EXAMPLES:]:
            found = match(text, routes)
            if name in names[ROUTES:]:
                counts["out of scope, routed anyway"] += bool(found.sure)
            elif found.sure:
                counts["right" if [*found.sure] == [name] else "wrong"] += 1
            else:
                counts["asks" if found.possible else "fallback"] += 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("intents", help="gzipped JSON lines")
    parser.add_argument("--desks", type=int, default=40)
    options = parser.parse_args()
    sources: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    with gzip.open(options.intents) as lines:
        for row in map(orjson.loads, lines):
            sources[row["source"]][row["intent"]].append(row["text"])
    for source, intents in sources.items():
        chance, counts = random.Random(0), Counter[str]()
        for _ in range(options.desks):
            try_desk(intents, chance, counts)
        asked = options.desks * ROUTES * ASKED
        print(source, *(f"{name} {n / asked:.1%};" for name, n in sorted(counts.items())))


if __name__ == "__main__":
    main()
