"""A whole call: a consult, a confirmation relayed, and a booking that the ledger confirms.

    python examples/desk/whole_call.py

It needs no key. The voice agent's and the caller's lines are scripted; the rest is the real thing.
"""

import asyncio
from pathlib import Path

from clinic import SPECIALISTS, TOOLS

from supafone_sidecar import supercharge
from supafone_sidecar.desk import Desk

CLAIM = "You're booked for Tuesday at 3 pm."


async def main() -> None:
    desk = Desk(Path(__file__).with_name("team.yaml"), tools=TOOLS, specialists=SPECIALISTS)
    async with supercharge(audit=None) as brain, desk, brain.attach(call_id="example") as call:
        consult = desk.join(call, answer_seconds=30)

        async def say(speaker: str, text: str) -> None:
            print(f"{speaker:>7}: {text}")
            await call.observe({"type": "transcript", "speaker": speaker, "text": text})

        def judge_claim() -> None:
            verdict = "unverified" if call.screen(CLAIM) else "confirmed"
            print(f' ledger: "{CLAIM}" is {verdict}')

        await say("caller", "Hi, I'd like to book a cleaning on Tuesday.")
        asked = await consult("Book a cleaning on Tuesday")
        judge_claim()

        # The agent's word is not the caller's, so this gets the question again and books nothing.
        again = await consult("The caller says yes")
        print(f"   desk: {again['status']}, confirmed {again['confirmed']}")

        await say("agent", asked["question"])
        await say("caller", "Yes, please.")
        done = await consult("The caller says yes")
        print(f"   desk: {done['status']}, confirmed {done['confirmed']}")
        judge_claim()
        await say("agent", done["answer"])

        report = await call.report()
        print(f" report: {'clean' if report.clean else report.unresolved}")


if __name__ == "__main__":
    asyncio.run(main())
