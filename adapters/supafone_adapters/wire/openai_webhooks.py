"""OpenAI's webhooks, which follow the Standard Webhooks specification."""

import base64

from supafone_adapters.wire import signatures
from supafone_sidecar.live.adapter import Posted, SignatureError

API = "https://api.openai.com/v1"


def verify(posted: Posted, secret: str) -> None:
    event_id, stamp, offered = (
        signatures.header(posted, f"webhook-{part}") for part in ("id", "timestamp", "signature")
    )
    try:
        key = base64.b64decode(secret[6:]) if secret.startswith("whsec_") else secret
    except ValueError:
        raise SignatureError("the server's webhook secret is not base64 after whsec_") from None
    expected = base64.b64encode(signatures.digest(key, f"{event_id}.{stamp}.", posted.body))
    signatures.require_match("v1," + expected.decode(), offered.split())
    signatures.require_recent(posted, stamp)
