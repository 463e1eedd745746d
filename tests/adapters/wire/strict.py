"""What the stand-ins share: one short call, and schemas that allow no stray field."""

from itertools import count

from jsonschema import Draft202012Validator

TEXT = {"type": "string", "minLength": 1}
ARGUMENTS = {"day": "Tuesday"}
REQUEST, CLAIM = "Please book me in for Tuesday.", "You're all booked for Tuesday."
FAILURE = '{"error":"slot taken"}'
numbers = count(1)


def exactly(optional=(), **fields):
    """A schema with these fields and no others. A value that is not a schema is a constant."""
    properties = {k: v if isinstance(v, dict) else {"const": v} for k, v in fields.items()}
    required = [name for name in fields if name not in optional]
    return {
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": False,
    }


def one(item):
    return {"type": "array", "items": item, "minItems": 1, "maxItems": 1}


def event(kind, **fields):
    return {"type": kind, "event_id": f"event_{next(numbers)}", **fields}


class Runtime:
    """`opening` is what the application sends first; `asks_for_reply` follows a tool result."""

    opening = ()
    asks_for_reply = ()

    def rule(self, frame):
        Draft202012Validator({"anyOf": self.takes}).validate(frame)
        return self.answer(frame)

    def answer(self, frame):
        return ()

    def call(self):
        """A failed booking and a false claim, as a capture of both directions."""
        return [
            *self.opening,
            *self.caller(REQUEST),
            *self.tool_call(),
            *self.tool_result(FAILURE),
            *self.agent(CLAIM),
        ]
