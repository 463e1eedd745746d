import gc
import json
import shutil
import weakref

import pytest
from click.testing import CliRunner

from supafone_sidecar.cli.main import main
from supafone_sidecar.review.judging import Judged
from supafone_sidecar.review.totals import WORST, Rate, Totals
from supafone_sidecar.schema.record import CallReport
from tests.support.calls import agent, caller, numbered
from tests.support.trail import END, false_claim

HOSTILE = '<img src=x onerror="document.title=1"></script> {{ 7 * 7 }}'
PERSON = "Let me speak to a real person."


def versioned(call_id, version, *events):
    start = {"type": "call_start", "metadata": {"prompt_version": version}}
    return numbered([start, *events, END], call_id)


@pytest.fixture
def calls(tmp_path, monkeypatch):
    """Under v9 the agent makes a false claim in every call, and under v10 in none."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "calls/old").mkdir(parents=True)
    bad = [versioned(f"bad{n}", "v9", *false_claim(), agent("It's guaranteed.")) for n in range(6)]
    good = [versioned(f"good{n}", "v10", caller("Are you open today?")) for n in range(6)]
    interleaved = [event for moment in zip(*bad, strict=True) for event in moment]
    (tmp_path / "calls/old/a.jsonl").write_text("\n".join(map(json.dumps, interleaved)))
    (tmp_path / "calls/b.json").write_text(json.dumps([{"events": each} for each in good]))
    (tmp_path / "calls/c.txt").write_text(
        f"Caller: {HOSTILE} My card is 4111 1111 1111 1111.\nCaller: {PERSON}\nAgent: Booked!"
    )
    (tmp_path / "contract.yaml").write_text("rules: [{name: no_promise, never_say: guaranteed}]")
    return tmp_path


def review(*arguments):
    return CliRunner().invoke(main, ["review", *arguments], catch_exceptions=False)


def test_json_is_a_report_for_every_call_whatever_the_number_of_processes(calls):
    one, two = (review("calls", "--json", "--jobs", jobs) for jobs in "12")
    reports = {each["call_id"]: each for each in map(json.loads, one.stdout.splitlines())}
    assert (len(reports), one.exit_code, two.stdout) == (13, 0, one.stdout)
    assert reports["bad5"]["findings"] == {"tool_failed": 1, "unverified_claim": 1}
    assert reports["good0"]["clean"] and reports["good0"]["metadata"] == {"prompt_version": "v10"}
    assert reports["c"]["findings"] == {"human_requested": 1}
    assert not (calls / "review.html").exists()


def test_a_bad_file_is_named_and_the_rest_are_reviewed(calls):
    (calls / "calls/notes.txt").write_text("Lunch is at noon.")
    result = review("calls")
    assert result.exit_code == 1 and "notes.txt" in result.stderr and "calls: 13" in result.stdout
    assert "the format is not known" in (calls / "review.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["calls", "--by", "prompt_verison"], "did you mean 'prompt_version'"),
        (["calls", "-o", "calls/b.json"], "should end in .html"),
        (["calls", "-o", "nowhere/page.html"], "folder is missing"),
        (["contract.yaml"], "no calls were found"),
    ],
)
def test_a_mistake_is_named_and_no_page_is_written(calls, arguments, cause):
    result = review(*arguments)
    assert result.exit_code == 1 and cause in result.stderr
    assert not (calls / "review.html").exists()


def test_a_difference_is_called_one_only_when_its_interval_excludes_zero():
    # By Newcombe's method 9/10 less 3/10 is 0.17 to 0.81, and 5/56 less 0/29 is -0.04 to 0.19.
    assert (Rate(9, 10).against(Rate(3, 10)), Rate(3, 10).against(Rate(9, 10))) == (1, -1)
    assert Rate(5, 56).against(Rate(0, 29)) == 0


def test_only_the_worst_calls_are_kept_and_a_rare_finding_is_among_them():
    class Watched(CallReport):
        __hash__ = object.__hash__

    totals, alive = Totals(), weakref.WeakSet()
    for number in range(500):
        report = Watched(call_id=str(number), findings={"loop" if number else "dead_air": 1})
        alive.add(report)
        totals.add(Judged("file", report, [], True))
    del report
    gc.collect()
    assert len(alive) == WORST + 1 and totals.worst()[-1].report.call_id == "0"


def test_the_page_works_offline_and_its_marks_teach(calls):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    result = review("calls", "--by", "prompt_version", "--contract", "contract.yaml")
    assert "v10" in result.stdout and "better" in result.stdout
    path = calls / "review.html"
    assert path.stat().st_mode & 0o077 == 0 and "4111 1111" not in path.read_text()
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page()
        fetched = []
        page.on("request", lambda request: fetched.append(request.url))
        page.goto(path.as_uri())
        assert "54%" in page.locator("#rules").inner_text()
        assert "book_appointment" in page.locator("#tools").inner_text()
        assert "slot taken" in page.locator(".call[open]").inner_text()
        page.get_by_role("link", name="Asked for a person").click()
        (call,) = page.locator(".call:visible").all()
        assert HOSTILE in call.inner_text() and page.title() == "Review of 13 calls"
        call.get_by_role("button", name="Wrong").click()
        with page.expect_download() as saving:
            page.get_by_role("button", name="Save marks.jsonl").click()
        saving.value.save_as(calls / "marks.jsonl")
        assert fetched == [path.as_uri()]
    assert CliRunner().invoke(main, ["learn", "marks.jsonl"]).exit_code == 0
    (calls / "contract.yaml").write_text("corrections: corrections.yaml")
    again = review("calls/c.txt", "--json", "--contract", "contract.yaml")
    assert json.loads(again.stdout)["findings"] == {}
