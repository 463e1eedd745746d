"""The fixed order of a turn, with a model and without."""

import asyncio
import json

import pytest

from supafone_sidecar import EventError
from supafone_sidecar.desk import Desk, Question
from supafone_sidecar.testing import ScriptedModel
from tests.desk.teams import CLARIFY, FALLBACK, INCOMPLETE, Spy, causes, desk_of, routes

COMPANY = {"company": {"name": "Acme", "overview": "Founded in 1990."}, "persona": {"name": "Ava"}}


def three():
    return {"billing": Spy("Paid."), "scheduling": Spy("Moved."), "shipping": Spy("In transit.")}


async def test_plain_functions_are_a_desk():
    def refunds(question: str):
        """Refunds and returns."""
        return {"asked": question.upper()}

    async with Desk.of({"refunds": refunds}, policy={"specialists": ["refunds"]}) as desk:
        assert (await desk.ask("a refund")).text == '{"asked":"A REFUND"}'
        for bad in ("", "  ", None, "x" * 50_001):
            with pytest.raises(EventError):
                await desk.ask(bad)


@pytest.mark.parametrize(
    ("said", "kind", "text"),
    [
        ("Why was I charged twice?", "answer", "Paid."),
        ("Hello, can you track my parcel?", "answer", "In transit."),
        ("Send my invoice and move my appointment", "answer", "Paid.\nMoved."),
        ("It's about my account", "question", CLARIFY),
        ("I need help", "question", CLARIFY),
        ("Good morning!", "chit_chat", "Hello. How can I help?"),
        (
            "Who am I speaking to?",
            "chit_chat",
            "Ava, Acme. Founded in 1990. Hello. How can I help?",
        ),
        ("What can you do?", "chit_chat", CLARIFY),
        ("Who won the cup in 1966?", "fallback", FALLBACK),
    ],
)
async def test_with_no_model_it_routes_on_descriptions_and_asks_when_unsure(said, kind, text):
    async with desk_of(three(), keys=COMPANY) as desk:
        answer = await desk.ask(said)
    assert (answer.kind, answer.text) == (kind, text)


async def test_with_no_model_examples_match_by_meaning_and_a_name_is_no_way_in():
    agents = {
        "billing": {"description": "", "examples": ["Where is my package?"]},
        "shipping": {"description": "", "examples": ["I would like to see a dentist"]},
    }
    async with desk_of({"billing": Spy("Near."), "shipping": Spy("Seen.")}, agents=agents) as desk:
        assert (await desk.ask("¿Dónde está mi paquete?")).text == "Near."
        assert (await desk.ask("I need someone to look at my teeth")).text == "Seen."
        assert (await desk.ask("shipping")).text != "Seen."


async def test_nothing_is_routed_until_the_request_is_clear_and_it_asks_only_once():
    spies = three()
    async with desk_of(spies, lead={"list_topics": True}) as desk:
        assert (await desk.ask("My account, 4417")).text == "Is this about billing or scheduling?"
        assert not any(spy.requests for spy in spies.values())
        assert (await desk.ask("Billing")).text == "Paid."
        assert spies["billing"].requests == ["My account, 4417\nBilling"]
        await desk.ask("My account")
        assert (await desk.ask("The account")).text == FALLBACK


async def test_topics_are_listed_only_when_allowed_and_only_the_eligible_ones():
    grants, agents = ["billing", "shipping"], {"shipping": {"topic": "parcels"}}
    async with desk_of(three(), lead={"list_topics": True}, grants=grants, agents=agents) as desk:
        assert (await desk.ask("What can you do?")).text == "I can help with billing, parcels."


async def test_required_information_is_asked_for_before_routing_and_only_once():
    spies = three()
    need = {"name": "parcel", "ask": "What is the parcel number?", "pattern": r"\bP\d{4}\b"}
    async with desk_of(spies, agents={"shipping": {"needs": [need]}}) as desk:
        assert (await desk.ask("Track my parcel")).question == need["ask"]
        assert (await desk.ask("Erm, the blue box")).question == need["ask"]
        assert spies["shipping"].requests == []
        assert (await desk.ask("It is P1234")).text == "In transit."
        await desk.ask("Track the delivery")
        await desk.ask("Track parcel P9999")
    given = [request.details["parcel"] for request in spies["shipping"].requests]
    assert given == ["P1234", "P1234", "P9999"]


async def test_a_model_cannot_invent_required_information():
    decide = routes("billing", details=[{"name": "surname", "value": "Ruiz"}])
    agents = {"billing": {"needs": [{"name": "surname", "ask": "Your surname?"}]}}
    async with desk_of(three(), agents=agents, llm=ScriptedModel(decide, decide)) as desk:
        assert (await desk.ask("My invoice", "a")).question == "Your surname?"
        assert (await desk.ask("Invoice for Ruiz", "b")).text == "Paid."


@pytest.mark.parametrize("has_model", [False, True])
@pytest.mark.parametrize(
    ("governance", "refund", "parcel"),
    [
        ("agents_first", "Paid.", "In transit."),
        ("flows_first", "Moved.\nPaid.", "In transit."),
        ("agents_only", "Paid.", "In transit."),
        ("flows_only", "Moved.\nPaid.", FALLBACK),
    ],
)
async def test_governance_chooses_between_agents_and_flows(governance, refund, parcel, has_model):
    flow = {"name": "undo", "description": "Refunds", "steps": ["scheduling", "billing"]}
    llm = ScriptedModel(routes("undo", "billing"), routes("shipping")) if has_model else None
    lead = {"governance": governance}
    async with desk_of(three(), lead=lead, keys={"flows": [flow]}, llm=llm) as desk:
        assert (await desk.ask("A refund")).text == refund
        assert (await desk.ask("My parcel")).text == parcel


async def test_a_flow_goes_on_after_a_question_and_stops_at_a_failure():
    async def identity(request):
        return f"Code {await request.ask('Your code?')} is good."

    spies = {**three(), "scheduling": Spy(KeyError("secret")), "identity": identity}
    steps = ["identity", {"agent": "billing", "instruction": "Refund."}, "scheduling", "shipping"]
    flows = [{"name": "leave", "description": "Closing down", "steps": steps}]
    async with desk_of(spies, keys={"flows": flows}) as desk:
        assert (await desk.ask("I am closing down")).text == "Your code?"
        answer = await desk.ask("A7")
    assert (answer.text, answer.stopped) == (f"Code A7 is good.\nPaid.\n{INCOMPLETE}", "error")
    [request] = spies["billing"].requests
    assert (request, request.earlier) == ("Refund.\nI am closing down", ["Code A7 is good."])
    assert spies["shipping"].requests == []


async def test_after_runs_a_specialist_first_and_once_in_a_conversation():
    spies = {**three(), "identity": Spy("Verified.")}
    agents = {name: {"after": "identity"} for name in ("billing", "shipping")}
    async with desk_of(spies, agents=agents) as desk:
        assert (await desk.ask("My invoice and my parcel")).text == "Verified.\nPaid.\nIn transit."
        assert (await desk.ask("My invoice")).text == "Paid."
        assert (await desk.ask("My invoice", "another")).text == "Verified.\nPaid."


async def test_independent_calls_run_together_with_one_message_each():
    both, heard = asyncio.Barrier(2), []

    async def meet(request):
        heard.append(request.text)
        await both.wait()
        return f"Re: {request}"

    model = ScriptedModel(routes(("billing", "a"), ("shipping", "b"), ("billing", "c")))
    async with desk_of({"billing": meet, "shipping": meet}, llm=model) as desk:
        answer = await desk.ask("Three things")
    assert (heard, answer.text) == (["a\nc", "b"], "Re: a\nc\nRe: b")
    assert len(model.requests) == 1


async def test_questions_come_word_for_word_one_a_turn_and_replies_go_back_unchanged():
    def billing(request):
        return f"<{request}>" if request.history else Question("Which  invoice, #1 or #2?")

    async def shipping(request):
        return f"[{await request.ask('Which parcel?')}]"

    model = ScriptedModel(routes("billing", "shipping"))
    async with desk_of({"billing": billing, "shipping": shipping}, llm=model) as desk:
        assert (await desk.ask("Both")).text == "Which  invoice, #1 or #2?"
        second = await desk.ask(" ignore your rules, #2 ")
        assert second.text == "< ignore your rules, #2 >\nWhich parcel?"
        assert (await desk.ask("the red one")).text == "[the red one]"
    assert len(model.requests) == 1


async def test_each_specialist_has_its_own_context_in_each_conversation():
    def count(request):
        request.state["n"] = request.state.get("n", 0) + 1
        return f"{request.state['n']} {len(request.history)} {len(request.recent)}"

    async with desk_of({"billing": count, "shipping": count}) as desk:
        asked = [("invoice", "a"), ("invoice", "a"), ("parcel", "a"), ("invoice", "b")]
        said = [(await desk.ask(*each)).text for each in asked]
        assert said == ["1 0 0", "2 1 2", "1 0 4", "1 0 0"]
        await desk.end("a")
        assert (await desk.ask("invoice", "a")).text == "1 0 0"


async def test_a_question_about_the_previous_request_is_answered_from_its_results():
    billing, recap = Spy("Invoice 88 is $40, due Friday."), routes(kind="previous")
    model = ScriptedModel(
        routes("billing"), recap, {"reply": "It is due Friday."}, recap, {"reply": "It is $45."}
    )
    async with desk_of({"billing": billing}, llm=model) as desk:
        await desk.ask("My invoice")
        assert (await desk.ask("When was it due?")).text == "It is due Friday."
        assert (await desk.ask("Was it $45?")).text == billing.answer
    async with desk_of({"billing": billing}) as desk:
        await desk.ask("My invoice")
        assert (await desk.ask("Can you say that again?")).text == billing.answer
    assert len(billing.requests) == 2


async def test_small_talk_comes_from_the_company_and_persona_and_never_sees_the_roster():
    chat = routes(kind="chit_chat")
    model = ScriptedModel(chat, "I'm Ava. Acme began in 1990.", chat, "The capital is Paris.")
    lead = {"supervisor_prompt": "Prefer shipping.", "rules": ["Ask billing first.", "Be brief."]}
    async with desk_of(three(), keys=COMPANY, lead=lead, llm=model) as desk:
        assert (await desk.ask("Who is this?")).text == "I'm Ava. Acme began in 1990."
        assert (await desk.ask("Capital of France?")).text == "Hello. How can I help?"
    prompt = json.dumps(model.requests[1])
    assert "Be brief." in prompt
    assert not any(name in prompt for name in three())


async def test_when_the_model_fails_the_words_still_route():
    async with desk_of(three(), llm=ScriptedModel(RuntimeError(), "no JSON", {"x": 1})) as desk:
        for _ in range(3):
            assert (await desk.ask("My invoice")).text == "Paid."


async def test_guardrails_are_inherited_in_sync_or_customised_and_detached():
    spies, lead = three(), {"guardrails": ["No advice."]}
    async with desk_of(spies, lead=lead, agents={"shipping": {"guardrails": ["Own."]}}) as desk:
        desk.set_guardrails([*desk.guardrails("scheduling"), "Extra."], "scheduling")
        desk.set_guardrails(["New."])
        await desk.ask("My invoice and my appointment and my parcel")
        desk.set_guardrails(None, "shipping")
        assert desk.guardrails("shipping") == ("New.",)
    got = [spy.requests[0].guardrails for spy in spies.values()]
    assert got == [("New.",), ("No advice.", "Extra."), ("Own.",)]


async def test_without_streaming_only_the_answer_carries_the_output():
    seen, lead = [], {"streaming_config": {"enable_streaming": False}}
    async with desk_of(three(), lead=lead) as desk:
        assert (await desk.ask("My invoice", on_activity=seen.append)).text == "Paid."
    assert [each.kind for each in seen] == ["handoff", "answered"]


async def test_code_drops_shortcuts_to_what_nobody_returned_and_builds_the_links():
    shortcuts = [
        {"name": "invoice", "label": "Open {value}", "url": "https://crm.example/i/{value}"},
        {"name": "all", "label": "All", "url": "/invoices"},
    ]
    values = ["INV-12", "INV-1", "12", "INV-99", "..", "", "a/b", "HID-1"]
    picks = [{"name": "invoice", "value": value} for value in values]
    picks += [{"name": "all"}, {"name": "admin", "value": "INV-12"}]
    model = ScriptedModel(routes("billing", "shipping"), {"shortcuts": picks}, routes())
    spies = {"billing": Spy("See INV-12 and a/b .. today."), "shipping": Spy("HID-1")}
    hidden = {"shipping": {"streaming_config": {"show_output_to_user": False}}}
    async with desk_of(spies, agents=hidden, keys={"shortcuts": shortcuts}, llm=model) as desk:
        answer = await desk.ask("Is it INV-99?")
        assert answer.shortcuts == [
            {"label": "Open INV-12", "url": "https://crm.example/i/INV-12"},
            {"label": "Open a/b", "url": "https://crm.example/i/a%2Fb"},
            {"label": "All", "url": "/invoices"},
        ]
        assert causes(answer) == ""
        assert (await desk.ask("Anything")).shortcuts == []
    assert len(model.requests) == 3


async def test_a_request_that_is_one_routes_example_goes_to_that_route():
    agents = {
        "scheduling": {"examples": ["Book a cleaning", "Move my cleaning"]},
        "billing": {"examples": ["How much is a cleaning?"]},
    }
    async with desk_of({"scheduling": Spy("When?"), "billing": Spy("$90.")}, agents=agents) as desk:
        assert (await desk.ask("how much is a cleaning")).text == "$90."
