import json
from pathlib import Path

import jsonschema
import pytest

from supafone_sidecar.demo.client import CALLS
from supafone_sidecar.schema.json_schemas import json_schemas
from tests.support.calls import Played, failed_booking

CONTRACTS = Path(__file__).parents[2] / "contracts"


def test_the_committed_schemas_are_the_generated_ones():
    committed = {
        path.name: json.loads(path.read_text()) for path in CONTRACTS.glob("*.schema.json")
    }
    assert committed == json_schemas(), "run `make contracts`"


def test_real_events_and_records_fit_their_schemas():
    schemas = json_schemas()
    events = jsonschema.Draft202012Validator(schemas["event.schema.json"])
    for line in CALLS["failed-booking"].read_text().splitlines():
        events.validate(json.loads(line))
    (record,) = Played().play(*failed_booking())
    jsonschema.validate(record.model_dump(), schemas["record.schema.json"])
    with pytest.raises(jsonschema.ValidationError):
        events.validate({"call_id": "c1"})


def test_a_directive_has_exactly_seven_fields():
    schema = json_schemas()["directive.schema.json"]
    assert len(schema["required"]) == len(schema["properties"]) == 7
    assert schema["additionalProperties"] is False
