"""Stored calls for the tests of the audit trail, the console and operations."""

from supafone_sidecar import supercharge
from supafone_sidecar.audit.store import log_key_at
from supafone_sidecar.audit.tables import CALL_TABLES
from supafone_sidecar.core.reflex import Finding, Rank, Reflex
from tests.support.calls import agent, failed_booking, numbered

END = {"type": "call_end"}


class Cued(Reflex):
    """Finds NAME when a turn says `cue NAME`, so a test needs no real reflex's wording."""

    name = "cued"
    cues = frozenset({"caller", "agent", "agent_partial"})

    def notice(self, event, call):
        before, _, rest = event.text.partition("cue ")
        if rest and not before:
            name = rest.split()[0]
            rank = Rank.FLOW if name == "loop" else Rank.SAFETY
            yield Finding(name, 0.9, rank, tactical=f"Deal with the {name} now.")

    def followed(self, finding, turn, call):
        return turn.text.startswith("Heard")


def cued_brain(**settings):
    """It has `Cued` and the two reflexes that `false_claim` needs, unless given `reflexes`."""
    brain = supercharge(**{"audit": None, "reflexes": [Cued], **settings})
    if "reflexes" not in settings:
        kept = ("cued", "tool_failed", "unverified_claim")
        brain.host.reflexes = [kind for kind in brain.host.reflexes if kind.name in kept]
    brain.host.keeps_time = False
    return brain


def false_claim():
    return [*failed_booking(), agent("Great, you're booked for Tuesday at three!")]


async def play(brain, call_id, *events, first=1):
    """Feed the events, confirm each steer as delivered, and wait until all is stored."""
    for event in numbered([{}] * (first - 1) + list(events), call_id)[first - 1 :]:
        if steer := (await brain.observe(event)).steer:
            sent = {"record_id": steer.record_id, "status": "acknowledged"}
            await brain.observe({"type": "delivery", "call_id": call_id, **sent})
        await brain.settle(call_id)
    assert await brain.host.writer.flush()


def backdate(store, call_id, started, updated=None):
    """Move a stored call to another time. Its key is its start, so it is copied under a new one."""
    with store.writing() as execute:
        ((old,),) = execute("SELECT log FROM calls WHERE call_id = ?", (call_id,))
        new = log_key_at(started)
        for table in CALL_TABLES[:-1]:
            for row in execute(f"SELECT * FROM {table} WHERE log = ?", (old,)):
                execute(f"INSERT INTO {table} VALUES ({','.join('?' * len(row))})", (new, *row[1:]))
            execute(f"DELETE FROM {table} WHERE log = ?", (old,))
        execute(
            "UPDATE calls SET log = ?, started = ?, updated = ? WHERE log = ?",
            (new, started, updated or started, old),
        )
