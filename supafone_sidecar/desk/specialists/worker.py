"""A specialist made of a prompt: an `llm_agent` answers, and a `react_agent` also uses tools."""

import itertools
from typing import Any

import orjson

from supafone_sidecar.desk.answers import DeclinedError, RefusedError
from supafone_sidecar.desk.llm import prompts
from supafone_sidecar.desk.llm.models import TEXT, ask_model, shape, text_of
from supafone_sidecar.desk.specialists.job import Job
from supafone_sidecar.desk.specialists.request import Request
from supafone_sidecar.reasoner.model import ModelError

_WITHOUT_TOOLS = shape(reasoning=TEXT, ask=TEXT, answer=TEXT)
_WITH_TOOLS = shape(reasoning=TEXT, tool=TEXT, arguments=TEXT, ask=TEXT, answer=TEXT)
_RESULT_CHARS = 20_000


async def work(request: Request, job: Job) -> str:
    roster, agent = job.roster, job.agent
    model = roster.model(agent, job.handoff.model, job.handoff.model_reason)
    assert model is not None
    tools = {
        name: {"description": tool.spec.description, "arguments": tool.schema}
        for name, tool in roster.tools.items()
        if roster.tool_barred(agent.name, name) is None
    }
    messages = [
        prompts.working(roster, agent, tools),
        prompts.data(
            conversation=list(request.recent),
            your_earlier_work=list(request.history),
            from_other_specialists=list(request.earlier),
            details=request.details,
            request=request.text,
        ),
    ]
    limit, used = agent.tool_calling.max_iterations, itertools.count(1)
    schema = _WITH_TOOLS if tools else _WITHOUT_TOOLS
    while True:
        reply = await ask_model(model, messages, schema, roster.policy.timeout_seconds, "answer")
        job.progress()
        if agent.streaming_config.show_reasoning and (reasoning := text_of(reply, "reasoning")):
            job.conversation.tell("reasoning", agent.name, reasoning)
        if tool := text_of(reply, "tool"):
            count = next(used)
            if count > limit:
                raise RefusedError(agent.name, f"it has used its max_iterations of {limit}")
            outcome = await _use(job, tool, reply.get("arguments"))
            heard = prompts.data(tool=tool[:80], **outcome, tool_uses_left=limit - count)
        elif question := text_of(reply, "ask"):
            heard = prompts.data(user_replied=await job.ask(question))
        elif answer := text_of(reply, "answer"):
            return answer
        else:
            raise ModelError("the model gave no answer")
        messages = [
            *messages,
            {"role": "assistant", "content": orjson.dumps(reply).decode()},
            heard,
        ]


async def _use(job: Job, tool: str, arguments: Any) -> dict[str, Any]:
    try:
        opened = orjson.loads(arguments or "{}") if isinstance(arguments, str) else arguments or {}
    except orjson.JSONDecodeError:
        opened = None
    if not isinstance(opened, dict):
        return {"refused": job.conversation.refuse(tool, "its arguments are not an object").cause}
    before = job.tools.last_run
    try:
        await job.use_tool(tool, opened)
    except DeclinedError as declined:
        return {"refused": declined.cause, "user_replied": declined.reply}
    except RefusedError as refusal:
        return {"refused": refusal.cause}
    except Exception:
        # What the tool raised is in the ledger, and the model reads it from there.
        if job.tools.last_run is before:
            raise
    run = job.tools.last_run
    assert run is not None
    text = orjson.dumps(run.result).decode()
    result = run.result if len(text) <= _RESULT_CHARS else text[:_RESULT_CHARS] + " (cut short)"
    return {"state": run.state, "result": result}
