from supafone_sidecar.audit.board import live_counts
from supafone_sidecar.audit.leftovers import end_leftovers
from tests.server.operations.receiver import until
from tests.support.calls import caller
from tests.support.serving import served
from tests.support.trail import backdate, cued_brain, false_claim, play


async def test_only_a_quiet_call_is_ended_and_it_keeps_all_that_was_stored(store_url):
    async with cued_brain(audit=store_url) as brain:
        store = brain.host.writer.store
        for call_id in ("quiet", "recent"):
            await play(brain, call_id, *false_claim())
        backdate(store, "quiet", 1000)
        before = store.call("default", "quiet"), store.events("default", "quiet")
        assert end_leftovers(store, "another", 2000) == 0
        assert [end_leftovers(store, "default", 2000) for _ in range(2)] == [1, 0]
        assert store.call("default", "quiet") == {**before[0], "ended": True, "clean": False}
        assert store.events("default", "quiet") == before[1]
        assert not store.call("default", "recent")["ended"]


async def test_a_server_takes_a_dead_process_s_call_off_the_board_until_it_speaks_again(tmp_path):
    async with cued_brain(audit=tmp_path / "calls.db") as earlier:
        await play(earlier, "c1", caller("Hello."))
        backdate(earlier.host.writer.store, "c1", 1000)
        assert live_counts(earlier.host.writer.store, "default")["live"] == 1
    brain = cued_brain(audit=tmp_path / "calls.db")
    brain.calls.resume, store = "any", brain.host.writer.store
    async with served(brain):
        await until(lambda: not live_counts(store, "default")["live"])
        await play(brain, "c1", caller("Are you there?"), first=2)
        assert live_counts(store, "default")["live"] == 1
        assert store.call("default", "c1")["events"] == 2
