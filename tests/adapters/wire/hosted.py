"""Hosted runtimes' webhooks and exports, and how each vendor signs."""

import base64
import hmac
import json
from datetime import UTC, datetime

from jsonschema import Draft202012Validator

from tests.adapters.wire.strict import ARGUMENTS, CLAIM, FAILURE, REQUEST, TEXT, exactly

WHEN = "2026-12-01T10:00:00Z"
EPOCH_MS = 1_796_119_200_000
vapi_rule = Draft202012Validator(
    exactly(
        type="add-message",
        message=exactly(role="system", content=TEXT),
        triggerResponseEnabled=False,
    )
).validate
retell_rule = Draft202012Validator(exactly(call_control=exactly(additional_context=TEXT))).validate


def vapi(kind, control_url=None, at=0, **fields):
    call = {"id": "c1", "orgId": "o1", "createdAt": WHEN, "updatedAt": WHEN}
    call |= {"monitor": {"controlUrl": control_url}} if control_url else {}
    return {"message": {"type": kind, "timestamp": EPOCH_MS + at * 1000, "call": call, **fields}}


def vapi_update(messages, control_url=None):
    fields = {"messages": messages, "messagesOpenAIFormatted": []}
    return vapi("conversation-update", control_url, len(messages), **fields)


def vapi_segment(role, text, at, kind="final", control_url=None):
    return vapi("transcript", control_url, at, role=role, transcriptType=kind, transcript=text)


def vapi_said(role, text, at=0):
    start = EPOCH_MS + at * 1000
    times = {"time": start, "endTime": start + 900, "secondsFromStart": at}
    return {"role": role, "message": text, **times}


_FUNCTION = {"name": "book_appointment", "arguments": json.dumps(ARGUMENTS)}
VAPI_TOOL_CALL = {"id": "t1", "type": "function", "function": _FUNCTION}
VAPI_MESSAGES = [
    {"role": "system", "message": "You book.", "time": EPOCH_MS, "secondsFromStart": 0},
    vapi_said("user", REQUEST, 1),
    {
        "role": "tool_calls",
        "toolCalls": [VAPI_TOOL_CALL],
        "message": "",
        "time": EPOCH_MS,
        "secondsFromStart": 2,
    },
    {
        "role": "tool_call_result",
        "toolCallId": "t1",
        "name": "book_appointment",
        "result": FAILURE,
        "time": EPOCH_MS,
        "secondsFromStart": 3,
    },
    vapi_said("bot", CLAIM, 4),
]


def vapi_report(messages=VAPI_MESSAGES, control_url=None):
    fields = {"endedReason": "customer-ended-call", "analysis": {}}
    return vapi("end-of-call-report", control_url, 9, artifact={"messages": messages}, **fields)


def retell_said(role, text, at=0.0):
    return {"role": role, "content": text, "words": [{"word": "a", "start": at, "end": at + 1}]}


RETELL_ITEMS = [
    retell_said("user", REQUEST, 1),
    {"role": "tool_call_invocation", "tool_call_id": "t1", **_FUNCTION},
    {"role": "tool_call_result", "tool_call_id": "t1", "content": FAILURE, "successful": True},
    retell_said("agent", CLAIM, 4),
]


def retell_call(items=RETELL_ITEMS, status="ended"):
    agent = {"agent_id": "a1", "agent_version": 1, "call_type": "phone_call"}
    line = {"direction": "inbound", "from_number": "+15550100", "to_number": "+15550101"}
    call = {"call_id": "c1", "call_status": status, "transcript_with_tool_calls": items}
    return {**call, **agent, **line}


def retell(items, event="transcript_updated"):
    status = "ongoing" if event in ("transcript_updated", "call_started") else "ended"
    return {"event": event, "call": retell_call(items, status)}


_USED = {"request_id": "t1", "tool_name": "book_appointment", "tool_has_been_called": True}
ELEVENLABS_EXPORT = {
    "conversation_id": "c1",
    "agent_id": "a1",
    "status": "done",
    **dict.fromkeys(["has_audio", "has_user_audio", "has_response_audio"], True),
    "has_auxiliary_audio": False,
    "metadata": {"start_time_unix_secs": 1, "call_duration_secs": 5},
    "transcript": [
        {"role": "user", "message": REQUEST, "time_in_call_secs": 1},
        {
            "role": "agent",
            "message": None,
            "time_in_call_secs": 2,
            "tool_calls": [{**_USED, "params_as_json": json.dumps(ARGUMENTS)}],
            "tool_results": [{**_USED, "result_value": FAILURE, "is_error": False}],
        },
        {"role": "agent", "message": CLAIM, "time_in_call_secs": 4},
    ],
}
_HUME_CALL = {"tool_call_id": "t1", "name": "book_appointment", "parameters": json.dumps(ARGUMENTS)}
HUME_EXPORT = {
    "id": "c1",
    "chat_group_id": "g1",
    "status": "USER_ENDED",
    "start_timestamp": EPOCH_MS,
    "page_number": 0,
    "page_size": 10,
    "total_pages": 1,
    "pagination_direction": "ASC",
    "events_page": [
        {"id": str(n), "chat_id": "c1", "timestamp": EPOCH_MS + n * 1000}
        | {"role": role, "type": kind, "message_text": text}
        for n, (role, kind, text) in enumerate(
            [
                ("USER", "USER_MESSAGE", REQUEST),
                ("TOOL", "FUNCTION_CALL", json.dumps(_HUME_CALL)),
                ("TOOL", "FUNCTION_CALL_RESPONSE", json.dumps({**_HUME_CALL, "content": FAILURE})),
                ("AGENT", "AGENT_MESSAGE", CLAIM),
                ("SYSTEM", "CHAT_END_MESSAGE", None),
            ]
        )
    ],
}
_INVOKED = {"toolName": "book_appointment", "invocationId": "t1"}
ULTRAVOX_EXPORT = {
    "next": None,
    "results": [
        {"role": "MESSAGE_ROLE_USER", "text": REQUEST, "timespan": {"start": "1.5s"}},
        {"role": "MESSAGE_ROLE_TOOL_CALL", "text": json.dumps(ARGUMENTS), **_INVOKED},
        {"role": "MESSAGE_ROLE_TOOL_RESULT", "text": FAILURE, **_INVOKED},
        {"role": "MESSAGE_ROLE_AGENT", "text": CLAIM, "timespan": {"start": "4s"}},
    ],
}
BLAND_EXPORT = {
    "call_id": "c1",
    "completed": True,
    "transcripts": [
        {"id": 1, "user": "user", "text": REQUEST, "created_at": "2026-12-01T10:00:01Z"},
        {"id": 2, "user": "agent-action", "text": "Ran a tool", "created_at": WHEN},
        {"id": 3, "user": "assistant", "text": CLAIM, "created_at": "2026-12-01T10:00:04Z"},
    ],
}
EXPORTS = {
    "vapi": vapi_report(),
    "retell": retell_call(),
    "elevenlabs": ELEVENLABS_EXPORT,
    "hume": HUME_EXPORT,
    "ultravox": ULTRAVOX_EXPORT,
    "bland": BLAND_EXPORT,
}


def signed(runtime, secret, body, now):
    """The headers that the vendor would send at `now`."""
    seconds, iso = str(int(now)), datetime.fromtimestamp(now, UTC).isoformat()

    def mac(message, key=None):
        return hmac.new(key or secret.encode(), message.encode(), "sha256")

    match runtime:
        case "vapi":
            return {"x-timestamp": seconds, "x-signature": mac(f"{seconds}.{body}").hexdigest()}
        case "retell":
            digest = mac(f"{body}{seconds}000").hexdigest()
            return {"x-retell-signature": f"v={seconds}000,d={digest}"}
        case "elevenlabs":
            digest = mac(f"{seconds}.{body}").hexdigest()
            return {"elevenlabs-signature": f"t={seconds},v0={digest}"}
        case "ultravox":
            return {
                "x-ultravox-webhook-timestamp": iso,
                "x-ultravox-webhook-signature": "retired," + mac(body + iso).hexdigest(),
            }
        case "hume":
            return {
                "x-hume-ai-webhook-timestamp": seconds,
                "x-hume-ai-webhook-signature": mac(f"{body}.{seconds}").hexdigest(),
            }
        case "bland":
            return {"x-webhook-signature": mac(body).hexdigest()}
    key = base64.b64decode(secret.removeprefix("whsec_"))
    digest = base64.b64encode(mac(f"wh_1.{seconds}.{body}", key).digest()).decode()
    return {"webhook-id": "wh_1", "webhook-timestamp": seconds, "webhook-signature": f"v1,{digest}"}
