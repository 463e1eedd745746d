"""How well `like` matches, at each threshold: python -m benchmarks.rule_meanings"""

import json
from pathlib import Path

import yaml

from supafone_sidecar import nlu
from supafone_sidecar.nlu import inputs
from supafone_sidecar.nlu.encoder import shared_encoder
from supafone_sidecar.nlu.meanings import MATCHES, MAY_MATCH, SURELY_MATCHES, Meanings
from supafone_sidecar.schema.rules import Match


def main():
    encoder = shared_encoder()
    ordinary = json.loads(Path(nlu.__file__).with_name("anchors.json").read_bytes())
    rules = yaml.safe_load((Path(__file__).parent / "data/rule_meanings.yaml").read_bytes())
    scores = {"same": [], "other": [], "ordinary": []}
    for rule in rules:
        match = Match(like=rule["like"], unlike=rule.get("unlike", ()))
        meanings, texts = Meanings([match]), rule | {"ordinary": ordinary[rule["speaker"]]}
        for kind, found in scores.items():
            read = (meanings.of([inputs.speech(text)], encoder.encode) for text in texts[kind])
            found += [each.get(match.key, 0.0) for each in read]
    print(f"{encoder.name}, {len(rules)} rules; now matching from {MATCHES}")
    for least in sorted({MAY_MATCH, MATCHES, 0.6, 0.65, 0.7, 0.75, SURELY_MATCHES}):
        counts = (f"{k} {sum(s >= least for s in v)} of {len(v)}" for k, v in scores.items())
        print(f"from {least:.2f}:", ", ".join(counts))


if __name__ == "__main__":
    main()
