import json

import pytest
from click.testing import CliRunner

from supafone_sidecar import ConfigError, EventError, supercharge
from supafone_sidecar.audit.marks import mark
from supafone_sidecar.cli.main import main
from supafone_sidecar.live.supercharge import make_setup
from supafone_sidecar.server.assembly import assemble
from tests.support.calls import Played, agent, caller, tool_call, tool_result
from tests.support.serving import TOKEN
from tests.support.trail import END, play

# Requests for a person, as the encoder hears them, that one business counts as routine.
MARKED = [
    "Transfer me to the billing department.",
    "Put me through to someone in billing, please.",
    "Can I speak to a person in the billing office?",
    "I need to talk to a billing representative.",
]
ALIKE, REAL = "Connect me with somebody from billing.", "Let me speak to a real person."
SAFE_WORD = "I'd like to order the purple umbrella."


def learn(*arguments):
    return CliRunner().invoke(main, ["learn", *map(str, arguments)], catch_exceptions=False)


def taught(*examples, tenant="default"):
    keys = "finding", "verdict", "text", "tool"
    listed = [dict(zip(keys, each, strict=False)) for each in examples]
    return {"corrections": {"tenant": tenant, "examples": listed}}


def found(contract, *events):
    return Played(contract).findings(*events)


@pytest.fixture
async def db(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with supercharge(audit="calls.db") as brain:
        for number, text in enumerate([*MARKED, ALIKE, REAL, SAFE_WORD]):
            await play(brain, f"c{number}", caller(text), END)
        for number in range(len(MARKED)):
            (record,) = await brain.records(f"c{number}")
            store = brain.host.writer.store
            mark(store, "default", f"c{number}", record.id, "human_requested", "wrong")
    (tmp_path / "contract.yaml").write_text("corrections: corrections.yaml")
    return tmp_path / "calls.db"


def test_marks_silence_their_kind_and_leave_the_real_thing(db, monkeypatch):
    shown = learn("--db", db, "--dry-run").stdout
    assert f"- human_requested in c4: {ALIKE}" in shown and REAL not in shown
    assert not (db.parent / "corrections.yaml").exists()
    assert learn("--db", db).exit_code == 0
    monkeypatch.chdir(db.parent.parent)
    contract = db.parent / "contract.yaml"
    assert found(contract, caller(ALIKE)) == []
    assert found(contract, caller(REAL)) == ["human_requested"]
    judged = CliRunner().invoke(
        main, ["audit", "what-if", "--db", db, "--contract", contract, "c4"]
    )
    assert "human_requested" in judged.stdout


def test_a_missed_finding_is_raised_from_then_on(db):
    marking = ["audit", "missed", "--db", db, "c6", "emergency", "Purple Umbrella"]
    assert CliRunner().invoke(main, marking).exit_code == 0
    assert "+ emergency in c6" in learn("--db", db).stdout
    assert found("contract.yaml", caller("i'd like to order the purple umbrella")) == ["emergency"]
    assert found("contract.yaml", caller("I'd like to book a table for two.")) == []


def test_a_second_run_keeps_what_was_learned_and_masks_what_is_new(db):
    learn("--db", db)
    said = "My card is 4111 1111 1111 1111, and no more calls."
    marks = [
        {"finding": "opt_out", "verdict": "missed", "text": said},
        {"finding": "emergency", "verdict": "wrong", "text": "He isn't breathing."},
    ]
    (db.parent / "marks.jsonl").write_text("\n".join(map(json.dumps, marks)))
    assert "an emergency is never silenced: 1" in learn("marks.jsonl").stderr
    written = (db.parent / "corrections.yaml").read_text()
    assert "billing" in written and "no more calls" in written
    assert "4111" not in written and "breathing" not in written


def test_another_tenants_marks_are_not_read(db):
    assert "nothing to learn" in learn("--db", db, "--tenant", "other").stderr


def test_no_file_can_silence_an_emergency():
    with pytest.raises(ConfigError, match="cannot silence an emergency"):
        make_setup(contract=taught(("emergency", "wrong", "He isn't breathing.")))


def test_a_claim_tied_to_a_tool_is_still_false_when_that_tool_fails():
    claim = "Your refund has been issued."
    contract = taught(("unverified_claim", "wrong", claim, "book_table"))

    def after(result, contract):
        asked = caller("I want my money back."), tool_call("book_table")
        return found(contract, *asked, tool_result("book_table", result), agent(claim))

    assert after({"success": True}, None) == ["unverified_claim"]
    assert after({"success": True}, contract) == []
    assert "unverified_claim" in after({"success": False}, contract)


async def test_a_call_cannot_bring_corrections_or_name_a_file():
    start = {"type": "call_start", "contract": taught(("human_requested", "wrong", REAL))}
    async with supercharge(audit=None) as brain:
        await play(brain, "c1", start, caller(REAL))
        assert (await brain.report("c1")).findings == {"human_requested": 1}
        with pytest.raises(EventError, match="corrections"):
            await brain.observe({**start, "call_id": "c2", "contract": {"corrections": "x.yaml"}})


async def test_corrections_never_cross_tenants(tmp_path):
    contract, tenants = taught(("human_requested", "wrong", REAL)), tmp_path / "tenants.json"
    other = {"token": "another-token-of-some-length"}
    tenants.write_text(json.dumps({"tenants": {"other": other}}))
    async with supercharge(audit=None, directive_contract=contract) as brain:
        service = assemble(brain.host, (TOKEN, None), tenants)
        for name, expected in (("default", {}), ("other", {"human_requested": 1})):
            own = service.tenants[name].brain
            await play(own, "c1", caller(REAL))
            assert (await own.report("c1")).findings == expected
    tenants.write_text(json.dumps({"tenants": {"other": {**other, "contract": contract}}}))
    async with supercharge(audit=None) as brain:
        with pytest.raises(ConfigError, match="those of tenant 'default'"):
            assemble(brain.host, (TOKEN, None), tenants)
