"""A reflex of your own: steer an agent whose replies are too long for a telephone."""

import asyncio

from supafone_sidecar import Finding, Rank, Reflex, supercharge

MOST_WORDS = 40


class LongTurn(Reflex):
    name = "long_turn"
    cues = frozenset({"agent"})

    def notice(self, event, call):
        words = len(call.turn.text.split())
        if words > MOST_WORDS:
            advice = f"That reply ran to {words} words. Keep the next one under {MOST_WORDS}."
            yield Finding(self.name, confidence=0.9, rank=Rank.FLOW, tactical=advice)

    def followed(self, finding, turn, call):
        return len(turn.text.split()) <= MOST_WORDS


class Agent:
    def inject(self, steer):
        print("steer:", steer.directive.tactical_directive)


def said(text):
    return {"type": "transcript", "call_id": "example", "speaker": "agent", "text": text}


async def main():
    async with supercharge(Agent(), reflexes=[LongTurn], audit=None) as brain:
        await brain.observe(said("We have a great many plans, and I will list them all. " * 4))
        await brain.settle("example")
        await brain.observe(said("In short, the basic plan suits you best."))
        (record,) = await brain.records("example")
        print("finding:", *record.findings)
        print("effect:", record.effect)


if __name__ == "__main__":
    asyncio.run(main())
