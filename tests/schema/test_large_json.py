import random

import orjson
import pytest

from supafone_sidecar.schema import large_json

AWKWARD = ["", ",", '"', "\\", '\\"', "],[", '}, "a": {', "é😀", "x" * 40]


@pytest.fixture(autouse=True)
def small_slices(monkeypatch):
    monkeypatch.setattr(large_json, "SLICE", 24)
    monkeypatch.setattr(large_json, "_ITEMS", 3)


def any_value(chance, depth=0):
    kind = chance.random() if depth < 4 else 1
    count = chance.randrange(7)
    if kind < 0.3:
        return [any_value(chance, depth + 1) for _ in range(count)]
    if kind < 0.6:
        return {chance.choice(AWKWARD): any_value(chance, depth + 1) for _ in range(count)}
    return chance.choice([*AWKWARD, None, True, 1, -2.5])


def outcome(loads, text):
    try:
        return orjson.dumps(loads(text))
    except orjson.JSONDecodeError as error:
        return error.msg


def test_slices_read_and_write_what_the_whole_would():
    chance = random.Random(1)
    for _ in range(300):
        value = any_value(chance)
        assert large_json.dumps(value) == orjson.dumps(value)
        for text in (orjson.dumps(value), orjson.dumps(value, option=orjson.OPT_INDENT_2).decode()):
            assert outcome(large_json.loads, text) == orjson.dumps(value)


def test_damaged_text_gets_the_verdict_that_the_whole_would():
    chance = random.Random(2)
    for _ in range(2000):
        text = bytearray(orjson.dumps([any_value(chance, 2), any_value(chance, 2)]))
        at = chance.randrange(len(text))
        text[at : at + chance.randrange(2)] = chance.choice([b"", b" ", *b', ] { " : \\'.split()])
        assert outcome(large_json.loads, bytes(text)) == outcome(orjson.loads, text)


def test_no_one_read_is_much_longer_than_a_slice(monkeypatch):
    value = {"page": {"rows": [{"note": 'a, "b"', "n": [n]} for n in range(50)]}, "more": False}
    text, sizes, loads = orjson.dumps(value), [], orjson.loads
    monkeypatch.setattr(orjson, "loads", lambda piece: sizes.append(len(piece)) or loads(piece))
    assert large_json.loads(text) == value
    assert max(sizes) <= 24 + 2
