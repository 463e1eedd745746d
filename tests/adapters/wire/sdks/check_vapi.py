"""Our frame and samples against Vapi's types. Run by .ci/vendor-sdks."""

import pytest
from pydantic import TypeAdapter
from vapi import types

from supafone_sidecar.live.adapter import Steer, find_adapter
from supafone_sidecar.schema.directive import Directive
from tests.adapters.wire import hosted


def test_the_steer_is_an_add_message_that_asks_for_no_reply():
    directive = Directive(tactical_directive="Offer a callback.")
    (frame,) = Steer.of(directive, "c1", "r1", find_adapter("vapi")).frames
    parsed = TypeAdapter(types.ClientInboundMessageMessage).validate_python(frame)
    assert (parsed.type, parsed.trigger_response_enabled) == ("add-message", False)
    assert not parsed.model_extra and not parsed.message.model_extra
    # The role's type ends in `Any`, so it is held to the listed ones here.
    assert parsed.message.role in types.OpenAiMessageRole.__args__[0].__args__


@pytest.mark.parametrize(
    ("model", "webhook"),
    [
        ("Transcript", hosted.vapi_segment("user", "Hello", 1, control_url="https://a.invalid")),
        ("ConversationUpdate", hosted.vapi_update(hosted.VAPI_MESSAGES)),
        ("EndOfCallReport", hosted.vapi_report()),
    ],
)
def test_the_sample_webhooks_are_the_sdks(model, webhook):
    parsed = getattr(types, "ServerMessage" + model).model_validate(webhook["message"])
    assert not parsed.model_extra and parsed.call.id == "c1"


def test_the_sample_messages_are_the_sdks():
    models = ["System", "User", "ToolCall", "ToolCallResult", "Bot"]
    for model, message in zip(models, hosted.VAPI_MESSAGES, strict=True):
        assert not getattr(types, model + "Message").model_validate(message).model_extra
    assert not types.ToolCall.model_validate(hosted.VAPI_TOOL_CALL).model_extra
