"""The delay that the speech hold adds.

    python -m benchmarks.speech_hold

Two costs. Work: the time to split, read and screen a sentence. Waiting: no word is released until
its sentence has ended, so the wait is counted in the model's tokens, and needs no clock.
"""

import argparse
import asyncio
import re
from statistics import median, quantiles
from time import perf_counter

from benchmarks.dialogue import unique
from supafone_sidecar import AttachedCall, supercharge
from supafone_sidecar.live.speech_hold import SpeechHold

# Written for this benchmark. All are true of the call below, so each is screened to its end.
REPLIES = [
    "Sure. Let me look that up for you.",
    "You're booked with Dr. Lee on Tuesday at 3 p.m. Is there anything else I can help with?",
    "The total is $419, which includes the call-out fee. Would you like to pay now?",
    "I understand how frustrating that must be, and I'm sorry about the wait. Let's sort it out.",
    "Of course! Could you spell your last name for me?",
    "We're open on weekdays. Parking is behind the building, and the side door has a ramp.",
    "Your confirmation code is QX71. I can repeat it if you like.",
    "Thanks for calling, and have a lovely day.",
]


def tokens_of(reply: str) -> list[str]:
    """Roughly as a model cuts English: each word with its space, and each mark alone."""
    return re.findall(r"\s*\w+|\s*[^\w\s]", reply)


def fill(call: AttachedCall, turns: int) -> None:
    for turn in range(turns):
        speaker = "agent" if turn % 2 else "caller"
        call.feed({"type": "transcript", "speaker": speaker, "text": f"This is remark {turn}."})
    booked = {"status": "confirmed", "day": "Tuesday", "time": "15:00", "confirmation": "QX71"}
    for name, result in (("get_quote", {"total": 419}), ("book_appointment", booked)):
        call.feed({"type": "tool_call", "tool_call_id": name, "name": name})
        call.feed({"type": "tool_result", "tool_call_id": name, "name": name, "result": result})


async def run(call: AttachedCall, tokens: list[str]) -> tuple[float, int]:
    """Seconds a sentence, and how many tokens had come when the first was released."""
    hold, spoken, waited = SpeechHold(call), [], 0
    started = perf_counter()
    for token in tokens:
        waited += not spoken
        spoken += await hold.push(token)
    spoken += await hold.flush()
    seconds = perf_counter() - started
    if "".join(spoken) != "".join(tokens):
        raise SystemExit(f"a true reply was changed: {hold.held}")
    return seconds / len(spoken), waited


async def main(rounds: int, tokens_per_second: float) -> None:
    token_ms = 1000 / tokens_per_second
    async with supercharge(audit=None, llm=False) as brain:
        for turns in (10, 1000):
            call = brain.attach()
            fill(call, turns)
            await call.settle()
            waits = [(await run(call, tokens_of(reply)))[1] for reply in REPLIES]
            # The encoder caches what it has read, so no sentence may come twice.
            work = [
                1000 * (await run(call, tokens_of(unique(reply, turns * rounds + n))))[0]
                for n in range(rounds)
                for reply in REPLIES
            ]
            print(
                f"work after {turns} turns: median {median(work):.2f} ms a sentence, "
                f"p95 {quantiles(work, n=20)[-1]:.2f} ms "
                f"(median is {median(work) / token_ms:.3f} of one token's time)"
            )
    extra = [wait - 1 for wait in waits]
    print(
        f"wait, against speaking from the first token: median {median(extra):g} tokens "
        f"({median(extra) * token_ms:.0f} ms), longest {max(extra)} "
        f"({max(extra) * token_ms:.0f} ms), at {tokens_per_second:g} tokens a second"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--tokens-per-second", type=float, default=80)
    asyncio.run(main(**vars(parser.parse_args())))
