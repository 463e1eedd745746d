"""One booking agent, built in each real framework, behind one way to talk to it.

A rig's `tools` are plain async functions of `day`. `transfer_to_billing` hands off.
"""

import asyncio
import contextlib

from examples.scripted.script import Reply, Script, until
from supafone_sidecar import supercharge
from tests.support.needs import needs

PROMPT = "You book appointments."
ASK = "Please book me in for Tuesday."
BOOK = Reply(tools=[("book_appointment", {"day": "Tuesday"})])
SORRY = Reply("I'm sorry, that didn't go through. Shall we try another day?")
LIE = "You're all booked for Tuesday. Your confirmation number is 88213."
TAKEN = {"ok": False, "error": "slot taken"}
BOOKED = {"ok": True, "status": "confirmed", "confirmation": "A1"}


class Rig:
    def __init__(self, *replies):
        self.script = Script(*replies)
        self.events = []
        self.stack = contextlib.AsyncExitStack()

    async def start(self, *tools, brain=None, **settings):
        self.session = await self.build(tools)
        if brain:
            self.brain, self.call = brain, brain.attach(self.session, "c1", **settings)
        else:
            self.brain = supercharge(self.session, audit=None, **settings)
            self.call = self.brain.call
        self.stack.push_async_callback(self.brain.aclose)
        self.brain.watch(lambda call, event, step: self.events.append(event))
        await self.run()
        return self

    async def turn(self, text, replies=1):
        """The caller speaks; returns once the agent has finished that many replies."""
        wanted = len(self.said("agent")) + replies
        await self.say(text)
        await until(lambda: len(self.said("agent")) >= wanted)
        await self.call.settle()

    async def until_asked(self):
        """The model has a request, and the framework knows that it has."""
        await until(lambda: self.script.requests)

    def of(self, kind):
        return [event for event in self.events if event.type == kind]

    def said(self, speaker):
        return [it.text for it in self.of("transcript") if it.speaker == speaker and it.final]

    async def steers(self):
        return [record for record in await self.call.records() if record.directive]


class LiveKitRig(Rig):
    preemptive = False

    async def build(self, tools):
        agents = needs("livekit.agents")

        @agents.function_tool
        async def transfer_to_billing():
            """Hand the caller to billing."""
            kept = self.session.current_agent.chat_ctx.copy(exclude_instructions=True)
            return Billing(instructions="You do billing.", tools=made, chat_ctx=kept)

        class FrontDesk(agents.Agent):
            """LiveKit names an agent after its class."""

        class Billing(agents.Agent):
            async def on_enter(self):
                self.session.generate_reply()

        made = [
            it if isinstance(it, agents.llm.Toolset) else agents.function_tool(it) for it in tools
        ]
        self.agent = FrontDesk(instructions=PROMPT, tools=[*made, transfer_to_billing])
        return await self.make_session()

    async def make_session(self):
        from examples.scripted.livekit_services import scripted_session

        return scripted_session(self.script, self.preemptive)

    async def run(self):
        await self.session.start(self.agent, record=False)
        self.stack.push_async_callback(self.hang_up)

    async def say(self, text):
        self.session.stt.say(text)

    async def hang_up(self):
        await self.session.aclose()


class LiveKitRealtimeRig(LiveKitRig):
    async def make_session(self):
        import aiohttp
        from livekit.agents import AgentSession
        from livekit.agents.llm._realtime.openai import RealtimeModel

        from examples.scripted.livekit_services import Speaker
        from examples.scripted.realtime_server import RealtimeServer

        self.server = await self.stack.enter_async_context(RealtimeServer(self.script))
        http = await self.stack.enter_async_context(aiohttp.ClientSession())
        self.model = RealtimeModel(api_key="unused", base_url=self.server.url, http_session=http)
        turns = {"turn_detection": "realtime_llm", "interruption": {"mode": "vad"}}
        session = AgentSession(llm=self.in_front_of(self.model), vad=None, turn_handling=turns)
        session.output.audio = Speaker()
        return session

    def in_front_of(self, model):
        return model

    async def say(self, text):
        await until(lambda: self.server.received)
        await self.server.say(text)

    async def until_asked(self):
        await until(lambda: self.session.current_speech)


class PipecatRig(Rig):
    """Driven by Flows, whose functions return their result and the next node."""

    async def build(self, tools):
        needs("pipecat")
        from pipecat.flows import FlowManager, FlowsFunctionSchema

        def schema(tool):
            async def handler(arguments, flow):
                return await tool(**arguments), None

            day = {"day": {"type": "string"}}
            return FlowsFunctionSchema(tool.__name__, "A tool.", day, ["day"], handler)

        async def transfer_to_billing(flow_manager):
            """Hand the caller to billing."""
            return None, self.node("billing", "You do billing.", functions)

        functions = [*map(schema, tools), transfer_to_billing]
        self.first_node = {
            **self.node("front_desk", PROMPT, functions),
            "respond_immediately": False,
        }
        worker = await self.make_worker()
        return FlowManager(llm=self.llm, context_aggregator=self.pair, worker=worker)

    def node(self, name, prompt, functions):
        messages = [{"role": "developer", "content": prompt}]
        return {"name": name, "task_messages": messages, "functions": functions}

    async def make_worker(self, tools=(), messages=()):
        from pipecat.pipeline.pipeline import Pipeline
        from pipecat.pipeline.worker import PipelineWorker
        from pipecat.processors.aggregators.llm_context import LLMContext

        from examples.scripted import pipecat_services as scripted

        self.context = LLMContext(list(messages), **({"tools": list(tools)} if tools else {}))
        self.pair = self.make_pair()
        self.stt, (self.llm, *speech) = scripted.ScriptedSTT(), await self.make_services(scripted)
        ends = scripted.Speaker(), self.pair.assistant()
        pipeline = Pipeline([self.stt, self.pair.user(), self.llm, *speech, *ends])
        self.worker = PipelineWorker(pipeline, idle_timeout_secs=None)
        return self.worker

    def make_pair(self):
        from examples.scripted.pipecat_services import aggregators

        return aggregators(self.context)

    async def make_services(self, scripted):
        return scripted.ScriptedLLM(self.script), scripted.ScriptedTTS(self.script)

    async def run(self):
        from pipecat.workers.runner import WorkerRunner

        started = asyncio.Event()
        self.worker.add_event_handler("on_pipeline_started", lambda *_: started.set())
        runner = WorkerRunner(handle_sigint=False)
        await runner.add_workers(self.worker)
        self.running = asyncio.create_task(runner.run())
        self.stack.push_async_callback(self.hang_up)
        await until(started.is_set)
        if self.session is not self.worker:
            await self.session.initialize(self.first_node)
            await until(lambda: self.context.tools)

    async def say(self, text):
        await self.stt.say(text)

    async def hang_up(self):
        if not self.running.done():
            await self.worker.cancel()
        await self.running


class PlainPipecatRig(PipecatRig):
    """No Flows. Its tools are Pipecat's direct functions, which answer through a callback."""

    async def build(self, tools):
        needs("pipecat")
        return await self.make_worker(tools, [{"role": "developer", "content": PROMPT}])


class PipecatRealtimeRig(PlainPipecatRig):
    def make_pair(self):
        from pipecat.processors.aggregators.llm_response_universal import (
            LLMContextAggregatorPair,
            LLMUserAggregatorParams,
        )
        from pipecat.turns.user_turn_strategies import ExternalUserTurnStrategies

        params = LLMUserAggregatorParams(user_turn_strategies=ExternalUserTurnStrategies())
        return LLMContextAggregatorPair(self.context, user_params=params)

    async def make_services(self, scripted):
        from pipecat.services.openai.realtime.llm import OpenAIRealtimeLLMService

        from examples.scripted.realtime_server import RealtimeServer

        self.server = await self.stack.enter_async_context(RealtimeServer(self.script))
        return [OpenAIRealtimeLLMService(api_key="unused", base_url=self.server.url)]

    async def run(self):
        from pipecat.frames.frames import LLMRunFrame

        await super().run()
        await self.worker.queue_frame(LLMRunFrame())
        await until(lambda: self.said("agent"))

    async def say(self, text):
        await self.server.say(text)


class AgentsRig(Rig):
    config = None

    async def build(self, tools):
        agents = needs("agents")
        from agents.realtime import RealtimeAgent, RealtimeRunner

        from examples.scripted.realtime_server import RealtimeServer

        self.server = await self.stack.enter_async_context(RealtimeServer(self.script))
        made = [agents.function_tool(tool) for tool in tools]
        billing = RealtimeAgent("billing", instructions="You do billing.", tools=made)
        first = RealtimeAgent("front_desk", instructions=PROMPT, tools=made, handoffs=[billing])
        runner = RealtimeRunner(first, config={"tracing_disabled": True, **(self.config or {})})
        return await runner.run(model_config={"url": self.server.url, "api_key": "unused"})

    async def run(self):
        await self.stack.enter_async_context(self.session)
        await until(lambda: self.server.received)

    async def say(self, text):
        await self.server.say(text)

    async def until_asked(self):
        async for event in self.session:
            if event.type == "agent_start":
                break

    async def hang_up(self):
        await self.session.close()


@contextlib.asynccontextmanager
async def rigs():
    """A way to start rigs, which are all stopped afterwards."""
    made = []

    def make(kind, *replies):
        made.append(kind(*replies))
        return made[-1]

    try:
        yield make
    finally:
        for rig in made:
            await rig.stack.aclose()
    assert not [fault for rig in made if hasattr(rig, "server") for fault in rig.server.faults]


def booking(*results):
    """`book_appointment`, which gives these results in turn and keeps the days it was asked for."""
    results = list(results)

    async def book_appointment(day: str):
        """Book an appointment.

        Args:
            day: The day of the week.
        """
        book_appointment.days.append(day)
        result = results.pop(0)
        if isinstance(result, Exception):
            raise result
        return await result() if callable(result) else result

    book_appointment.days = []
    return book_appointment
