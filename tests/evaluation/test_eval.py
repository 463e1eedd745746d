import gzip
import json
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from supafone_sidecar.cli.main import main
from supafone_sidecar.core.reflex import Finding, Reflex
from supafone_sidecar.evaluation import evaluate, read_labelled
from supafone_sidecar.evaluation.score import interval
from supafone_sidecar.testing import ScriptedModel
from tests.support.calls import agent, caller, numbered

HUMAN = "human_requested"


class Told(Reflex):
    """Raises `loop` with whatever confidence the caller names, so the scores are known."""

    name = "loop"
    cues = frozenset({"caller"})

    def notice(self, event, call):
        if call.turn.text.startswith("0."):
            yield Finding(self.name, float(call.turn.text), tactical=f"Step {call.seq}.")


def labelled(call_id, *events, **labels):
    return {"id": call_id, "events": numbered(events, call_id), **labels}


CALLS = [
    labelled("hit", caller("Let me talk to a human."), expect={HUMAN: [["e1"]]}),
    labelled("miss", agent("Hello."), caller("Café [bold]<b>hours?"), expect={HUMAN: [["e2"]]}),
    labelled("alarm", caller("Get me a manager."), caller("Thanks."), silent={HUMAN: ["e1", "e2"]}),
    labelled("calm", caller("A table for two."), caller("At six."), silent={HUMAN: ["e1", "e2"]}),
]
LINES = "".join(json.dumps(call, ensure_ascii=False) + "\n" for call in CALLS)


@pytest.fixture
def saved(tmp_path):
    def save(content=LINES, name="calls.jsonl"):
        path = tmp_path / name
        if isinstance(content, list):
            content = "\n".join(map(json.dumps, content))
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


def run(*arguments):
    return CliRunner().invoke(main, ["eval", *map(str, arguments)], catch_exceptions=False)


def report(*arguments):
    return json.loads(run(*arguments, "--json").stdout)["files"][0]


async def scored(path, **settings):
    return await evaluate(read_labelled(path), reflexes=[Told], **settings)


def test_it_reports_recall_false_alarms_steers_and_the_mistakes(saved):
    file = report(saved())
    human = file["findings"][HUMAN]
    assert (human["recall"], human["false_alarms_per_100"]) == (0.5, 25.0)
    assert (file["healthy_calls"], file["steers_per_healthy_call"]) == (2, 0.5)
    assert (file["calls_with_a_needless_steer"], file["judged_calls"]) == (1, 2)
    assert [(each["kind"], each["call_id"], each["before"]) for each in human["mistakes"]] == [
        ("miss", "miss", ["agent: Hello."]),
        ("false_alarm", "alarm", []),
    ]


async def test_a_window_is_hit_once_by_any_of_its_events_and_unlisted_events_are_not_scored(saved):
    said = [caller("0.9"), caller("no"), caller("0.9"), caller("0.9"), caller("no")]
    call = labelled("c", *said, expect={"loop": [["e2", "e3", "e4"], ["e5"]]})
    loop = (await scored(saved([call]))).findings["loop"]
    assert (loop.hits, loop.windows, loop.silent) == (1, 2, 0)


@pytest.mark.parametrize(
    ("contract", "recall"),
    [
        ({}, 1.0),
        ({"max_steers_per_call": 0}, 1.0),
        ({"confidence_threshold": 0.95}, 0.0),
        ({"allowed_kinds": ["empathy"]}, 0.0),
        ({"tactical_directive": False}, 0.0),
    ],
)
async def test_cooldown_and_budget_count_and_other_suppressions_do_not(saved, contract, recall):
    call = labelled("c", caller("0.9"), caller("0.8"), expect={"loop": [["e1"], ["e2"]]})
    score = await scored(saved([call]), directive_contract=contract)
    assert score.findings["loop"].recall == recall


@pytest.mark.parametrize("contract", [{}, {"allowed_kinds": ["empathy"]}])
async def test_each_point_of_the_sweep_is_what_a_run_at_that_threshold_gives(saved, contract):
    said = [caller(str(confidence)) for confidence in (0.35, 0.5, 0.8, 0.4, 0.65)]
    labels = {"expect": {"loop": [["e1"], ["e2"], ["e3"]]}, "silent": {"loop": ["e4", "e5"]}}
    path = saved([labelled("c", *said, **labels)])
    for point in (await scored(path, directive_contract=contract)).findings["loop"].sweep():
        tuned = {**contract, "reflexes": {"loop": {"threshold": point.threshold}}}
        loop = (await scored(path, directive_contract=tuned)).findings["loop"]
        assert point.recall == loop.recall
        assert point.false_alarms_per_100 == loop.false_alarms_per_100


async def test_a_models_finding_is_waited_for_and_counts_on_its_trigger(saved):
    reply = {
        "tactical_directive": "Offer a colleague.",
        "confidence": 0.9,
        "kind": "tactical",
        "findings": [HUMAN],
    }
    call = labelled("c", caller("Hello."), caller("Hello?"), expect={HUMAN: [["e1"]]})
    score = await scored(saved([call]), llm=ScriptedModel(reply, None))
    assert (score.model_calls, score.model_failures, score.findings[HUMAN].recall) == (2, 0, 1.0)


def test_mistakes_quote_the_masked_text(saved):
    call = labelled("c", caller("My card is 4111 1111 1111 1111."), expect={HUMAN: [["e1"]]})
    (mistake,) = report(saved([call]))["findings"][HUMAN]["mistakes"]
    assert "My card is" in mistake["text"][0] and "4111 1111" not in mistake["text"][0]


def test_two_lines_with_one_id_are_two_calls(saved):
    assert report(saved([CALLS[0], CALLS[0]]))["findings"][HUMAN]["hits"] == 2


def test_the_halves_share_out_the_calls(saved):
    path = saved([{**CALLS[0], "id": f"call-{number}"} for number in range(20)])
    a, b = (report(path, "--half", half)["calls"] for half in "ab")
    assert a + b == 20 and min(a, b) > 3


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(LINES.encode()),
        LINES.encode("utf-16"),
        LINES.encode("cp1252"),
        "\ufeff" + LINES.replace("\n", "\r\n\r\n"),
        json.dumps(CALLS),
        json.dumps(CALLS, indent=2),
        "\n".join(json.dumps(call, indent=2) for call in CALLS),
    ],
    ids=["gzip", "utf-16", "cp1252", "bom-crlf", "array", "pretty-array", "jq"],
)
def test_a_file_scores_the_same_however_it_was_saved(saved, content):
    assert report(saved(content)) == report(saved())


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"id": "x", "events": [', "not JSON"),
        ("7", "a JSON object"),
        (json.dumps(caller("Hi")), "this is an event"),
        (json.dumps(labelled("x", {"type": "transcript"})), "event 1: transcript: speaker"),
        (json.dumps(labelled("x", caller("Hi"), expects={})), "did you mean 'expect'"),
        (json.dumps(labelled("x", caller("Hi"), silent={"opt_ot": []})), "did you mean 'opt_out'"),
        (json.dumps(labelled("x", caller("Hi"), silent={HUMAN: ["e9"]})), "id 'e9'"),
        (json.dumps(labelled("x", caller("Hi"), expect={HUMAN: ["e1"]})), "list of windows"),
        (json.dumps(labelled("x", {"type": "call_start", "scenario": "nope"})), "nope"),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_scored(saved, line, cause):
    result = run(saved(LINES + line))
    assert (result.exit_code, result.stdout) == (1, "")
    assert "calls.jsonl, line 5" in result.stderr and cause in result.stderr


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "no calls"), (gzip.compress(LINES.encode())[:-20], "ended before")]
)
def test_an_empty_or_cut_file_is_an_error(saved, content, cause):
    result = run(saved(content))
    assert result.exit_code == 1 and cause in result.stderr


@pytest.mark.parametrize(
    ("flags", "code", "message"),
    [
        (["--min-recall", "0.5", "--max-false-alarms", "25", "--max-steers", "0.5"], 0, ""),
        (["--min-recall", "0.9", "--min-recall", f"{HUMAN}=0.4"], 0, ""),
        (["--min-recall", "0.6"], 3, "recall is 0.5, below 0.6"),
        (["--max-false-alarms", f"{HUMAN}=1"], 3, "is 25, above 1"),
        (["--max-steers", "0.1"], 3, "healthy call is 0.5"),
        (["--min-recall", "emergency=0.1"], 3, "no labels measure recall for emergency"),
        (["--min-recall", "75"], 2, "from 0 to 1"),
        (["--min-recall", "nan"], 2, "from 0 to 1"),
        (["--plot", "sweep.png"], 2, ".svg or .html"),
    ],
)
def test_limits_decide_the_exit_code(saved, flags, code, message):
    result = run(saved(), *flags)
    assert result.exit_code == code and message in result.stderr


def test_what_a_caller_said_stays_text_in_the_terminal_and_the_page(saved, tmp_path):
    said = "[bold]<script>alert(1)</script>\x1b[2J"
    path = saved([labelled("<i>", caller(said), expect={HUMAN: [["e1"]]})])
    shown = run(path, "--plot", tmp_path / "report.html").stdout
    assert "[bold]<script>" in shown and "\x1b" not in shown
    page = (tmp_path / "report.html").read_text()
    assert "&lt;script&gt;" in page and "<script" not in page and "<i>" not in page


def test_the_plot_is_an_svg_of_the_sweep(saved, tmp_path):
    sweep = report(saved(), "--plot", tmp_path / "sweep.svg")["findings"][HUMAN]["sweep"]
    points = ElementTree.parse(tmp_path / "sweep.svg").findall(".//{*}circle/{*}title")
    assert [point.text for point in points[: len(sweep)]] == [
        f"{each['threshold']:g}: {each['recall']:.3f}" for each in sweep
    ]


def test_the_interval_is_wilsons():
    assert interval(8, 10) == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert interval(0, 0) is None
