"""What a tool's flags and codes say of its outcome. They outrank whatever the encoder reads.

Only the parts of a result that speak of the outcome are looked at, and the envelopes around them.
The rest is data, in which "error" is just a word.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Any, Literal

from supafone_sidecar.schema.tools import SuccessTest
from supafone_sidecar.text.tool_text import name_words, opened
from supafone_sidecar.text.words import stem

Flag = Literal["timeout", "failed", "cancelled", "queued", "succeeded"]
_GRAVEST_FIRST: tuple[Flag, ...] = ("timeout", "failed", "cancelled", "queued", "succeeded")
_DEPTH, _ITEMS, _KEYS = 6, 20, 60

_ROLES = {
    "success": "success successful succeeded exito exitoso succes erfolg erfolgreich sucesso",
    # True may mean only "heard you".
    "ok": "ok",
    "passed": """verified valid match matched matches authenticated authorized authorised passed
        eligible verificado valido""",
    "error": """error errors err errormessage errormsg errmsg errorcode errcode errno errortype
        errordescription errordetails errordetail exception fault failure failed declined rejected
        denied failurereason failurecode failuremessage declinecode declinereason rejectionreason
        traceback usererrors validationerrors erreur erreurs fehler erro erros errores""",
    "timeout": "timeout timedout",
    "queued": "queued async",
    "status": "status state outcome resultcode estado statut ergebnis resultado",
    "code": "code statuscode httpstatus httpcode httpstatuscode responsecode",
    "exit": "exitcode returncode rc",
    "count": "rowsaffected affectedrows rowcount matchedcount deletedcount updatedcount",
    "message": "message msg detail reason text mensaje motivo nachricht meldung mensagem",
    "envelope": """result results data response body output payload content structuredcontent value
        json meta responsemetadata""",
}
_ROLE = {key: role for role, keys in _ROLES.items() for key in keys.split()}
_STATUS_CODES: dict[str, Flag] = {
    **dict.fromkeys(["error", "failed", "failure"], "failed"),
    **dict.fromkeys(["declined", "rejected", "denied", "refused"], "failed"),
    **dict.fromkeys(["cancelled", "canceled"], "cancelled"),
    **dict.fromkeys(["success", "succeeded", "confirmed", "completed"], "succeeded"),
    **dict.fromkeys(["timeout", "timedout"], "timeout"),
    "queued": "queued",
}
_NOTHING = frozenset({"", "none", "null", "nil", "false", "no", "0", "n/a", "ok", "success"})
_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}


def flagged(result: Any, name: str, role: str) -> Flag | None:
    """`None` leaves it to the result's words. A read's bad news is data, and no failure."""
    found = set(_flags(result, set(map(stem, name_words(name).split())), role, 0))
    return next((flag for flag in _GRAVEST_FIRST if flag in found), None)


def answer(result: Any) -> bool | None:
    """A check's yes or no, where it is a flag. Of several, any no decides."""
    if (bare := truth(opened(result))) is not None:
        return bare
    said = {truth(value) for role, value in _fields(result, 0) if role == "passed"}
    return False if False in said else True if True in said else None


def passes(result: Any, test: SuccessTest) -> bool:
    value = opened(result)
    for step in filter(None, test.path.split(".")):
        if isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = opened(value[int(step)])
        elif isinstance(value, dict) and step in value:
            value = opened(value[step])
        else:
            return False
    if not test.equals:
        return bool(value) and truth(value) is not False
    is_flag = isinstance(value, bool)
    return any(value == each and is_flag == isinstance(each, bool) for each in test.equals)


def is_empty(result: Any) -> bool:
    """Nothing at all, or only envelopes with nothing in them."""
    result = opened(result)
    if isinstance(result, dict):
        return all(_role(key) == "envelope" and is_empty(item) for key, item in result.items())
    if isinstance(result, str):
        return len(result) < 20 and result.strip().lower() in ("", "none", "null", "undefined")
    return result is None or result == []


def explanation(result: Any) -> str:
    """The tool's own words for what went wrong, if it gave any."""
    result = opened(result)
    if isinstance(result, str):
        return result[:1000].strip()
    fields = [each for each in _fields(result, 0) if isinstance(each[1], str) and each[1].strip()]
    roles = ("error", "message", "status", "code", "envelope")
    remarks = [value[:1000] for wanted in roles for role, value in fields if role == wanted]
    return max(remarks, key=lambda remark: " " in remark, default="")


def truth(value: Any) -> bool | None:
    if isinstance(value, str):
        return _TRUTHS.get(value[:10].strip().lower())
    return bool(value) if value in (0, 1) else None


def _fields(value: Any, depth: int, within: str = "envelope") -> Iterator[tuple[str, Any]]:
    value = opened(value)
    if isinstance(value, list) and depth < _DEPTH:
        for item in value[:3]:
            yield from _fields(item, depth + 1, within)
    elif isinstance(value, dict) and depth < _DEPTH:
        for key, item in islice(value.items(), _KEYS):
            if role := _role(key):
                yield from _fields(item, depth + 1, role)
    elif depth:
        yield within, value


def _role(key: str) -> str | None:
    words = name_words(key[:60]).split()
    plain = "".join(words[1:] if words[:1] in (["is"], ["has"]) else words)
    last = _ROLE.get(words[-1]) if len(words) == 2 else None
    # `payment_success` and `dob_match` are verdicts, where `email_verified` is a detail on file.
    return _ROLE.get(plain) or (last if last == "success" or plain.endswith("match") else None)


def _first_stem(key: str) -> str:
    return stem(name_words(key[:40]).partition(" ")[0])


def _flags(value: Any, stems: set[str], role: str, depth: int) -> Iterator[Flag | None]:
    value, is_write = opened(value), role == "write"
    if isinstance(value, bool):
        yield "succeeded" if value else "failed" if is_write else None
    elif isinstance(value, str) and is_write and depth == 0:
        # A web page in place of an answer is mostly a proxy's or a login form's.
        yield (
            "queued"
            if value.lstrip()[:14].lower().startswith(("<!doctype html", "<html"))
            else None
        )
    elif isinstance(value, int) and is_write and depth == 0:
        yield _code(value) if value in (202, 400, 404, 409, 429, 500, 502, 503, 504) else None
    elif isinstance(value, list) and depth < _DEPTH:
        # A read's list is what it found, unless it is one wrapped answer.
        for item in value[:_ITEMS] if is_write or len(value) == 1 else ():
            yield from _flags(item, stems, role, depth + 1)
    elif isinstance(value, dict) and depth < _DEPTH:
        yield "failed" if _is_error_body(value) else None
        for key, item in islice(value.items(), _KEYS):
            of = _role(key)
            is_wrapper = is_write and len(value) == 1 and isinstance(item, dict)
            if of == "envelope" or key == "text" or (is_wrapper and not of):
                yield from _flags(item, stems, role, depth + 1)
            elif of and (is_write or of in ("success", "ok", "error", "code") or len(value) < 3):
                yield _field(of, key, item, stems, is_write, len(value))
            elif is_write and isinstance(item, bool) and _is_own_verdict(key, stems):
                yield "succeeded" if item else "failed"


def _is_own_verdict(key: str, stems: set[str]) -> bool:
    """`order_placed` is the verdict of `place_order`, where `order_shipped` is a detail."""
    *things, deed = name_words(key[:60]).removeprefix("is ").split() or [""]
    is_its_deed = stem(deed) in stems or bool(things and _STATUS_CODES.get(deed) == "succeeded")
    return deed.endswith("ed") and is_its_deed and all(stem(thing) in stems for thing in things)


def _field(
    role: str, key: str, value: Any, stems: set[str], is_write: bool, fields: int
) -> Flag | None:
    match role:
        case "success" | "ok" if truth(value) is False:
            return "failed"
        case "success" if truth(value):
            return "succeeded"
        # "Declined" is how `decline_invite` succeeds.
        case "error" if is_set(value) and _first_stem(key) not in stems:
            return "failed"
        case "timeout" | "queued" if value is True:
            return "timeout" if role == "timeout" else "queued"
        case "exit" if isinstance(value, int):
            return "failed" if value else "succeeded"
        case "count" if value == 0 and is_write:
            return "failed"
        # Beside the details of something made, a bare `code` is that thing's own.
        case "code" if key != "code" or isinstance(value, int) or fields == 1:
            return _code(value)
        case "status" if isinstance(value, str) and not value.isdecimal():
            status = name_words(value[:20]).replace(" ", "")
            if _first_stem(value) in stems and status.endswith("ed") and status != "failed":
                return "succeeded"
            return _STATUS_CODES.get(status) if is_write or status == "error" else None
        case "status":
            return _code(value)
    return None


def _code(value: Any) -> Flag | None:
    if isinstance(value, str) and len(value) == 3 and value.isdecimal():
        value = int(value)
    if type(value) is not int:
        return None
    if value in (408, 504):
        return "timeout"
    if 400 <= value < 600 or -32768 <= value <= -32000:
        return "failed"
    return "queued" if value == 202 else "succeeded" if value == 201 else None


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


def is_set(error: Any) -> bool:
    if isinstance(error, str):
        return error[:20].strip().lower() not in _NOTHING
    if isinstance(error, dict):
        return any(is_set(item) for item in error.values())
    return bool(error)
