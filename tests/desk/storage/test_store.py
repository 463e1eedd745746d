"""What a desk keeps: messages, state and notes."""

import contextlib
import sqlite3
import stat
from pathlib import Path

import pytest

from supafone_sidecar import StoreError
from supafone_sidecar.desk import RefusedError
from supafone_sidecar.testing import ScriptedModel
from tests.desk.teams import Diary, causes, desk_of, routes

EVERYTHING = {"save_messages": True, "persistent_state": True, "keep_notes": True}
CARD = "4242 4242 4242 4242"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "private" / "desks.db"


def keeping(path, diary=None, keys=EVERYTHING, permission="write", **options):
    async def billing(request):
        request.state["count"] = request.state.get("count", 0) + 1
        request.state["last"] = request.text
        if "charge" in request:
            await request.use_tool("book", day=request.text)
        return f"Request {request.state['count']}: {request}"

    return desk_of(
        {"billing": billing},
        agents={"billing": {"tools": ["book"]}},
        grants={"billing": {"permission": permission, "tools": ["book"]}},
        tools={"book": (diary or Diary()).tool()},
        keys=keys,
        store=path,
        **options,
    )


def sql(path, script):
    path.parent.mkdir(exist_ok=True)
    with contextlib.closing(sqlite3.connect(path)) as db:
        db.executescript(script)


async def test_nothing_is_kept_unless_asked_for(path):
    async with keeping(path, keys={}, llm=ScriptedModel(routes("billing", note="x"))) as desk:
        assert "keep_notes" in causes(await desk.ask("My invoice"))
    assert not path.exists()


async def test_a_conversation_survives_a_restart_masked_and_private(path):
    diary, text = Diary(), f"charge invoice card {CARD} SECRET"
    options = {"diary": diary, "redact": lambda text: text.replace("SECRET", "[own]")}
    async with keeping(path, **options) as desk:
        assert (await desk.ask(text)).text == f"Request 1: {text}"
        desk.notes.add(f"Card {CARD} SECRET")
    assert b"4242 4242" not in path.read_bytes()
    assert b"SECRET" not in path.read_bytes()
    assert [stat.S_IMODE(each.stat().st_mode) for each in (path, path.parent)] == [0o600, 0o700]
    async with keeping(path, **options) as desk:
        assert desk.messages()[0] == ("user", "charge invoice card [card ending 4242] [own]")
        assert (await desk.ask("My invoice")).text == "Request 2: My invoice"
        assert "already succeeded" in causes(await desk.ask(text))
        await desk.end(forget=True)
        assert desk.messages() == []
        assert (await desk.ask("My invoice")).text == "Request 1: My invoice"
    assert len(diary.booked) == 1


async def test_a_yes_after_a_restart_confirms_nothing(path):
    diary = Diary()
    for text in ("charge my invoice", "yes"):
        async with keeping(path, diary, permission="write_after_confirmation") as desk:
            assert (await desk.ask(text)).kind == "question"
    assert diary.booked == []


async def test_no_desk_sees_the_work_of_another_desk_or_owner(path):
    async with keeping(path) as desk:
        await desk.ask("My invoice")
        desk.notes.add("Mine")
    for options in ({"owner": "other"}, {"keys": {**EVERYTHING, "name": "other"}}):
        async with keeping(path, **options) as desk:
            assert (desk.messages(), desk.notes.all()) == ([], [])
            assert (await desk.ask("My invoice")).text == "Request 1: My invoice"
            with pytest.raises(RefusedError, match="no note 1"):
                desk.notes.deprecate(1)


async def test_notes_last_across_calls_and_a_wrong_one_is_deprecated_not_deleted(path):
    model = ScriptedModel(
        routes(note="Parcels go to billing"),
        routes(deprecate_note=2),
        routes(deprecate_note=1),
        routes(note="Parcels go to billing"),
    )
    async with keeping(path, llm=model) as desk:
        desk.notes.add("Be quick")
        answers = [await desk.ask("Hmm", id) for id in "abcd"]
        notes = [(note.text, bool(note.deprecated)) for note in desk.notes.all()]
    assert notes == [("Be quick", False), ("Parcels go to billing", True)]
    assert ["Parcels" in each[1]["content"] for each in model.requests] == [0, 1, 0, 0]
    assert "cannot edit what its owner wrote" in causes(answers[2])
    assert "deprecated" in causes(answers[3])
    with pytest.raises(sqlite3.IntegrityError, match="never deleted"):
        sql(path, "DELETE FROM notes")


async def test_format_1_is_still_read(path):
    sql(path, Path(__file__).with_name("store_format_1.sql").read_text())
    async with keeping(path) as desk:
        assert desk.messages() == [("user", "charge it"), ("desk", "Request 1: charge it")]
        assert [(note.id, note.deprecated) for note in desk.notes.all()] == [(1, "old"), (2, None)]
        assert (await desk.ask("Say that again")).text == "Request 1: charge it"
        assert "already succeeded" in causes(await desk.ask("charge it"))
        assert (await desk.ask("My invoice")).text == "Request 3: My invoice"


async def test_every_refusal_is_audited_when_a_conversations_id_is_used_again(tmp_path):
    for run in (0, 1):
        async with desk_of({"billing": str}, grants=[], audit=tmp_path / "calls.db") as desk:
            for turn in (1, 2):
                await desk.ask("My invoice")
                await desk.end()
                assert len(await desk.records()) == 2 * run + turn


def test_a_store_of_another_kind_or_format_is_left_alone(path):
    keeping(path)
    sql(path, "PRAGMA user_version = 2")
    with pytest.raises(StoreError, match="format 2"):
        keeping(path)
    sql(path, "PRAGMA application_id = 0")
    with pytest.raises(StoreError, match="not a desk's store"):
        keeping(path)
    path.write_text("a letter to a friend")
    with pytest.raises(StoreError, match="not a database"):
        keeping(path)


async def test_a_store_that_fails_does_not_cost_the_answer(path):
    seen = []
    async with keeping(path) as desk:
        await desk.ask("My invoice")
        sql(path, "DROP TABLE messages")
        assert (await desk.ask("My invoice", on_activity=seen.append)).kind == "answer"
    assert "not saved" in seen[-1].text
