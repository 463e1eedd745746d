import json

import pytest

from supafone_sidecar.text.tool_text import leaves, name_words, opened

FIELDS = {"ok": True, "id": None}


@pytest.mark.parametrize(
    "given",
    [
        FIELDS,
        json.dumps(FIELDS),
        json.dumps(json.dumps(FIELDS)),
        f"```json\n{json.dumps(FIELDS)}\n```",
        f"  {FIELDS}\n",
    ],
)
def test_json_is_opened_however_it_was_wrapped(given):
    assert opened(given) == FIELDS


@pytest.mark.parametrize(
    "text",
    ["Booked", "42", "[urgent] call back", "{'a': len('b')}", "{'a': {1, 2}}", "{'a':" * 390],
)
def test_other_text_is_left_as_it_is_and_never_run(text):
    assert opened(text) == text


@pytest.mark.parametrize("name", ["getOrderID", "get_order.id", "GETOrderId", "__get-order id"])
def test_a_name_gives_the_same_words_in_any_style(name):
    assert name_words(name) == "get order id"


def test_leaves_come_outermost_first_with_their_nearest_key():
    result = {"body": '{"tags": ["a", "b"]}', "status": 200, "errors": []}
    assert list(leaves(result)) == [("status", 200), ("errors", []), ("tags", "a"), ("tags", "b")]
    assert list(leaves("Booked")) == [("", "Booked")]


def test_a_huge_result_gives_only_a_few_hundred_leaves():
    rows = {f"row{n}": list(range(1000)) for n in range(1000)}
    assert 100 < len(list(leaves(rows))) <= 400
