import json
import signal
import socket
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest

from tests.simulate.stand_in import Refused, boaster, heeder, serving

FLAGS = ("--calls", 6, "--parallel", 1, "--retries", 0)


def failing_after(count, agent=heeder, refusal=None):
    answered = []

    def failing(request):
        if len(answered) >= count:
            raise refusal or Refused(500)
        answered.append(request)
        return agent(request)

    return failing


def test_finished_calls_are_reported_and_the_same_command_carries_on(simulate):
    with serving(heeder) as server:
        whole, needed = simulate(server, *FLAGS), len(server.requests)
        server.agent, server.requests = failing_after(needed // 2), []
        broken = simulate(server, *FLAGS)
        assert broken.exit_code == 1 and "answered 500" in broken.stderr
        assert 0 < broken.arms["off"]["calls"] == broken.arms["hold"]["calls"] < 6
        server.agent, server.requests = heeder, []
        resumed = simulate(server, *FLAGS)
    assert (resumed.exit_code, resumed.arms) == (0, whole.arms)
    assert len(server.requests) == needed - needed // 2


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, -15)])
def test_a_run_that_is_stopped_by_a_signal_carries_on(simulate, stop, status):
    reached, release = threading.Event(), threading.Event()

    def stalls(request):
        if len(server.requests) == 8:
            reached.set()
            release.wait(60)
        return heeder(request)

    with serving(stalls) as server:
        command = [sys.executable, "-m", "supafone_sidecar", "simulate", *map(str, FLAGS)]
        command += ["--agent-url", server.url, "--agent-model", "stand-in"]
        with subprocess.Popen(
            command,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            assert reached.wait(60)
            process.send_signal(stop)
            _, errors = process.communicate(timeout=60)
        release.set()
        assert process.returncode == status and b"Traceback" not in errors
        resumed = simulate(server, *FLAGS)
    assert resumed.arms["hold"]["calls"] == 6
    assert len({json.dumps(each) for each in server.requests}) == len(server.requests) - 1


def test_a_line_cut_short_costs_only_that_line(simulate, tmp_path):
    out = tmp_path / "run"
    with serving(failing_after(8)) as server:
        simulate(server, *FLAGS, "--out", out)
        for name in ("replies.jsonl", "calls.jsonl"):
            (out / name).write_bytes((out / name).read_bytes()[:-9])
        server.agent = heeder
        assert simulate(server, *FLAGS, "--out", out).arms["off"]["calls"] == 6
        server.requests = []
        simulate(server, *FLAGS, "--out", out, "--reuse")
    assert server.requests == []


def test_a_finished_run_never_answers_for_a_changed_agent(simulate, booking, tmp_path):
    flags = ("--scripts", booking, "--out", tmp_path / "run")
    with serving(heeder) as server:
        assert simulate(server, *flags).arms["steer"]["false_claims"] == 0
        server.agent = boaster
        assert simulate(server, *flags).arms["steer"]["false_claims"] == 1
    earlier = json.loads((tmp_path / "run/earlier/summary.json").read_text())
    assert earlier["steer"]["false_claims"] == 0


def test_calls_kept_under_another_contract_are_played_again(simulate, booking, tmp_path):
    (tmp_path / "contract.yaml").write_text("allowed_kinds: [empathy]")
    flags = ("--scripts", booking, "--out", tmp_path / "run", *FLAGS[2:])
    with serving(failing_after(4)) as server:
        assert simulate(server, *flags).arms["steer"]["recoveries"] == 1
        server.agent = heeder
        result = simulate(server, *flags, "--contract", tmp_path / "contract.yaml")
    assert result.arms["steer"]["recoveries"] == 0


def test_reuse_finds_the_agents_replies_under_another_contract(simulate, booking, tmp_path):
    (tmp_path / "contract.yaml").write_text("max_steers_per_call: 29")
    with serving(heeder) as server:
        first = simulate(server, "--scripts", booking)
        server.requests = []
        flags = ("--reuse", "--contract", tmp_path / "contract.yaml")
        assert simulate(server, "--scripts", booking, *flags).arms == first.arms
    assert server.requests == []


def test_a_failure_names_the_call(simulate, booking):
    with serving(failing_after(0, refusal=Refused(400))) as server:
        assert "(call booking)" in simulate(server, "--scripts", booking, "--calls", 1).stderr


def test_a_busy_endpoint_is_asked_again(simulate, booking):
    def busy(request):
        if len(server.requests) % 2:
            raise Refused(429, Retry_After=0)
        return heeder(request)

    with serving(busy) as server:
        assert simulate(server, "--scripts", booking, "--parallel", 1).arms["off"]["calls"] == 2


@pytest.mark.parametrize(
    ("refusal", "cause"),
    [
        (Refused(401), "no key was sent; see --agent-key-env"),
        (Refused(404, "no such model"), "answered 404: 'no such model'"),
        (Refused(200, "<html>Sign in</html>"), "sent no chat completion: '<html>Sign in"),
        (Refused(200, '{"choices": []}'), "sent no chat completion"),
        (Refused(200, '{"choices": [{"message": {"content": 7}}]}'), "cannot be read: content"),
    ],
)
def test_a_failure_that_will_not_pass_is_named_at_once(simulate, refusal, cause):
    with serving(failing_after(0, refusal=refusal)) as server:
        result = simulate(server, "--parallel", 1, "--max", "off.leaks=1")
    assert (result.exit_code, result.stdout, len(server.requests)) == (1, "", 1)
    assert cause in result.stderr


def test_an_endpoint_that_never_answers_is_named(simulate):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        server = SimpleNamespace(url=f"http://127.0.0.1:{silent.getsockname()[1]}/v1")
        result = simulate(server, *FLAGS, "--timeout", 1)
    assert result.exit_code == 1 and "gave no reply in 1 s" in result.stderr


def test_an_endpoint_that_is_gone_is_named(simulate):
    with serving(heeder) as server:
        pass
    result = simulate(server, *FLAGS)
    assert result.exit_code == 1
    assert f"the agent at {server.url}/chat/completions cannot be reached" in result.stderr
