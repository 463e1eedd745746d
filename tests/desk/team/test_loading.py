"""Reading a team file, and running one that uses every key of the common format."""

from pathlib import Path

import pytest

from supafone_sidecar import ConfigError
from supafone_sidecar.desk import Desk, Tool
from supafone_sidecar.desk.team.loading import load
from supafone_sidecar.testing import ScriptedModel
from tests.desk.teams import FALLBACK, SCRIPTED, causes, routes, team, uses

NEWSROOM = Path(__file__).parents[1] / "newsroom.yaml"
TEXT = NEWSROOM.read_text()
POLICY = {**SCRIPTED, "specialists": {"reporter": {"tools": ["archive_search"]}, "writer": None}}


async def test_the_team_runs_once_it_has_its_tools_and_a_policy():
    model = ScriptedModel(
        routes(("reporter", "When did the bridge open?")),
        {"reasoning": "The archive will know.", **uses("archive_search", query="bridge")},
        {"answer": "RAW: opened 1931"},
        routes(("writer", "Write it up")),
        "The bridge opened in 1931.",
        routes(kind="done"),
    )
    tools = {"archive_search": Tool(lambda query: {"opened": 1931}, writes=False)}
    seen = []
    async with Desk(NEWSROOM, policy=POLICY, tools=tools, llm=model, audit=None) as desk:
        answer = await desk.ask("Write about the bridge", on_activity=seen.append)
        assert desk.warnings == []
    assert (answer.kind, answer.text) == ("answer", "The bridge opened in 1931.")
    assert [(run.name, run.state) for run in answer.tool_runs] == [("archive_search", "succeeded")]
    assert "RAW: opened 1931" in model.requests[4][1]["content"]
    assert [each.text for each in seen if each.kind == "output"] == [answer.text]
    assert [each.text for each in seen if each.kind == "reasoning"] == ["The archive will know."]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("max_handoffs: 15", "max_handofs: 15", ":13: agents[0].max_handofs: unknown key"),
        ("max_handoffs: 15", "max_handoffs: 0", ":13: agents[0].max_handoffs: Input should be"),
        ("max_handoffs: 15", "goal: Sell", ":13: agents[0].goal: a supervisor's role and goal"),
        ("max_handoffs: 15", "url: http://a", ":13: agents[0].url: not a key of agent_type"),
        ("max_handoffs: 15", "name: again", ":13: not YAML: name is given twice"),
        ("    max_handoffs", "\tmax_handoffs", ":13: not YAML"),
        ("max_iterations: 2", "maxIterations: x", ":27: agents[1].tool_calling.max_iterations"),
        ('"writer"]', '"writr"]', ":11: agents[0].supervised_agents[1]: unknown agent 'writr'"),
        ('"writer"]', '"editor"]', "a supervisor cannot start a supervisor"),
        ('"llm_agent"', '"robot"', ":35: agents[2].agent_type: Input should be"),
        ('"llm_agent"', '"a2a_agent"', ":35: agents[2].agent_type: an a2a_agent needs a url"),
        ('    agent_type: "llm_agent"\n', "", ":34: agents[2].agent_type: Field required"),
        ('point: "editor"', 'point: "writer"', ":40: entry_point: should name an agent whose"),
        ('architecture: "supervisor"', "architecture: workflow", ":3: architecture:"),
        ('name: "Newsroom"', "", ":4: save_messages: needs the desk to have a name"),
        ('name: "writer"', 'name: "reporter"', ":34: agents[2].name: the name 'reporter' is taken"),
        (
            'description: "Writes a short piece"',
            "after: writer",
            ":36: agents[2].after: goes round",
        ),
        (
            "save_messages: true",
            "policy: {specialists: {a: root}}",
            ":4: policy.specialists.a.perm",
        ),
        ("save_messages: true", "flows: [{name: f, steps: [x]}]", ":4: flows[0].steps[0]: unknown"),
        (TEXT, "- a list", ":1: should hold keys"),
        (TEXT, "", ":1: should hold keys"),
        (TEXT, "a: !!python/object/apply:os.getcwd []", ":1: not YAML"),
    ],
    ids=range(22),
)
def test_a_bad_file_names_its_line_and_key(tmp_path, old, new, said):
    assert old in TEXT
    path = tmp_path / "team.yaml"
    path.write_text(TEXT.replace(old, new))
    with pytest.raises(ConfigError) as raised:
        load(path)
    assert said in str(raised.value)
    assert str(raised.value).startswith(f"{path}:")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    path = tmp_path / "team.yaml"
    path.write_bytes(TEXT.replace("\n", "\r\n").encode(encoding))
    assert load(path).team == load(NEWSROOM).team


@pytest.mark.parametrize("url", ["javascript:{value}", "https://{value}.example/", "/{value}"])
def test_a_shortcut_cannot_leave_its_host_to_a_model(url):
    with pytest.raises(ConfigError, match=r"shortcuts\[0\].url"):
        load(team({"billing": {}}, shortcuts=[{"name": "a", "label": "A", "url": url}]))


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (None, "No such file"),
        ("specialists: [billing", "not YAML"),
        ("specialists: [billing]\nmax_concurent: 9", ":2: max_concurent"),
    ],
)
async def test_an_unreadable_policy_allows_nothing(tmp_path, content, why):
    path = tmp_path / "policy.yaml"
    if content:
        path.write_text(content)
    billing = {"billing": lambda text: "Paid."}
    async with Desk(team({"billing": {}}), policy=path, specialists=billing, audit=None) as desk:
        answer = await desk.ask("Where is my invoice?")
    assert answer.text == FALLBACK
    assert "nothing is allowed" in causes(answer)
    assert why in causes(answer)


async def test_with_no_policy_not_even_the_model_is_asked():
    model = ScriptedModel(routes("writer"))
    async with Desk(NEWSROOM, llm=model, audit=None) as desk:
        answer = await desk.ask("Write a short piece")
        [record] = await desk.records()
    assert (answer.text, model.requests) == (FALLBACK, [])
    assert (record.reason, record.detail) == ("refused", causes(answer))


def test_a_policy_file_is_found_beside_the_team_file(tmp_path):
    (tmp_path / "team.yaml").write_text(TEXT + "policy_file: fences.yaml\n")
    (tmp_path / "fences.yaml").write_text("specialists: {writer: read only}")
    policy = load(tmp_path / "team.yaml").policy
    assert policy.specialists["writer"].permission == "read_only"
    assert (policy.specialists["writer"].max_concurrent, policy.max_concurrent) == (2, 4)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"llm": ScriptedModel()}, "does not allow 'scripted'"),
        ({"llm": "anthropic"}, "name models in the policy"),
        ({"specialists": {"biling": str}}, "did you mean 'billing'"),
        ({"tools": {"t": 3}}, "t should be a function"),
        ({"tools": {"t": Tool(lambda a: a, confirmation="{b}?")}}, "not an argument"),
    ],
)
def test_a_mistake_in_what_is_registered_fails_at_start_up(options, said):
    with pytest.raises(ConfigError, match=said):
        Desk(team({"billing": {}}), policy={"specialists": ["billing"]}, **options)
