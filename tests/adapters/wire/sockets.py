"""Each websocket runtime's frames, and the rule of its strict stand-in."""

import json
from itertools import count

from tests.adapters.wire.strict import ARGUMENTS, TEXT, Runtime, event, exactly, numbers, one


class Realtime(Runtime):
    name, role = "openai_realtime", "system"
    asks_for_reply = ({"type": "response.create"},)

    @property
    def takes(self):
        short = {**TEXT, "maxLength": 32}
        content = one(exactly(type="input_text", text=TEXT))
        note = exactly(id=short, type="message", role=self.role, content=content)
        output = exactly(type="function_call_output", call_id=TEXT, output=TEXT)
        bare = {"enum": ["response.create", "response.cancel", "output_audio_buffer.clear"]}
        return [
            exactly(type="conversation.item.create", event_id=TEXT, item=note),
            exactly(type="conversation.item.create", item=output),
            exactly(type="conversation.item.delete", event_id=TEXT, item_id=short),
            exactly(["event_id"], type=bare, event_id=TEXT),
        ]

    def answer(self, frame):
        if frame["type"] == "conversation.item.create":
            yield event("conversation.item.added", item={"id": "item_0", **frame["item"]})

    def steer(self, text, frame_id):
        content = [{"type": "input_text", "text": text}]
        item = {"id": frame_id, "type": "message", "role": self.role, "content": content}
        return [{"type": "conversation.item.create", "event_id": frame_id, "item": item}]

    def speech_started(self, item):
        return event("input_audio_buffer.speech_started", item_id=item, audio_start_ms=0)

    def transcribed(self, item, text):
        usage = {"type": "duration", "seconds": 1.0}
        kind = "conversation.item.input_audio_transcription.completed"
        return event(kind, item_id=item, content_index=0, transcript=text, usage=usage)

    def caller(self, text):
        item = f"item_{next(numbers)}"
        return [self.speech_started(item), self.transcribed(item, text)]

    def agent(self, text):
        item = f"item_{next(numbers)}"
        where = {"item_id": item, "response_id": "r", "output_index": 0, "content_index": 0}
        return [
            event("response.created", response={"id": "r"}),
            event("response.output_audio_transcript.delta", delta=text, **where),
            event("response.output_audio_transcript.done", transcript=text, **where),
            event("response.done", response={"id": "r", "status": "completed"}),
        ]

    def tool_call(self):
        where = {"item_id": "item_f", "response_id": "r", "output_index": 0}
        call = {"call_id": "t1", "name": "book_appointment", "arguments": json.dumps(ARGUMENTS)}
        return [event("response.function_call_arguments.done", **where, **call)]

    def tool_result(self, output):
        item = {"type": "function_call_output", "call_id": "t1", "output": output}
        return [{"type": "conversation.item.create", "item": item}]


class Grok(Realtime):
    name = "grok"

    def caller(self, text):
        started, done = super().caller(text)
        kind = "conversation.item.input_audio_transcription.updated"
        early = {**done, "transcript": text[:9]}
        return [started, {**early, "type": kind}, {**early, "status": "in_progress"}, done]


class Inworld(Realtime):
    name, role = "inworld", "user"


class Live(Runtime):
    name = "openai_live"
    asks_for_reply = ({"type": "response.create"},)
    takes = (
        exactly(type="session.thinking.append", event_id=TEXT, content=TEXT, delegation_id=None),
        exactly(
            type="response.item.create",
            item=exactly(type="function_call_output", call_id=TEXT, output=TEXT),
        ),
        exactly(type="response.create"),
    )

    def __init__(self):
        self._seconds = count()

    def answer(self, frame):
        if frame["type"] == "session.thinking.append":
            ack = {"client_event_id": frame["event_id"], "start_ms": 0, "end_ms": 0}
            yield event("session.thinking.appended", **ack)

    def steer(self, text, frame_id):
        append = {"event_id": frame_id + "_0", "content": text, "delegation_id": None}
        return [{"type": "session.thinking.append", **append}]

    def _delta(self, side, text):
        start = next(self._seconds) * 2000
        when = {"start_ms": start, "end_ms": start + 400}
        return [event(f"session.{side}_transcript.delta", delta=text, **when)]

    def caller(self, text):
        return self._delta("input", text)

    def agent(self, text):
        return self._delta("output", text)

    def tool_call(self):
        call = {"call_id": "t1", "name": "book_appointment", "arguments": json.dumps(ARGUMENTS)}
        done = {"type": "response.output_item.done", "item": {"type": "function_call", **call}}
        return [event("response.event", event=done)]

    def tool_result(self, output):
        item = {"type": "function_call_output", "call_id": "t1", "output": output}
        return [{"type": "response.item.create", "item": item}]


class Gemini(Runtime):
    name = "gemini_live"
    takes = (
        exactly(
            clientContent=exactly(
                turns=one(exactly(role="user", parts=one(exactly(text=TEXT)))), turnComplete=False
            )
        ),
        exactly(
            toolResponse=exactly(
                functionResponses=one(exactly(id=TEXT, name=TEXT, response={"type": "object"}))
            )
        ),
    )

    def steer(self, text, frame_id):
        turns = [{"role": "user", "parts": [{"text": text}]}]
        return [{"clientContent": {"turns": turns, "turnComplete": False}}]

    def caller(self, text):
        return [
            {"serverContent": {"inputTranscription": {"text": t}}} for t in (text[:9], text[9:])
        ]

    def agent(self, text):
        spoken = {"serverContent": {"outputTranscription": {"text": text}}}
        return [spoken, {"serverContent": {"turnComplete": True}}]

    def tool_call(self):
        call = {"id": "t1", "name": "book_appointment", "args": ARGUMENTS}
        return [{"toolCall": {"functionCalls": [call]}}]

    def tool_result(self, output):
        response = {"id": "t1", "name": "book_appointment", "response": json.loads(output)}
        return [{"toolResponse": {"functionResponses": [response]}}]


class ElevenLabs(Runtime):
    name = "elevenlabs"
    takes = (
        exactly(type="contextual_update", text=TEXT, context_id="supafone_sidecar"),
        exactly(
            type="client_tool_result", tool_call_id=TEXT, result=TEXT, is_error={"type": "boolean"}
        ),
    )

    def steer(self, text, frame_id):
        return [{"type": "contextual_update", "text": text, "context_id": "supafone_sidecar"}]

    def caller(self, text):
        return [{"type": "user_transcript", "user_transcription_event": {"user_transcript": text}}]

    def agent(self, text):
        return [{"type": "agent_response", "agent_response_event": {"agent_response": text}}]

    def tool_call(self):
        call = {"tool_call_id": "t1", "tool_name": "book_appointment", "parameters": ARGUMENTS}
        return [{"type": "client_tool_call", "client_tool_call": call}]

    def tool_result(self, output):
        result = {"tool_call_id": "t1", "result": output, "is_error": False}
        return [{"type": "client_tool_result", **result}]


class Deepgram(Runtime):
    name = "deepgram"
    takes = (
        exactly(type="UpdatePrompt", prompt=TEXT),
        exactly(type="FunctionCallResponse", id=TEXT, name=TEXT, content=TEXT),
        exactly(type="Settings", agent={"type": "object"}),
    )

    def answer(self, frame):
        return [{"type": "PromptUpdated"}] if frame["type"] == "UpdatePrompt" else []

    def steer(self, text, frame_id):
        return [{"type": "UpdatePrompt", "prompt": text}]

    def caller(self, text):
        return [{"type": "ConversationText", "role": "user", "content": text}]

    def agent(self, text):
        spoken = {"type": "ConversationText", "role": "assistant", "content": text}
        return [spoken, {"type": "AgentAudioDone"}]

    def tool_call(self):
        call = {"id": "t1", "name": "book_appointment", "arguments": json.dumps(ARGUMENTS)}
        return [{"type": "FunctionCallRequest", "functions": [{**call, "client_side": True}]}]

    def tool_result(self, output):
        result = {"id": "t1", "name": "book_appointment", "content": output}
        return [{"type": "FunctionCallResponse", **result}]


_PLAIN_RESULT = {
    "responseType": "tool-response",
    "agentReaction": "speaks",
    "updateCallState": None,
}


class Ultravox(Runtime):
    name = "ultravox"
    takes = (
        exactly(
            type="user_text_message",
            text={"type": "string", "pattern": "^<instruction>[^<>]+</instruction>$"},
            urgency="later",
        ),
        exactly(type="client_tool_result", invocationId=TEXT, result=TEXT, **_PLAIN_RESULT),
        exactly(type="client_tool_result", invocationId=TEXT, errorType=TEXT, errorMessage=TEXT),
    )

    def __init__(self):
        self._ordinals = count()

    def answer(self, frame):
        if frame["type"] == "user_text_message":
            yield {**self._turn("user"), "medium": "text", "text": frame["text"], "final": True}

    def steer(self, text, frame_id):
        tagged = f"<instruction>{text}</instruction>"
        return [{"type": "user_text_message", "text": tagged, "urgency": "later"}]

    def _turn(self, role):
        turn = {"role": role, "medium": "voice", "ordinal": next(self._ordinals)}
        return {"type": "transcript", **turn}

    def caller(self, text):
        turn = self._turn("user")
        return [{**turn, "text": "Um", "final": False}, {**turn, "text": text, "final": True}]

    def agent(self, text):
        turn = self._turn("agent")
        return [
            {**turn, "delta": text[:9], "final": False},
            {**turn, "delta": text[9:], "final": True},
        ]

    def tool_call(self):
        call = {"toolName": "book_appointment", "invocationId": "t1", "parameters": ARGUMENTS}
        return [{"type": "client_tool_invocation", **call}]

    def tool_result(self, output):
        return [
            {"type": "client_tool_result", "invocationId": "t1", "result": output} | _PLAIN_RESULT
        ]


class Hume(Runtime):
    name = "hume"
    takes = (
        exactly(type="session_settings", context=None),
        exactly(
            type="session_settings",
            context=exactly(text=TEXT, type={"enum": ["temporary", "persistent"]}),
        ),
        exactly(type="tool_response", tool_call_id=TEXT, content=TEXT),
    )

    def steer(self, text, frame_id):
        return [{"type": "session_settings", "context": {"text": text, "type": "temporary"}}]

    def caller(self, text):
        heard = {"message": {"role": "user", "content": text}, "time": {"begin": 0, "end": 1}}
        return [
            {"type": "user_message", "interim": False, "from_text": False, "models": {}, **heard}
        ]

    def agent(self, text):
        flags = {"from_text": False, "is_quick_response": False, "models": {}}
        message = {"role": "assistant", "content": text}
        return [
            {"type": "assistant_message", "message": message, **flags},
            {"type": "assistant_end"},
        ]

    def tool_call(self):
        call = {"tool_call_id": "t1", "name": "book_appointment", "tool_type": "function"}
        call |= {"parameters": json.dumps(ARGUMENTS), "response_required": True}
        return [{"type": "tool_call", **call}]

    def tool_result(self, output):
        return [{"type": "tool_response", "tool_call_id": "t1", "content": output}]


def _nova(kind, **body):
    return {"event": {kind: body}}


class Nova(Runtime):
    name = "nova_sonic"
    opening = (_nova("promptStart", promptName="call-1"),)

    @property
    def takes(self):
        names = {"promptName": "call-1", "contentName": TEXT}
        plain = exactly(mediaType="text/plain")
        silent = {"type": "TEXT", "role": "USER", "interactive": False}
        result = {"type": "TOOL", "toolResultInputConfiguration": exactly(toolUseId=TEXT)}
        bodies = [
            exactly(promptStart=exactly(promptName=TEXT)),
            exactly(contentStart=exactly(**names, **silent, textInputConfiguration=plain)),
            exactly(contentStart=exactly(**names, **result)),
            exactly(textInput=exactly(**names, content=TEXT)),
            exactly(toolResult=exactly(**names, content=TEXT)),
            exactly(contentEnd=exactly(**names)),
        ]
        return [exactly(event=body) for body in bodies]

    def steer(self, text, frame_id):
        names = {"promptName": "call-1", "contentName": frame_id}
        silent = {"type": "TEXT", "role": "USER", "interactive": False}
        plain = {"mediaType": "text/plain"}
        return [
            _nova("contentStart", **names, **silent, textInputConfiguration=plain),
            _nova("textInput", **names, content=text),
            _nova("contentEnd", **names),
        ]

    def _block(self, role, stage, text, stop):
        fields = json.dumps({"generationStage": stage})
        return [
            _nova("contentStart", type="TEXT", role=role, additionalModelFields=fields),
            _nova("textOutput", role=role, content=text),
            _nova("contentEnd", type="TEXT", stopReason=stop),
        ]

    def caller(self, text):
        return self._block("USER", "FINAL", text, "PARTIAL_TURN")

    def agent(self, text):
        planned = self._block("ASSISTANT", "SPECULATIVE", text, "PARTIAL_TURN")
        return planned + self._block("ASSISTANT", "FINAL", text, "END_TURN")

    def tool_call(self):
        call = {"toolUseId": "t1", "toolName": "book_appointment"}
        return [_nova("toolUse", **call, content=json.dumps(ARGUMENTS))]

    def tool_result(self, output):
        names = {"promptName": "call-1", "contentName": "result-1"}
        return [
            _nova(
                "contentStart",
                **names,
                type="TOOL",
                toolResultInputConfiguration={"toolUseId": "t1"},
            ),
            _nova("toolResult", **names, content=output),
            _nova("contentEnd", **names),
        ]


RUNTIMES = {
    kind.name: kind
    for kind in (Realtime, Grok, Inworld, Live, Gemini, ElevenLabs, Deepgram, Ultravox, Hume, Nova)
}
