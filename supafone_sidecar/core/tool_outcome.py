"""Whether a tool's result is a success. A tool that returned has not thereby succeeded.

Only the parts of a result that speak of the outcome are read: flags, errors, statuses, codes and
messages, and the envelopes around them. The rest is data, in which "error" is just a word.
"""

import ast
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import orjson

from supafone_sidecar.core.outcome_words import read_message
from supafone_sidecar.core.tool_kind import ToolKind
from supafone_sidecar.core.tool_words import verbs_of, words_of
from supafone_sidecar.schema.tools import SuccessTest, ToolSpec, ToolState

_DEPTH, _ITEMS, _KEYS, _PYTHON_CHARS = 6, 20, 60, 2000
# With this many fields a result is the thing itself, whose status is its own and not the call's.
_RECORD_FIELDS = 5

_ROLES = {
    "flag": """ok success successful succeeded done completed confirmed booked reserved scheduled
        created updated saved sent paid charged approved processed applied refunded
        transferred cancelled canceled deleted acknowledged exito exitoso succes erfolg erfolgreich
        sucesso confirmado""",
    "open": "accepted available valid found allowed eligible authorized",
    "error": """error errors err errormessage errormsg errmsg errorcode errcode errno errortype
        errordescription errordetails errordetail exception fault failure failures failed declined
        rejected denied timeout timedout failurereason failurecode failuremessage declinecode
        declinereason refusalreason rejectionreason problems violations
        traceback usererrors validationerrors erreur erreurs fehler erro erros
        errores""",
    "waiting": "pending queued processing inprogress async",
    "status": "status state outcome estado statut etat ergebnis resultado situacao",
    "code": "code statuscode httpstatus httpcode httpstatuscode responsecode",
    "exit": "exitcode returncode rc",
    "count": "rowsaffected affectedrows rowcount matchedcount deletedcount updatedcount",
    "message": """message msg detail reason text confirmation title type mensaje nachricht meldung
        mensagem""",
    "envelope": """result results data response body output payload content structuredcontent value
        json meta responsemetadata booking reservation appointment payment transaction refund
        transfer""",
}
_ROLE = {key: role for role, keys in _ROLES.items() for key in keys.split()}
_NOTHING = frozenset({"", "none", "null", "nil", "false", "no", "0", "n/a", "ok", "success"})
_NAMES_A_THING = ("id", "confirmation", "reference", "booking", "appointment", "reservation")
_GRAVITY: tuple[ToolState, ...] = ("failed", "cancelled", "unknown", "succeeded")
_ANY_WRITE, _ANY_READ = ToolKind(True), ToolKind(False)


def judge_result(
    result: Any, ok: bool | None, writes: bool, spec: ToolSpec | None, kind: ToolKind | None = None
) -> ToolState:
    """In order: `ok` false, the declared success test, `ok` true, then the result itself."""
    if ok is False:
        return "failed"
    kind = kind or (_ANY_WRITE if writes else _ANY_READ)
    if spec is not None and spec.success is not None:
        if _passes(result, spec.success):
            return "succeeded"
        return "failed" if _read(result, kind, 0) == "failed" else "unknown"
    if ok:
        return "succeeded"
    result = opened(result)
    verdict = _read(result, kind, 0)
    if not writes:
        return "failed" if verdict == "failed" else "succeeded"
    return verdict or ("unknown" if is_empty(result) else "succeeded")


def opened(value: Any) -> Any:
    """The JSON inside a string, or inside a Python dict that was passed through `str`."""
    if not isinstance(value, str) or (text := value.strip())[:1] not in ("{", "[", '"', "`"):
        return value
    try:
        return opened(orjson.loads(text.strip("`").removeprefix("json")))
    except orjson.JSONDecodeError:
        if not text.startswith(("{'", "[{'")) or len(text) > _PYTHON_CHARS:
            return value
    try:
        return orjson.loads(orjson.dumps(ast.literal_eval(text)))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return value


def is_empty(result: Any) -> bool:
    """Nothing at all, or only envelopes with nothing in them."""
    if isinstance(result, dict):
        return all(_role(key) == "envelope" and is_empty(item) for key, item in result.items())
    if isinstance(result, str):
        return len(result) < 20 and result.strip().lower() in ("", "none", "null", "undefined")
    return result is None or result == []


def explanation(result: Any) -> str:
    """The tool's own words for what went wrong, if it gave any."""
    return max(_remarks(result, 0), key=lambda remark: " " in remark, default="")


def _remarks(value: Any, depth: int) -> Iterator[str]:
    value = opened(value)
    if isinstance(value, str) and value.strip():
        yield value[:1000]
    elif isinstance(value, list) and depth < _DEPTH:
        for item in value[:3]:
            yield from _remarks(item, depth + 1)
    elif isinstance(value, dict) and depth < _DEPTH:
        for role in ("error", "message", "status", "code", "envelope"):
            for key, item in value.items():
                if _role(key) == role and key != "type":
                    yield from _remarks(item, depth + 1)


def _passes(result: Any, test: SuccessTest) -> bool:
    value = opened(result)
    for step in filter(None, test.path.split(".")):
        if isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = opened(value[int(step)])
        elif isinstance(value, dict) and step in value:
            value = opened(value[step])
        else:
            return False
    if not test.equals:
        return bool(value) and not (isinstance(value, str) and value.strip().lower() == "false")
    is_flag = isinstance(value, bool)
    return any(value == each and is_flag == isinstance(each, bool) for each in test.equals)


def _role(key: str) -> str | None:
    if role := _ROLE.get(key):
        return role
    plain = key.lower().replace("_", "").replace("-", "")
    if role := _ROLE.get(plain) or _ROLE.get(plain.removeprefix("is").removeprefix("has")):
        return role
    if plain.endswith(("status", "outcome", "result", "resultcode")):
        return "side_status"
    return "flag" if plain.endswith(("success", "successful")) else None


def _read(value: Any, kind: ToolKind, depth: int) -> ToolState | None:
    value = opened(value)
    if isinstance(value, str):
        return _read_text(value, kind)
    if isinstance(value, bool):
        return "succeeded" if value or not kind.writes else "failed"
    if depth >= _DEPTH:
        return None
    if isinstance(value, dict):
        return _read_fields(value, kind, depth)
    if isinstance(value, list):
        # A read's list is what it found, unless it is one wrapped answer.
        items = value[:_ITEMS] if kind.writes or len(value) == 1 else ()
        return _gravest({_read(item, kind, depth + 1) for item in items})
    is_http_code = kind.writes and depth == 0 and value in (202, 400, 404, 409, 429, 500, 502, 503)
    return _read_code(value) if is_http_code else None


def _read_text(text: str, kind: ToolKind) -> ToolState | None:
    if not kind.writes:
        # What a read returns may tell of failures: a declined card, a full diary, a policy.
        opening = words_of(text[:60])[:5]
        return (
            "failed" if not _BROKEN.isdisjoint(opening) and read_message(text) == "failed" else None
        )
    if text.lstrip()[:14].lower().startswith(("<!doctype html", "<html")):
        # A web page in place of an answer is mostly a proxy's or a login form's.
        return read_message(_TAGS.sub(" ", text[:4000])) or "unknown"
    verdict = read_message(_EMPTY_TAG.sub("", text[:1000]) if "/>" in text else text)
    if verdict == "failed" and _is_what_was_asked(text, kind):
        return "succeeded"
    if verdict == "cancelled" and (
        kind.action in ("cancel", "change", "refund") or not kind.action
    ):
        return "succeeded" if kind.action or "tool" not in text[:40].lower() else verdict
    return verdict


def _is_what_was_asked(text: str, kind: ToolKind) -> bool:
    """ "Declined" is how `decline_invite` succeeds, and "Card locked" how `freeze_card` does."""
    words = words_of(text[:60])
    if not 0 < len(words) <= 3 or not words[-1].endswith("ed") or "not" in words:
        return False
    if words[-1] in ("locked", "blocked", "restricted"):
        return kind.action in ("cancel", "record") and len(words) <= 2
    return words[-1] != "failed" and not kind.words.isdisjoint((words[-1][:-1], words[-1][:-2]))


_TAGS = re.compile(r"<[^<>]*>")
_EMPTY_TAG = re.compile(r"<[\w:]+ ?/>")
_BROKEN = frozenset(
    "error exception traceback timeout timed unauthorized forbidden erreur fehler erro".split()
)


def _read_fields(fields: dict[str, Any], kind: ToolKind, depth: int) -> ToolState | None:
    stated: set[ToolState | None] = set()
    hinted: set[ToolState | None] = set()
    is_record = len(fields) >= _RECORD_FIELDS
    # Beside the id of something made, a `reason` or a `code` is that thing's own.
    is_thing = is_record or any(
        key.lower().startswith(_NAMES_A_THING) for key in islice(fields, _KEYS)
    )
    for position, (key, value) in enumerate(fields.items()):
        if position == _KEYS:
            break
        role = _role(key)
        if role is None:
            if len(fields) == 1 and isinstance(value, dict) and kind.writes:
                hinted.add(_read(value, kind, depth + 1))
            elif value is False and not is_thing and _is_the_deed(key, kind):
                hinted.add("failed")
        elif role == "error":
            is_setting = key == "timeout" and not isinstance(value, bool)
            stated.add("failed" if _is_set(value) and not is_setting else None)
        elif role == "envelope":
            inner = _read(value, kind, depth + 1) if kind.writes or not is_record else None
            # Prose in an envelope is a message; fields in one speak for themselves.
            (hinted if isinstance(opened(value), str) and is_record else stated).add(inner)
        elif role == "code":
            stated.add(_read_code(value) if not is_thing or key != "code" else None)
            hinted.add(
                _read_text(value, kind)
                if isinstance(value, str) and not value.isdecimal()
                else None
            )
        elif role == "message":
            is_data = is_thing and key.lower() not in ("message", "msg", "confirmation")
            if not is_data and (key not in ("title", "type") or value == "error"):
                hinted.add(_read(value, kind, depth + 1) if isinstance(value, str) else None)
        elif role == "side_status":
            hinted.add(_read_status(value, kind, is_record, depth) if kind.writes else None)
        elif role == "status":
            state = _read_status(value, kind, is_record, depth)
            is_new = state == "unknown" and _is_newly_made(value, fields, kind)
            stated.add("succeeded" if is_new else state)
        elif role == "flag" and kind.writes and len(fields) == 1 and value in (False, 0):
            # With nothing else in the result, the flag is no detail of some other deed.
            stated.add(_read_flag(role, key, value, kind) or "failed")
        elif kind.writes or key in ("ok", "success"):
            (hinted if role == "open" else stated).add(_read_flag(role, key, value, kind))
    verdict, hint = _gravest(stated), _gravest(hinted)
    if verdict == "succeeded" and hint in ("failed", "unknown") and _only_transport(fields):
        return hint
    return verdict or hint or ("failed" if kind.writes and _is_error_body(fields) else None)


def _is_the_deed(key: str, kind: ToolKind) -> bool:
    """`paused` is the verdict of `pause_membership`, and `delivered` that of anything sent."""
    word = key.lower().removeprefix("is_")
    is_own_verb = not kind.words.isdisjoint(verbs_of(word))
    return kind.writes and (is_own_verb or (word == "delivered" and kind.action == "send"))


def _is_error_body(fields: dict[str, Any]) -> bool:
    """The shapes in which gRPC, FHIR and FastAPI refuse, whatever words they use."""
    if "message" in fields and fields.keys() <= {"code", "message", "details"}:
        code = fields.get("code")
        # 1 is also many an API's code for success.
        return type(code) is int and 2 <= code <= 16
    if fields.get("resourceType") == "OperationOutcome" and isinstance(fields.get("issue"), list):
        issues = (each for each in fields["issue"][:_ITEMS] if isinstance(each, dict))
        return any(each.get("severity") in ("error", "fatal") for each in issues)
    detail = fields.get("detail")
    first = detail[0] if isinstance(detail, list) and detail else None
    return isinstance(first, dict) and "loc" in first


def _only_transport(fields: dict[str, Any]) -> bool:
    """Whether all that speaks for success is "200" or "ok", which may mean only "heard you"."""
    return all(
        key == "ok" or str(value).lower() in ("ok", "200")
        for key, value in fields.items()
        if _role(key) in ("flag", "status", "code") and not isinstance(value, dict | list)
    )


def _read_status(value: Any, kind: ToolKind, is_record: bool, depth: int) -> ToolState | None:
    if not isinstance(value, str):
        is_number = isinstance(value, int) and not isinstance(value, bool)
        return _read_code(value) if is_number else _read(value, kind, depth + 1)
    if not kind.writes:
        return "failed" if value.lower() == "error" and not is_record else _read_code(value)
    verdict = _read_code(value) or _read(value, kind, depth + 1)
    if verdict == "unknown":
        # An order that is "pending" stays so when its address changes, and a return that is
        # "return requested" is all that was asked for.
        is_its_own = is_record or "pending" in kind.words
        is_own_state = is_its_own and kind.action == "change" and "pending" in value.lower()
        words = words_of(value[:60])
        asked = bool(words) and (words[0] in kind.words or words[0][:-2] in kind.words)
        filed = bool(words) and _is_filed(words[-1], kind)
        if is_own_state or filed or (asked and words[-1].endswith("ed") and "queued" not in words):
            return "succeeded"
    return verdict


def _is_newly_made(status: Any, fields: dict[str, Any], kind: ToolKind) -> bool:
    """A case that has its number is filed though "under review", and a new order is "pending"."""
    words = words_of(status[:60]) if isinstance(status, str) else []
    keys = (words_of(key[:60]) for key in islice(fields, _KEYS) if fields[key])
    numbered = {key[0] for key in keys if len(key) == 2 and key[1] in ("id", "number")}
    if words == ["accepted"] and kind.action in ("book", "change"):
        # Calendars call a confirmed booking accepted. A queue gives a job's id, and no more.
        return bool(numbered & _BOOKINGS) or (len(fields) > 2 and _has_own_id(fields))
    if words in (["waiting"], ["waitlisted"]):
        return "waitlist" in kind.words or {"waiting", "list"} <= kind.words
    if not numbered.isdisjoint(_CASES) and kind.action in ("record", "book"):
        return "review" in words or words == ["pending"]
    return "order" in numbered and kind.action == "book" and words == ["pending"]


def _has_own_id(fields: dict[str, Any]) -> bool:
    keys = {word for key in islice(fields, _KEYS) for word in words_of(key[:60])}
    return bool(fields.get("id") or fields.get("uid")) and keys.isdisjoint(_QUEUED)


_BOOKINGS = frozenset("booking reservation appointment confirmation".split())
_QUEUED = frozenset("job task queue queued operation poll retry message".split())
_CASES = frozenset("case claim dispute complaint report incident application".split())


def _is_filed(word: str, kind: ToolKind) -> bool:
    """Being taken in is all that a report or a request asks for, unlike a booking or a payment."""
    if word == "accepted" and not kind.words.isdisjoint(("approve", "accept")):
        return True
    if "request" in kind.words and kind.action != "pay" and word == "submitted":
        return True
    return kind.action == "record" and word in ("submitted", "received", "accepted")


def _read_flag(role: str, key: str, value: Any, kind: ToolKind) -> ToolState | None:
    if isinstance(value, str):
        value = {"true": True, "yes": True, "false": False, "no": False}.get(value.lower())
    if not isinstance(value, int):
        return None
    if role == "exit":
        return "failed" if value else "succeeded"
    if role == "waiting":
        return "unknown" if value else None
    if role == "open":
        if value:
            return "unknown" if key == "accepted" and not _is_filed(key, kind) else None
        return None if kind.action == "cancel" else "failed"
    deed = key.lower().replace("_", "").removeprefix("is")
    if deed in _FLAG_OF and kind.action not in _FLAG_OF[deed]:
        return None
    if deed in ("done", "completed", "confirmed") and not value:
        return "failed" if deed == "confirmed" else "unknown"
    return "succeeded" if value else "failed"


# `"paid": false` is the verdict on a payment, but only a detail of a booking.
_FLAG_OF = {
    **dict.fromkeys(["cancelled", "canceled", "deleted"], ("cancel",)),
    **dict.fromkeys(["paid", "charged"], ("pay", "")),
    **dict.fromkeys(
        ["booked", "reserved", "scheduled", "confirmed"], ("book", "change", "pay", "")
    ),
    "refunded": ("refund",),
    "sent": ("send", "pay", ""),
    "created": ("book", "record", ""),
    "updated": ("change", ""),
    "completed": ("book", "change", "cancel", "pay", "refund", "send", "handoff", ""),
}


def _read_code(value: Any) -> ToolState | None:
    if isinstance(value, str) and len(value) == 3 and value.isdecimal():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, int):
        return None
    if 400 <= value < 600 or -32768 <= value <= -32000:
        return "failed"
    return "unknown" if value == 202 else "succeeded" if 200 <= value < 300 else None


def _is_set(error: Any) -> bool:
    if isinstance(error, str):
        return error.strip().lower() not in _NOTHING
    if isinstance(error, dict):
        return any(_is_set(item) for item in error.values())
    return bool(error)


def _gravest(verdicts: set[ToolState | None]) -> ToolState | None:
    return next((state for state in _GRAVITY if state in verdicts), None)
