"""Inworld Realtime, which follows OpenAI Realtime's protocol."""

from supafone_adapters.openai_realtime import RealtimeProtocol
from supafone_sidecar.live.adapter import Capabilities


class Inworld(RealtimeProtocol):
    name = "inworld"
    capabilities = Capabilities(
        replace=True, acknowledge=True, interrupt=True, rides_in_tool_result=True
    )
    # Inworld documents no system role for items. Its other route, `session.update`, would have us
    # rewrite the application's prompt; a user item asks for no reply and can be deleted.
    role = "user"
