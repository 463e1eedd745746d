"""Holds a write's arguments against what was said on the call, and against the calendar.

Only a contradiction counts. A value that nobody mentioned may come from somewhere unseen, so it is
wrong only where the call names another for the same thing, and leaves no room for this one.
"""

from typing import Any

from supafone_sidecar.core.state import CallState
from supafone_sidecar.core.write_check.contacts import wrong_contacts
from supafone_sidecar.core.write_check.heard import Fault, Heard
from supafone_sidecar.core.write_check.moments import wrong_moments
from supafone_sidecar.text.tool_text import leaves, name_words

_VALUE_CHARS = 80


def fault_in(arguments: Any, call: CallState, arranges: bool = True) -> Fault | None:
    """`arranges`: its date and time are those of the thing that the caller is asking for."""
    given = [
        (name_words(key[:60]), str(value).strip())
        for key, value in leaves(arguments)
        if isinstance(value, str | int) and len(str(value)) <= _VALUE_CHARS
    ]
    heard = Heard(call)
    moment = next(wrong_moments(given, heard), None) if arranges else None
    return moment or next(wrong_contacts(given, heard), None)
