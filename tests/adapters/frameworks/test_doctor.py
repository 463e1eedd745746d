import asyncio
import json
import sqlite3
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib import metadata

import pytest
from click.testing import CliRunner

from supafone_sidecar import supercharge
from supafone_sidecar.cli import checkups
from supafone_sidecar.cli.main import main
from tests.support import stores
from tests.support.needs import needs
from tests.support.stores import free_port

postgres = stores.postgres


def doctor(*arguments):
    result = CliRunner().invoke(main, ["doctor", "--json", *map(str, arguments)])
    report = json.loads(result.stdout)
    assert result.exit_code == (0 if report["ok"] else 1)
    return report["ok"], {it["name"]: (it["status"], it["detail"]) for it in report["checks"]}


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def stored_call(path):
    async def store():
        async with supercharge(audit=path) as brain:
            await brain.observe({"type": "call_start", "call_id": "c1"})

    asyncio.run(store())
    return path


def test_a_fresh_install_is_healthy_and_nothing_is_made_or_asked(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "lying-around")
    is_ok, checks = doctor()

    assert is_ok, checks
    assert (checks["reflexes"][0], checks["model"][0]) == ("ok", "off")
    assert "will be made on first use" in checks["store"][1]
    assert contents(tmp_path) == {}


def test_every_problem_is_reported_in_one_run(tmp_path):
    contract = tmp_path / "contract.yaml"
    contract.write_text("cooldown_secs: 3\n")
    arguments = ["--contract", contract, "--scenario", "suport", "--llm", "opnai", "--db", "s3://b"]
    result = CliRunner().invoke(main, ["doctor", *map(str, arguments), "--extra", "livkit"])

    assert result.exit_code == 1
    for remedy in ("cooldown_seconds", "support", "openai", "postgresql://", "livekit"):
        assert any(it.startswith("problem") and remedy in it for it in result.stdout.splitlines())
    assert result.stdout.endswith("5 problems.\n")


def test_a_missing_contract_is_a_problem_like_any_other(tmp_path):
    is_ok, checks = doctor("--contract", tmp_path / "gone.yaml")
    assert not is_ok
    assert "gone.yaml" in checks["contract"][1]


def test_a_store_is_counted_and_left_as_it_was(tmp_path):
    path = stored_call(tmp_path / "a b?.db")
    before = contents(tmp_path)

    assert doctor("--db", path)[1]["store"] == ("ok", f"{path}: format 2, 1 call")
    assert contents(tmp_path) == before
    path.chmod(0o644)
    assert doctor("--db", path)[1]["store"][0] == "warning"


def run_sql(path, statement):
    with closing(sqlite3.connect(path)) as database:
        database.execute(statement)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_text("notes"), "not a Supafone Sidecar audit file"),
        (lambda path: run_sql(path, "CREATE TABLE theirs (a)"), "not a Supafone Sidecar audit"),
        (lambda path: run_sql(stored_call(path), "PRAGMA user_version = 99"), "newer release"),
        (lambda path: path.write_bytes(stored_call(path).read_bytes()[:9000]), "malformed"),
        (lambda path: path.mkdir(), "not a file"),
    ],
)
def test_an_unusable_store_is_named_and_not_touched(tmp_path, spoil, cause):
    spoil(tmp_path / "calls.db")
    before = contents(tmp_path)
    is_ok, checks = doctor("--db", tmp_path / "calls.db")

    assert not is_ok
    assert cause in checks["store"][1]
    assert contents(tmp_path) == before


def test_a_postgresql_database_is_looked_at_and_gets_no_tables(postgres):
    url = postgres.new_database()
    for _ in range(2):
        assert doctor("--db", url)[1]["store"][1].endswith("will be made on first use")
    assert doctor("--db", stored_call(url))[1]["store"][1].endswith("format 2")

    with needs("psycopg").connect(url) as database:
        database.execute("INSERT INTO supafone.migrations VALUES (99)")
    status, detail = doctor("--db", url)[1]["store"]
    assert (status, "newer release" in detail) == ("problem", True)


def test_an_unreachable_database_is_a_problem_and_its_password_stays_unsaid():
    needs("psycopg")
    for url in (
        f"postgresql://u:hunter2@127.0.0.1:{free_port()}/db",
        "postgresql://u:hunter2%@/",
    ):
        status, detail = doctor("--db", url)[1]["store"]
        assert status == "problem"
        assert "hunter2" not in detail


@pytest.mark.parametrize(
    ("version", "unasked", "asked"), [(None, "off", "problem"), ("1.9.0", "warning", "problem")]
)
def test_an_extra_is_a_problem_only_when_it_is_needed(monkeypatch, version, unasked, asked):
    def installed(package):
        if package == "livekit-agents" and version:
            return version
        raise metadata.PackageNotFoundError(package)

    monkeypatch.setattr(metadata, "version", installed)
    required = ["livekit-agents<1.9,>=1.8.10; extra == 'livekit'"]
    monkeypatch.setattr(metadata, "requires", lambda _: required)

    assert doctor()[1]["extra livekit"][0] == unasked
    status, detail = doctor("--extra", "livekit")[1]["extra livekit"]
    assert status == asked
    assert 'pip install "supafone-sidecar[livekit]"' in detail


@pytest.mark.parametrize(
    ("version", "is_within"),
    [("1.8.10", True), ("1.8.9", False), ("1.8.11rc1", True), ("1.9", False), ("1.10.0", False)],
)
def test_versions_are_compared_as_numbers(version, is_within):
    assert checkups.is_within(version, "<1.9,>=1.8.10") is is_within


@pytest.mark.parametrize(("http_status", "status"), [(200, "ok"), (401, "problem")])
def test_a_configured_model_is_really_asked(monkeypatch, http_status, status):
    asked = []

    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            asked.append(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["model"])
            message = {"role": "assistant", "content": "{}"}
            body = json.dumps({"choices": [{"message": message, "finish_reason": "stop"}]})
            self.send_response(http_status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(body.encode())

    with HTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("SUPAFONE_LLM", "local:tiny")
        monkeypatch.setenv("SUPAFONE_LLM_SECONDS", "60")
        monkeypatch.setenv("SUPAFONE_LLM_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1")
        checks = doctor()[1]
        server.shutdown()

    assert (checks["model"][0], asked) == (status, ["tiny"])
