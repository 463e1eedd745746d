"""Short ways to write a team, and a model's replies."""

import asyncio
import json

from supafone_sidecar.desk import Desk, Tool

FALLBACK = "Sorry, that is not something I can help with."
CLARIFY = "Could you tell me a little more about what you need?"
INCOMPLETE = "I could not finish all of that."
UNCERTAIN = "I cannot tell whether that went through."
SCRIPTED = {"providers": ["scripted"], "models": ["scripted"]}

DESCRIBED = {
    "billing": "Invoices, charges and refunds on an account.",
    "scheduling": "Books and moves appointments on an account.",
    "shipping": "Tracks parcels and deliveries.",
    "identity": "Checks a passcode.",
}


def team(agents, lead=None, **keys):
    """`agents` maps each name to its keys; the default type is a Python function."""
    listed = [
        {"name": name, "agent_type": "python_agent", "description": DESCRIBED.get(name, ""), **own}
        for name, own in agents.items()
    ]
    supervisor = {"name": "lead", "agent_type": "supervisor", "supervised_agents": [*agents]}
    return {
        "name": "test desk",
        "architecture": "supervisor",
        "entry_point": "lead",
        "agents": [supervisor | (lead or {}), *listed],
        **keys,
    }


def desk_of(functions, *, agents=None, lead=None, keys=None, grants=None, limits=None, **options):
    """Every specialist is allowed, read only, unless `grants` says otherwise."""
    agents = {name: {} for name in functions} | (agents or {})
    policy = {"specialists": dict.fromkeys(agents) if grants is None else grants}
    policy |= (SCRIPTED if options.get("llm") else {}) | (limits or {})
    options = {"policy": policy, "audit": None, **options}
    return Desk(team(agents, lead, **(keys or {})), specialists=functions, **options)


def routes(*calls, **fields):
    """A routing decision. A call is a name, a (name, message) pair, or its whole object."""
    pairs = [(call, "") if isinstance(call, str) else call for call in calls]
    listed = [it if isinstance(it, dict) else {"route": it[0], "message": it[1]} for it in pairs]
    return {"kind": "task" if calls else "none", "calls": listed, **fields}


def uses(tool, **arguments):
    return {"tool": tool, "arguments": json.dumps(arguments)}


class Spy:
    """A specialist that keeps its requests."""

    def __init__(self, answer):
        self.answer, self.requests = answer, []

    def __call__(self, request):
        self.requests.append(request)
        if isinstance(self.answer, Exception):
            raise self.answer
        return self.answer


class Diary:
    """A write tool that keeps what it wrote."""

    def __init__(self, outcome=None):
        self.booked, self._outcome = [], outcome

    def tool(self, **declared):
        async def book(day: str, seats: int = 1):
            self.booked.append((day, seats))
            if isinstance(self._outcome, Exception):
                raise self._outcome
            return self._outcome or {"status": "confirmed", "booking_id": "B-17"}

        return Tool(book, **{"writes": True, **declared})


def causes(answer):
    return " | ".join(map(str, answer.refusals))


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.002)
