"""Whether a tool call reads, writes, checks or only keeps house, and what a write does.

In order: an argument that makes it a rehearsal; `writes: false`; an argument that names the
operation; `writes: true`; the encoder's reading of the name and description, which must be surer
where the name is that of a query. A tool with no known type counts as a write, since taking a
write for a read would accuse the agent of a true claim.
"""

from itertools import islice
from typing import Any

from supafone_sidecar.nlu import inputs
from supafone_sidecar.nlu.encoder import Encoded, shared_encoder
from supafone_sidecar.nlu.flags import truth
from supafone_sidecar.nlu.texts import Encode
from supafone_sidecar.schema.readings import ToolKind
from supafone_sidecar.schema.tools import ToolSpec
from supafone_sidecar.text.tool_text import name_words

_OPERATION_KEYS = frozenset(
    """action operation op command cmd requesttype actiontype operationtype verb accion operacion
    aktion acao operacao""".split()
)
_REHEARSAL_KEYS = frozenset(
    """dryrun preview previewonly simulate simulation checkonly validateonly quoteonly estimateonly
    readonly""".split()
)
_COMMIT_KEYS = frozenset({"commit", "execute", "confirm", "finalize"})
_HTTP_WRITES = {"get": False, "post": True, "put": True, "patch": True, "delete": True}
_SURE, _LEANS_TO_WRITE, _MIGHT_WRITE = 0.7, 0.35, 0.03
# By convention these begin a query's name, whose noun (`retrieve_booking`) sways the encoder. Each
# has the score that it takes to be a write all the same, as `list_item` and `check_bag` may be.
_QUERIES = {
    **dict.fromkeys("retrieve fetch search find lookup query view show describe".split(), 1.0),
    "list": 0.95,
    "check": 0.95,
}
_DOES_MORE = frozenset({"and", "or", "in", "out"})
_MOST_ARGUMENTS = 60
_REHEARSAL = ToolKind(role="read", is_rehearsal=True)


def kind_of(
    name: str,
    arguments: Any,
    spec: ToolSpec | None,
    encode: Encode,
    write_from: float | None = None,
) -> ToolKind:
    declared = spec.writes if spec else None
    given = islice(arguments.items(), _MOST_ARGUMENTS) if isinstance(arguments, dict) else ()
    settings = {name_words(key[:40]).replace(" ", ""): value for key, value in given}
    if any(_is_rehearsal(key, value) for key, value in settings.items()):
        return _REHEARSAL
    if declared is not False:
        method = str(settings.get("method") or settings.get("httpmethod"))[:8].lower()
        declared = _HTTP_WRITES.get(method, declared)
    named = encode(inputs.tool(name, spec.description if spec else None))
    kind = _as_read(named, declared, write_from or _write_from(name))
    operations = (value for key, value in settings.items() if key in _OPERATION_KEYS)
    operation = next((each[:40] for each in operations if isinstance(each, str)), None)
    # One tool may check or book, as an argument says. `get_quote(action="cancel")` only reads.
    only_reads = named and named.head("kind")["read"] > _SURE and " " in name_words(name)
    if not operation or declared is False or (only_reads and not declared):
        return kind
    asked = _as_read(encode(inputs.tool(operation, None)), None, write_from or _LEANS_TO_WRITE)
    if asked.role == "write":
        return kind if kind.role == "write" and asked.guessed else asked
    return _REHEARSAL if kind.role == "write" else kind


def _write_from(name: str) -> float:
    verb, *rest = name_words(name[:100]).split() or [""]
    return _QUERIES.get(verb, _LEANS_TO_WRITE) if _DOES_MORE.isdisjoint(rest) else _LEANS_TO_WRITE


def _as_read(read: Encoded | None, declared: bool | None, write_from: float) -> ToolKind:
    if read is None:
        return ToolKind(role="read" if declared is False else "write", guessed=declared is None)
    roles, actions = read.head("kind"), read.head("action")
    action = max(actions, key=actions.__getitem__)
    writes = roles.pop("write")
    if declared or (declared is None and writes > write_from):
        if action == "hangup" and not declared:
            return ToolKind(role="internal", action=action)
        return ToolKind(role="write", action=action, guessed=not declared and writes < _SURE)
    role: Any = max(roles, key=roles.__getitem__)
    return ToolKind(role=role, action="verify" if role == "check" else "any")


def might_write(name: str, arguments: Any, spec: ToolSpec | None) -> bool:
    """For a fence, which must not let a payment run twice on the encoder's word."""
    kind = kind_of(name, arguments, spec, shared_encoder().encode, _MIGHT_WRITE)
    return kind.role == "write"


def _is_rehearsal(key: str, value: Any) -> bool:
    if key in _REHEARSAL_KEYS:
        return truth(value) is True
    return key in _COMMIT_KEYS and truth(value) is False
