"""Concurrency, silence, and a supervisor that has gone."""

import asyncio
import threading

from tests.desk.teams import INCOMPLETE, UNCERTAIN, Diary, Spy, causes, desk_of, until


async def test_two_run_at_once_for_a_specialist_and_four_for_a_supervisor():
    running, peaks, go = [], [], asyncio.Event()

    async def work(request):
        running.append(request.text)
        peaks.append((running.count(request.text), len(running)))
        await go.wait()
        running.remove(request.text)
        return "Done."

    async with desk_of(dict.fromkeys(["billing", "scheduling", "shipping"], work)) as desk:
        texts = ["invoice"] * 4 + ["appointment"] * 4 + ["parcel"] * 4
        asks = asyncio.gather(*(desk.ask(text, f"c{n}") for n, text in enumerate(texts)))
        await until(lambda: len(desk.roster.running) == 12 and len(running) == 4)
        go.set()
        assert [answer.text for answer in await asks] == ["Done."] * 12
    assert tuple(map(max, zip(*peaks, strict=True))) == (2, 4)


async def test_waiting_for_the_user_holds_no_place():
    async def ask(request):
        return await request.ask("Which?")

    async with desk_of({"billing": ask}, limits={"max_concurrent": 1}) as desk:
        assert [(await desk.ask("invoice", id)).text for id in "abc"] == ["Which?"] * 3
        assert (await desk.ask("this", "b")).text == "this"


async def test_a_silent_specialist_is_checked_on_once_and_then_given_up():
    async def hang(request):
        await asyncio.Event().wait()

    seen, limits = [], {"silent_seconds": 0.01, "timeout_seconds": 0.5}
    spies, grants = (
        {"billing": hang, "shipping": Spy("Sent.")},
        {"billing": "write", "shipping": {}},
    )
    async with desk_of(spies, grants=grants, limits=limits) as desk:
        answer = await desk.ask("My invoice and my parcel", on_activity=seen.append)
    assert answer.text == f"Sent.\n{UNCERTAIN}"
    assert [each.specialist for each in seen if each.kind == "watchdog"].count("billing") == 1


async def test_a_thread_that_timed_out_keeps_its_place():
    release = threading.Event()
    limits = {"timeout_seconds": 0.05, "max_concurrent": 1}
    async with desk_of({"billing": lambda text: release.wait(30)}, limits=limits) as desk:
        assert (await desk.ask("invoice")).text == INCOMPLETE
        assert "concurrency limit" in causes(await desk.ask("invoice"))
        release.set()


async def test_a_person_is_told_when_the_supervisor_is_gone_and_no_write_starts():
    diary, notices, begun, go = Diary(), [], asyncio.Event(), asyncio.Event()

    async def slow(request):
        begun.set()
        await go.wait()
        return await request.use_tool("book", day="Friday")

    desk = desk_of(
        {"scheduling": slow},
        agents={"scheduling": {"tools": ["book"]}},
        grants={"scheduling": {"permission": "write", "tools": ["book"]}},
        limits={"silent_seconds": 0.01},
        tools={"book": diary.tool()},
        on_person=notices.append,
    )
    async with desk:
        asking = asyncio.create_task(desk.ask("Book an appointment", "c7"))
        await begun.wait()
        await asyncio.sleep(0.05)
        assert notices == []
        asking.cancel()
        await until(lambda: notices)
        go.set()
        await until(lambda: not desk.roster.running)
        [record] = await desk.records("c7")
    assert (notices[0].conversation, notices[0].specialist) == ("c7", "scheduling")
    assert "its supervisor has gone" in notices[0].text
    assert "no write may start" in record.detail
    assert diary.booked == []
