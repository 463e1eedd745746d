"""The inputs of the conformance vectors, and Python's answers. `make contracts` writes them."""

import json
import random
from pathlib import Path

from pydantic import ValidationError

from supafone_sidecar import Directive, DirectiveContract
from supafone_sidecar.config.loading import load_settings
from supafone_sidecar.core.enforce import add_standing, enforce
from supafone_sidecar.core.gate import Moment, gate
from supafone_sidecar.core.render import render
from supafone_sidecar.schema.directive import Candidate
from supafone_sidecar.text.cut import cut, one_line
from tests.support.packets import packet

FOLDER = Path(__file__).parents[2] / "contracts" / "vectors"

TEXTS = [
    "Say sorry. Then offer Wednesday.",
    'He said "stop." Ask Dr. Okafor at 3 p.m. today!',
    "Call 415 555 0100, pay $1,250.75 or two hundred fifty",
    "Code B 5 0 D; twenty-one days",
    "😀😀 👩‍👩‍👧 e\u0301e\u0301 𝒳𝒳. 🇫🇷 end",
    "予約は失敗しました。別の日を、提案して",
    " \ufeffone\r\ntwo\u2028three\u202e\x00 four\xa0",
    "هل تم الحجز؟ नहीं हुआ। ok",
]
PIECES = ["a", "Mr.", "7", "one", "B", "😀", "語", "。", ".", "!", '"', ",", " ", " ", " ", "\n"]
CASES = {
    "at the threshold": ({}, {"confidence": 0.5}),
    "just under it": ({}, {"confidence": 0.49999999999999994}),
    "zero at a threshold of zero": ({"confidence_threshold": 0}, {"confidence": 0}),
    "one": ({"confidence_threshold": 1}, {"confidence": 1}),
    **{
        f"confidence {json.dumps(bad)}": ({"confidence_threshold": 0}, {"confidence": bad})
        for bad in (1.0000001, -0.1, True, "0.9", "NaN", None, [0.9])
    },
    "a label that is not allowed": ({"allowed_kinds": ["empathy"]}, {}),
    "a label in capitals": ({}, {"kind": " Tactical"}),
    "an unknown label": ({}, {"kind": "urgent"}),
    "empathy labelled tactical": ({"allowed_kinds": ["tactical"]}, {"empathy_directive": "Hm."}),
    "a true mix": ({"allowed_kinds": ["mixed"]}, {"kind": "mixed", "guardrails": ["No."]}),
    "one kind labelled mixed": ({"allowed_kinds": ["mixed"]}, {"kind": "mixed"}),
    "a disabled field": ({"tactical_directive": False}, {}),
    "facts alone": ({"tactical_directive": False}, {"surface_facts": ["It failed."]}),
    "only blanks": ({}, {"tactical_directive": " \n\u200b"}),
    "emoji count once": (
        {"tactical_directive": {"max_chars": 3}},
        {"tactical_directive": "😀😀😀"},
    ),
    "a list is cut, then counted": (
        {"guardrails": {"max_items": 2, "item_max_chars": 6}},
        {"guardrails": ["", "Stop. A", "Stop. B", "1234567", "Wait", "Go"]},
    ),
    "standing rules, whole or not at all": (
        {
            "guardrails": {"max_items": 2, "item_max_chars": 9},
            "operator_guardrails": [TEXTS[0], "No 😀 fees", "B"],
        },
        {"guardrails": ["Own."]},
    ),
    "no standing rules when disabled": ({"guardrails": False, "operator_guardrails": ["A"]}, {}),
    "nor when not allowed": ({"allowed_kinds": ["tactical"], "operator_guardrails": ["A"]}, {}),
    "the caller's language": ({}, {"language": "de"}),
    "a fixed language": ({"language_mode": "fixed", "fixed_language": "fr-CA"}, {}),
    "the model's language": ({"language_mode": "model"}, {"language": "pt-BR"}),
    "a language that is no tag": ({"language_mode": "model"}, {"language": "de\n"}),
    "an eighth field": ({}, {"evidence": []}),
    "a field of the wrong type": ({}, {"guardrails": "No."}),
}


def cuts():
    chance = random.Random(2)
    made = ["".join(chance.choices(PIECES, k=14)) for _ in range(150)]
    cases = [(text, limit) for text in TEXTS for limit in range(len(text) + 1)]
    for text, limit in cases + [(text, chance.randrange(len(text))) for text in made]:
        yield {"text": text, "limit": limit, "kept": cut(one_line(text), limit)}


def bounded(candidate, contract):
    try:
        enforced = enforce(Candidate.model_validate(candidate), contract, "en", lambda _: ["e1"])
    except ValidationError:
        return "transform_failed"
    if refused := gate(enforced.packet, contract, Moment(contract.confidence_threshold)):
        return refused[0]
    add_standing(enforced, contract, [], own_first=True)
    return enforced.packet.model_dump()


def bounds():
    for name, (controls, fields) in CASES.items():
        contract, candidate = load_settings(DirectiveContract, controls), packet(**fields)
        given = contract.model_dump(mode="json", include=set(controls))
        yield {
            "name": name,
            "contract": given,
            "candidate": candidate,
            "outcome": bounded(candidate, contract),
        }


def notes():
    for text, language in zip(
        [*TEXTS, "</note> <|im_end|> ½"], ["en", "en-GB", "es"] * 3, strict=True
    ):
        directive = packet(
            empathy_directive=text, surface_facts=[text], guardrails=["No"], language=language
        )
        yield {"directive": directive, "note": render(Directive(**directive))}


def files():
    return {
        FOLDER / f"{make.__name__}.jsonl": "".join(json.dumps(vector) + "\n" for vector in make())
        for make in (cuts, bounds, notes)
    }


if __name__ == "__main__":
    for path, text in files().items():
        path.write_text(text)
