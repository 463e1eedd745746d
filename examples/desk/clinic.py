"""The specialists and tools of team.yaml. `--register` takes this file too."""

from supafone_sidecar.desk import Request, Tool

FREE = {"Tuesday": "3 pm", "Friday": "10 am"}


def find_slot(day: str) -> dict[str, str | None]:
    """The first free time on a day."""
    return {"day": day, "time": FREE.get(day)}


def book_appointment(day: str, time: str) -> dict[str, str]:
    """Book a free time."""
    if FREE.get(day) != time:
        return {"error": "that time is taken"}
    del FREE[day]
    return {"status": "confirmed", "booking_id": "HD-2041", "day": day, "time": time}


async def scheduling(request: Request) -> str:
    text = request.text
    while not (days := [day for day in FREE if day.lower() in text.lower()]):
        if not FREE:
            return "There is nothing free this week."
        text = await request.ask(f"Would you like {' or '.join(FREE)}?")
    slot = await request.use_tool("find_slot", day=days[0])
    # The desk holds this write until the caller has said yes to it.
    booking = await request.use_tool("book_appointment", **slot)
    if "error" in booking:
        return "That time has just been taken."
    return f"You're booked for {slot['day']} at {slot['time']}."


def billing(question: str) -> str:
    return "A cleaning costs $90, and most insurance plans cover it."


TOOLS = {
    "find_slot": find_slot,
    "book_appointment": Tool(book_appointment, confirmation="Shall I book {day} at {time}?"),
}
SPECIALISTS = {"scheduling": scheduling, "billing": billing}
