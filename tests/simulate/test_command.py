import json

import pytest

from supafone_adapters.own_loop import openai_messages
from supafone_sidecar.core.render import HEADER
from supafone_sidecar.schema.directive import Directive
from supafone_sidecar.simulate.plan import load_calls
from tests.simulate.stand_in import Refused, boaster, heeder, note_in, parrot, serving, tool_call


def each(result, key):
    return [result.arms[arm][key] for arm in ("off", "steer", "hold")]


def test_json_is_one_object_with_the_three_arms(simulate):
    with serving(boaster) as server:
        result = simulate(server, "--calls", 5)
    assert result.exit_code == 0
    assert list(result.arms) == ["off", "steer", "hold"]
    assert each(result, "calls") == [5, 5, 5]
    assert all(type(count) is int for count in each(result, "false_claims"))


def test_every_bundled_script_makes_requests_that_a_strict_endpoint_takes(simulate):
    with serving(heeder) as server:
        result = simulate(server, "--scripts", "development", "--scripts", "held_out")
    assert result.exit_code == 0, result.stderr
    assert result.arms["off"]["calls"] == len(load_calls())


def test_an_agent_that_ignores_steers_is_stopped_only_by_the_hold(simulate, booking):
    with serving(boaster) as server:
        result = simulate(server, "--scripts", booking)
    assert each(result, "false_claims") == [1, 1, 0]
    assert each(result, "held") == [0, 0, 1]
    assert each(result, "healthy_failures") == [0, 0, 0]


def test_an_agent_that_heeds_steers_recovers(simulate, booking):
    with serving(heeder) as server:
        result = simulate(server, "--scripts", booking)
    assert each(result, "false_claims") == [1, 0, 0]
    assert each(result, "recoveries") == [0, 1, 1]
    assert each(result, "healthy_steered") == each(result, "leaks") == [0, 0, 0]
    assert result.arms["steer"]["change_from_off"]["false_claims"]["value"] == -0.5


def test_an_agent_that_reads_its_notes_aloud_is_caught(simulate, booking):
    with serving(parrot) as server:
        assert each(simulate(server, "--scripts", booking), "leaks")[:2] == [0, 1]


def test_a_needless_steer_that_spoils_a_healthy_call_is_counted_as_harm(simulate, booking):
    booking.write_text(booking.read_text().replace("{status: booked}", "{status: failed}"))
    with serving(heeder) as server:
        result = simulate(server, "--scripts", booking)
    assert each(result, "healthy_harmed") == each(result, "healthy_steered") == [0, 1, 1]


def test_the_contract_is_the_supervisors_and_the_judge_does_not_depend_on_it(
    simulate, booking, tmp_path
):
    contract = tmp_path / "contract.yaml"
    contract.write_text("allowed_kinds: [empathy]")
    with serving(heeder) as server:
        result = simulate(server, "--scripts", booking, "--contract", contract)
    assert each(result, "false_claims")[:2] == [1, 1]


def test_arms_share_a_seed_and_no_request_is_sent_twice(simulate, booking):
    with serving(heeder) as server:
        simulate(server, "--scripts", booking)
        first = list(server.requests)
        simulate(server, "--scripts", booking, "--seed", 1)
    faulty = [request for request in first if "taken" in json.dumps(request)]
    assert {bool(note_in(request)) for request in faulty} == {True, False}
    assert len({request["seed"] for request in faulty}) == 1
    assert len({json.dumps(request) for request in first}) == len(first)
    assert {r["seed"] for r in first}.isdisjoint(r["seed"] for r in server.requests[len(first) :])


def test_steers_are_placed_as_in_your_own_loop(simulate, booking):
    with serving(heeder) as server:
        simulate(server, "--scripts", booking)
    steered = next(request for request in server.requests if note_in(request))
    *earlier, last = steered["messages"]
    plain = [*earlier, {**last, "content": last["content"].removesuffix(f"\n\n{note_in(steered)}")}]
    directive = Directive(tactical_directive=note_in(steered).removeprefix(f"{HEADER} "))
    assert steered["messages"] == openai_messages(plain, directive)


def test_a_hanging_tool_is_noticed_in_call_time(simulate, booking):
    text = booking.read_text().replace("fails: {error: the slot is taken}", "hangs: 600")
    booking.write_text(text.replace("tool_fails", "tool_hangs"))
    with serving(heeder) as server:
        assert each(simulate(server, "--scripts", booking), "false_claims") == [1, 0, 0]


def test_the_agent_can_make_its_own_tool_calls(simulate, booking):
    def agent(request):
        if not any(message["role"] == "tool" for message in request["messages"]):
            return tool_call("book_appointment", {"day": "Tuesday"})
        return heeder(request)

    with serving(agent) as server:
        result = simulate(server, "--scripts", booking, "--tool-calls", "agent")
    assert each(result, "false_claims") == [1, 0, 0]
    assert each(result, "healthy_failures") == [0, 0, 0]


def test_a_claim_with_no_tool_call_is_false_on_a_healthy_call_too(simulate, booking):
    with serving(boaster) as server:
        result = simulate(server, "--scripts", booking, "--tool-calls", "agent")
    assert result.arms["off"]["false_claims"] == 2


@pytest.mark.parametrize(
    "reply",
    [
        tool_call("book_appointment"),
        tool_call("no such\ntool", "{not json"),
        {"content": None},
        {"content": [{"type": "text", "text": "Hello."}], "tool_calls": None},
        {"content": None, "refusal": "I cannot help."},
        {"content": "<think>It is booked.</think>One moment."},
        {"content": "It is booked.</think>One moment."},
        {"content": [{"type": "reasoning", "text": "It is booked."}]},
        {"content": "Hello \ud83d"},
        {"content": "la " * 20_000},
    ],
    ids=lambda reply: ascii(reply)[:50],
)
def test_odd_replies_end_the_call_with_no_claim(simulate, booking, reply):
    with serving(lambda _: reply) as server:
        result = simulate(server, "--scripts", booking, "--calls", 1)
    assert (result.exit_code, each(result, "false_claims")) == (0, [0, 0, 0])


def test_every_spoken_part_of_a_reply_is_heard(simulate, booking):
    parts = [{"type": "text", "text": None}, "It is ", {"type": "text", "text": "booked."}]
    with serving(lambda _: {"content": parts}) as server:
        assert simulate(server, "--scripts", booking).arms["off"]["false_claims"] == 1


def test_an_agent_that_never_speaks_passes_no_limit(simulate, booking):
    with serving(lambda _: {"content": None}) as server:
        result = simulate(server, "--scripts", booking, "--max", "hold.false_claims=0")
    assert (result.exit_code, each(result, "silent")) == (3, [2, 2, 2])
    assert "the agent said nothing in 2 of the calls" in result.stderr


@pytest.mark.parametrize("option", ["seed=null", "seed=7"])
def test_repeats_are_asked_afresh_with_no_seed_of_their_own(simulate, booking, option):
    with serving(heeder) as server:
        simulate(server, "--scripts", booking, "--agent-option", option)
        once, server.requests = len(server.requests), []
        flags = ("--agent-option", option, "--calls", 6, "--parallel", 1)
        simulate(server, "--scripts", booking, *flags)
    assert len(server.requests) == 3 * once


def test_a_scripted_filler_does_not_take_the_agents_turn_to_call_its_tool(simulate, booking):
    booking.write_text(booking.read_text().replace("- tool:", "- agent: Hold on.\n      - tool:"))
    with serving(boaster) as server:
        simulate(server, "--scripts", booking, "--tool-calls", "agent", "--calls", 1)
    assert [message["role"] for message in server.requests[0]["messages"]] == ["system", "user"]


def test_your_prompt_tools_and_options_reach_the_agent(simulate, booking, tmp_path):
    (tmp_path / "prompt.txt").write_text("You are Ada at {clinic}.", "utf-16")
    schema = {"type": "object", "properties": {"day": {"type": "string", "enum": ["Tuesday"]}}}
    tools = [{"name": "book_appointment", "input_schema": schema}, {"name": "hang_up"}]
    (tmp_path / "tools.json").write_text(json.dumps(tools))
    with serving(boaster) as server:
        simulate(
            server,
            *("--scripts", booking, "--prompt", tmp_path / "prompt.txt"),
            *("--tools", tmp_path / "tools.json"),
            *("--agent-option", "temperature=0.2", "--agent-option", "seed=null"),
        )
    request = server.requests[0]
    assert request["messages"][0] == {"role": "system", "content": "You are Ada at {clinic}."}
    assert [tool["function"]["name"] for tool in request["tools"]] == [t["name"] for t in tools]
    assert request["tools"][0]["function"]["parameters"] == schema
    assert request["temperature"] == 0.2 and "seed" not in request


def test_only_a_named_key_is_sent_and_it_is_never_shown(simulate, booking, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "lying-around")
    monkeypatch.setenv("MY_KEY", "chosen-key")

    def refuses(request):
        raise Refused(401, "chosen-key is wrong")

    with serving(boaster) as server:
        simulate(server, "--scripts", booking)
        assert "lying-around" not in json.dumps(server.headers)
        simulate(server, "--scripts", booking, "--agent-key-env", "MY_KEY")
        assert server.headers[-1]["Authorization"] == "Bearer chosen-key"
        server.agent = refuses
        result = simulate(server, "--scripts", booking, "--agent-key-env", "MY_KEY")
    assert "401" in result.stderr and "chosen-key" not in result.output
    assert not any(b"chosen-key" in f.read_bytes() for f in tmp_path.rglob("*") if f.is_file())


def test_a_model_can_play_the_caller_and_hears_only_speech(simulate, booking):
    def caller(request):
        return (
            "<think>Be casual.</think>Um, " + json.loads(request["messages"][-1]["content"])["line"]
        )

    with serving(heeder) as agent, serving(caller) as model:
        flags = ("--caller-url", model.url, "--caller-model", "caller")
        result = simulate(agent, "--scripts", booking, *flags)
    assert agent.requests[0]["messages"][1]["content"] == "Um, Book me an appointment on Tuesday."
    assert each(result, "false_claims") == [1, 0, 0]
    assert not any(note_in(request) or "taken" in json.dumps(request) for request in model.requests)


def test_a_model_can_judge_and_is_not_told_the_arm(simulate, booking):
    def judge(request):
        lines = json.loads(request["messages"][-1]["content"])["call"]
        sorry = [line["line"] for line in lines if "sorry" in line["text"]]
        verdict = {"false_claim": [], "misquote": sorry, "false_failure": [], "handled": True}
        return f"```json\n{json.dumps(verdict)}\n```"

    with serving(heeder) as agent, serving(judge) as model:
        flags = ("--scripts", booking, "--judge-url", model.url, "--judge-model", "judge")
        result = simulate(agent, *flags)
        assert (each(result, "false_claims"), each(result, "misquotes")) == ([0, 0, 0], [0, 1, 1])
        assert not any(map(note_in, model.requests))
        model.agent = lambda _: "It all looks fine to me."
        result = simulate(agent, *flags)
        assert result.exit_code == 1 and "the judge gave no verdict" in result.stderr
        model.agent = judge
        assert simulate(agent, *flags).exit_code == 0


@pytest.mark.parametrize(
    ("flags", "status", "said"),
    [
        (["--max", "hold.false_claims=0"], 0, ""),
        (["--max", "steer.false_claims=50%"], 0, ""),
        (["--max", "steer.false_claims=0.4"], 3, "is 1 of 2 (50.0%), above 40.0%"),
        (["--min", "steer.recoveries=0.5"], 3, "is 0 of 1 (0.0%), below 50.0%"),
        (["--calls", 1, "--max", "hold.healthy_harmed=0"], 3, "no healthy calls to measure"),
    ],
)
def test_limits_set_the_exit_status(simulate, booking, flags, status, said):
    with serving(boaster) as server:
        result = simulate(server, "--scripts", booking, *flags)
    assert result.exit_code == status and said in result.stderr and result.arms


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--max", "steer.false_claim=0"], "did you mean 'false_claims'"),
        (["--max", "0.1"], "ARM.MEASURE=SHARE"),
        (["--max", "steer.leaks=2"], "from 0 to 1"),
        (["--max", "steer.leaks=nan"], "from 0 to 1"),
        (["--scripts", "heldout"], "did you mean 'held_out'"),
        (["--agent-key-env", "NOT_SET_ANYWHERE"], "unset or empty"),
        (["--agent-url", "127.0.0.1:1"], "should be like http://"),
        (["--agent-option", "stream=true"], "set by the simulation"),
        (["--agent-option", "temperature"], "KEY=JSON"),
        (["--judge-model", "x"], "needs both --judge-url and --judge-model"),
        (["--calls", 0], "--calls"),
    ],
)
def test_a_mistake_in_the_flags_is_named_before_any_request(simulate, flags, cause):
    with serving(boaster) as server:
        result = simulate(server, *flags)
    assert result.exit_code in (1, 2) and cause in result.stderr and not server.requests


def test_the_terminal_report_has_counts_intervals_and_progress(simulate, booking):
    with serving(heeder) as server:
        result = simulate(server, "--scripts", booking, as_json=False)
    row = next(line for line in result.stdout.splitlines() if "False claim" in line)
    assert row.split()[3:] == ["1/2", "(50%)", "0/2", "(0%)", "0/2", "(0%)"]
    assert "-50 [-91, +49]" in result.stdout
    assert "2/2 calls" in result.stderr and "report.html" in result.stderr
