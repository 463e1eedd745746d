import asyncio
import csv
import io
import json
import re
import shutil
import sqlite3
import stat
from contextlib import closing

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from supafone_sidecar.audit.export import cell
from supafone_sidecar.cli.main import main
from tests.support.calls import agent, caller
from tests.support.trail import END, Cued, backdate, cued_brain, false_claim, play

HOSTILE = '=HYPERLINK("http://example.invalid")\x1b[2J\n;+1 Ñ \u202e'
COMMANDS = [["list"], ["show", "c"], ["export"], ["purge", "--older-than", "0s"], ["what-if"]]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    async def make(path):
        async with cued_brain(audit=path, reflexes=[]) as brain:
            await play(brain, "claim", *false_claim(), END)
            await play(brain, "=fine", caller(HOSTILE), agent("Hello."), END)
            backdate(brain.host.writer.store, "claim", 1_000_000_000)
        return path

    return asyncio.run(make(tmp_path_factory.mktemp("trail") / "calls.db"))


@pytest.fixture
def db(made, tmp_path):
    return shutil.copy(made, tmp_path / "calls.db")


def audit(db, *arguments, code=0):
    result = CliRunner().invoke(main, ["audit", *map(str, arguments), "--db", str(db)], color=True)
    assert result.exit_code == code, result.output
    assert not isinstance(result.exception, Exception), result.exception
    return result


def lines(result):
    return [json.loads(line) for line in result.stdout_bytes.splitlines()]


def listed(db, *flags):
    return [call["call_id"] for call in lines(audit(db, "list", "--json", *flags))]


def test_list_filters_and_says_when_it_stops_short(db):
    assert listed(db) == ["=fine", "claim"]
    assert listed(db, "--finding", "unverified_claim") == ["claim"]
    assert listed(db, "--until", "2002-01-01") == listed(db, "--search", "tuesday") == ["claim"]
    assert "--limit 0" in audit(db, "list", "--limit", 1).stderr
    assert re.search(r"unresolved +2 +claim +tool_failed", audit(db, "list").stdout)
    assert "did you mean 'emergency'" in audit(db, "list", "--finding", "emergncy", code=1).stderr


def test_an_uncorrected_false_claim_is_never_clean(db):
    assert listed(db, "--outcome", "clean") == ["=fine"]
    shown = audit(db, "show", "claim").stdout
    assert "Unresolved: unverified_claim" in shown
    assert "book_appointment failed" in shown and "effect: ignored" in shown
    (whole,) = lines(audit(db, "show", "claim", "--json"))
    assert not whole["clean"] and len(whole["records"]) == 2


def test_a_callers_escape_codes_are_shown_and_not_obeyed(db):
    shown = audit(db, "show", "=fine").stdout
    assert r"\x1b[2J\n;+1 Ñ \u202e" in shown and "\x1b[2J" not in shown


def test_json_lines_are_exact_and_hold_the_latest_follow_up(db):
    assert lines(audit(db, "export", "=fine", "--what", "events"))[0]["text"] == HOSTILE
    first = lines(audit(db, "export"))[0]
    assert (first["delivery"], first["effect"]) == ("acknowledged", "ignored")


@pytest.mark.parametrize(("what", "count"), [("events", 10), ("records", 2), ("calls", 2)])
def test_csv_holds_no_formula(db, tmp_path, what, count):
    audit(db, "export", "--what", what, "-o", tmp_path / "out.csv")
    text = (tmp_path / "out.csv").read_bytes().decode("utf-8-sig")
    assert len(list(csv.DictReader(io.StringIO(text, newline="")))) == count
    for separator in ",;":
        for row in csv.reader(io.StringIO(text, newline=""), delimiter=separator):
            assert not any(each.lstrip().startswith(tuple("=+-@")) for each in row)
    assert stat.S_IMODE((tmp_path / "out.csv").stat().st_mode) == 0o600


@given(st.text(alphabet=' \t\r\n;"=+-@＝a1', max_size=8))
def test_a_cell_gains_only_apostrophes_and_starts_no_formula(text):
    assert cell(text).replace("'", "") == text
    for part in re.split(r"[;\t\r\n]", cell(text)):
        assert not part.lstrip(' "').startswith(tuple("=+-@＝"))


def test_an_export_never_overwrites_or_leaves_half_a_file(db, tmp_path):
    before = db.read_bytes()
    assert "File exists" in audit(db, "export", "-o", db, code=1).stderr
    assert db.read_bytes() == before
    audit(db, "export", "nope", "-o", tmp_path / "out.jsonl", code=1)
    assert not (tmp_path / "out.jsonl").exists()


def test_every_command_works_on_a_copy_in_either_store(db, store_url):
    target = store_url if "://" in store_url else store_url + "-copy"
    assert CliRunner().invoke(main, ["audit", "copy", str(db), target]).exit_code == 0
    for command in (
        ["list"],
        ["show", "claim"],
        ["export"],
        ["export", "--what", "events"],
        ["what-if"],
    ):
        assert audit(target, *command).stdout == audit(db, *command).stdout != ""
    audit(target, "purge", "claim")
    assert listed(target) == ["=fine"]


def test_purge(db):
    assert audit(db, "purge", "--older-than", "30d", "--dry-run").stdout == "Would purge 1 call.\n"
    audit(db, "purge", code=2)
    assert listed(db) == ["=fine", "claim"]
    assert audit(db, "purge", "--older-than", "30d").stdout == "Purged 1 call.\n"
    assert listed(db) == ["=fine"]
    audit(db, "purge", "=fine")
    assert listed(db) == []


def test_what_if(db, tmp_path):
    assert "2 decisions: all reproduced exactly" in audit(db, "what-if").stdout
    (tmp_path / "quiet.yaml").write_text("maxSteersPerCall: 0")
    shown = audit(db, "what-if", "--contract", tmp_path / "quiet.yaml").stdout
    assert "unverified_claim: steer -> suppressed (budget)" in shown and "steers 2 -> 0" in shown
    (call,) = lines(audit(db, "what-if", "claim", "--json", "--contract", tmp_path / "quiet.yaml"))
    assert [change["after"]["reason"] for change in call["changes"]] == ["budget"] * 2


def test_what_if_names_a_missing_reflex_and_can_load_it(tmp_path):
    async def make():
        async with cued_brain(audit=tmp_path / "own.db", reflexes=[Cued]) as brain:
            await play(brain, "c1", caller("cue own_finding"), END)

    asyncio.run(make())
    assert (
        "own_finding, which is not loaded" in audit(tmp_path / "own.db", "what-if", code=3).stdout
    )
    loaded = audit(tmp_path / "own.db", "what-if", "--reflex", "tests.support.trail:Cued")
    assert "all reproduced" in loaded.stdout
    assert (
        "MODULE:CLASS" in audit(tmp_path / "own.db", "what-if", "--reflex", "json", code=1).stderr
    )


@pytest.mark.parametrize("command", ["show", "export", "purge", "what-if"])
def test_an_unknown_call_is_an_error_that_changes_nothing(db, command):
    before = db.read_bytes()
    assert "no call has the id 'nope'" in audit(db, command, "nope", code=1).stderr
    assert db.read_bytes() == before


def foreign_with_a_log(path):
    """Another program's database as a crash leaves it: opening it would fold its log in."""
    with closing(sqlite3.connect(path.with_name("live"))) as other:
        other.executescript("PRAGMA journal_mode = WAL; CREATE TABLE calls (x)")
        for suffix in ("", "-wal"):
            shutil.copy(f"{path.with_name('live')}{suffix}", f"{path}{suffix}")


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    "make",
    [lambda path: path.write_text("notes\n" * 99), lambda path: path.touch(), foreign_with_a_log],
)
def test_a_file_that_is_not_ours_is_left_untouched(tmp_path, command, make):
    make(tmp_path / "theirs.db")
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    assert "left untouched" in audit(tmp_path / "theirs.db", *command, code=1).stderr
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


@pytest.mark.parametrize("command", COMMANDS)
def test_a_missing_store_is_not_created(tmp_path, command):
    assert "no such audit file" in audit(tmp_path / "new" / "calls.db", *command, code=1).stderr
    assert "no such audit file" in CliRunner().invoke(main, ["audit", *command]).stderr
    assert list(tmp_path.iterdir()) == []


def test_a_damaged_store_is_a_clear_error(db):
    db.write_bytes(db.read_bytes()[:9000])
    assert "malformed" in audit(db, "list", code=1).stderr
