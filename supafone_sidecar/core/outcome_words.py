"""What a tool's message or status word says of how it went, in five languages."""

import re

from supafone_sidecar.core.tool_words import words_of
from supafone_sidecar.schema.tools import ToolState

# A verdict comes early in a message; what follows is detail.
_CHARS = 400

_FAILED = frozenset(
    """error errors errored err fail failed failure fails failing fault exception traceback fatal
    unsuccessful unable cannot cant couldnt didnt wasnt denied declined rejected refused invalid
    unavailable unauthorized unauthorised unauthenticated forbidden timeout timedout expired
    insufficient conflict conflicts conflicting exceeded exceeds unreachable impossible ineligible
    incorrect malformed unsupported unprocessable overbooked soldout notfound nok ko aborted crashed
    exhausted
    bounced undelivered undeliverable throttled unfortunately sorry oops econnrefused econnreset
    etimedout enotfound fallo fallido fallida rechazado rechazada denegado denegada invalido
    invalida agotado agotada imposible insuficiente insuficientes erreur echec echoue echouee refuse
    refusee rejete rejetee indisponible invalide insuffisant fehler fehlgeschlagen abgelehnt
    ungultig ungultige ausgebucht gescheitert leider erro falha falhou recusado recusada negado
    negada indisponivel esgotado esgotada impossivel""".split()
)
# A failure when it is all that a status says, but nothing much inside a sentence.
_FAILED_STATUS = frozenset(
    "false no full busy taken missing offline down none nope occupied ocupado complet".split()
)
_FAILED_PHRASE = re.compile(
    r"""\b(?:timed\ out|went\ wrong|sold\ out|fully\ booked|out\ of\ (?:stock|range|service)
    |rate\ limit(?:ed)?|too\ (?:many|late|soon|large|small|big)|bad\ (?:request|gateway)
    |try\ (?:again|another|a\ different|later)
    |no\ longer\ (?:available|valid|exists|offered|supported|possible|eligible|accepted)
    |already\ (?:been\ )?(?:booked|taken|reserved|exists|in\ use|full|occupied)
    |(?:slot|time|seat)\ (?:is\ |was\ )?(?:taken|full)|(?:is|are)\ (?:down|offline|full|missing)
    |^missing|connection\ (?:reset|closed|lost)|^(?:you\ )?must|^please\ (?:provide|specify)
    |^\w+(?:\ \w+)?\ (?:is\ |are\ )?required|(?:http|status|code)\ (?:1\ 1\ )?[45]\d\d
    |^[45]\d\d(?:$|\ (?:internal|service|gateway|server|payment|gone|locked))
    |no\ (?:\w+\ ){0,2}(?:available|availability|found|left|match|matches|slots|seats|rooms|tables)
    |no\ (?:such|answer|response|hay|se\ (?:pudo|puede|ha\ podido|encontro))|^nothing\ was
    |rolled\ back|(?:limit|quota|maximum|capacity)\ (?:\w+\ ){0,2}reached|in\ the\ past
    |outside\ (?:of\ )?(?:\w+\ ){0,2}(?:hours|window|area|period)|^(?:wrong|bad|duplicate)
    |^(?:\w+\ ){1,4}(?:must|should)\ (?:be|have|match)|can\ only\ be|^only\ (?:\w+\ ){1,4}can
    |^(?:\w+\ )?(?:is\ )?(?:locked|blocked|restricted)$|no\ (?:capacity|permission|funds|stock)
    |^we\ (?:dont|do\ not)|can\ no\ longer\ be\ (?:changed|edited|modified|amended|cancell?ed)
    |(?:could|can|did|does)\ not|nao\ (?:foi|ha|pode)|aucune?\ \w+\ disponible|konnte\ nicht
    |keine?\ (?:\w+\ ){1,2}(?:verfugbar|frei|gefunden)|bereits\ (?:vergeben|belegt))\b""",
    re.VERBOSE,
)
_WAITING = frozenset(
    """queued enqueued pending processing waiting awaiting unconfirmed tentative provisional
    waitlisted waitlist deferred retrying unknown partial partially pendiente procesando attente
    ausstehend warteschlange pendente processando aguardando""".split()
)
_WAITING_STATUS = frozenset(
    """accepted running started starting initiated received submitted requested sending draft
    incomplete available disponible verfugbar disponivel 202""".split()
)
_WAITING_PHRASE = re.compile(
    r"""\b(?:in\ (?:progress|review|bearbeitung|(?:the\ )?queue)|under\ review|on\ hold|not\ yet
    |being\ (?:processed|reviewed)|will\ be\ (?:processed|reviewed|confirmed)|for\ processing
    |(?:requires?|needs?)\ (?:\w+\ )?(?:action|approval|confirmation|payment|review|capture)
    |202\ accepted|for\ (?:review|approval)
    |(?:approval|confirmation|action)\ required|working\ on|in\ the\ background|is\ available
    |en\ (?:cola|proceso|curso|cours)|em\ (?:andamento|processamento|analise)|na\ fila)\b""",
    re.VERBOSE,
)
_SUCCEEDED = frozenset(
    """ok okay success successful successfully succeeded done complete completed confirmed booked
    reserved scheduled rescheduled created updated changed saved sent delivered paid refunded
    approved processed placed added charged transferred issued true exito exitoso exitosa confirmado
    confirmada reservado reservada succes reussi reussie confirme confirmee erfolgreich bestatigt
    opened filed gebucht sucesso concluido agendado agendada""".split()
)
_CANCELLED = frozenset(
    """cancelled canceled voided cancelado cancelada annule annulee storniert abgebrochen""".split()
)
_NEGATIONS = frozenset("not no never isnt hasnt doesnt nicht kein keine pas non nao".split())
_WITHOUT = frozenset("no without zero 0 sin sans ohne sem kein keine aucune".split())
_FAULTS = frozenset(
    "error errors failure failures failed conflict conflicts erreur fehler erro".split()
)
_NEEDED = _SUCCEEDED | set(
    """found available allowed permitted possible enough valid authorized eligible supported exist
    able accepted authenticated recognized recognised open disponible verfugbar moglich gefunden
    trouve encontrado encontrada possivel disponivel posible""".split()
)
_CLAUSE_END = re.compile(r"[.!;\n](?:\s|$)")
# "The room is booked. Try another time." is a refusal, whatever its first sentence seems to say.
_TRY_ANOTHER = re.compile(r"\. (?:Please [tc]|[TC])(?:ry|hoose) (?:another|a different)\b")
_BUT = re.compile(r"\b(?:but|however|pero|mais|aber|mas)\b")


def read_message(text: str) -> ToolState | None:
    """The verdict of the first sentence that has one. `None`: the words do not say."""
    if _TRY_ANOTHER.search(text, 0, _CHARS):
        return "failed"
    for sentence in _CLAUSE_END.split(text[:_CHARS]):
        if verdict := _read_sentence(words_of(sentence)):
            return verdict
    return None


def _read_sentence(words: list[str]) -> ToolState | None:
    if not words:
        return None
    if len(words) == 1 and words[0] in _FAILED_STATUS:
        return "failed"
    line = " ".join(words)
    if len(words) <= 2 and words[-1] in _WAITING_STATUS and words[0] not in _NEGATIONS:
        return "succeeded" if words[0] in _SUCCEEDED else "unknown"
    first_success = next((n for n, word in enumerate(words) if word in _SUCCEEDED), None)
    failure = _failure_at(words, line)
    # "Report of a failed delivery saved successfully" and "Booked: Failed Love, row 4" succeeded.
    if failure is not None:
        is_outranked = first_success is not None and (
            (first_success < failure and not _BUT.search(line) and words[-1] not in _FAILED)
            or (words[-1] == "successfully" and _is_affirmed(words, failure))
        )
        if not is_outranked or words[failure] in ("false", "0"):
            return "unknown" if "not yet" in line else "failed"
    if not _WAITING.isdisjoint(words) or _WAITING_PHRASE.search(line):
        settled = first_success is not None and words[first_success] not in _RECEIPTS
        if not settled or _BUT.search(line) or {"be", "being"} & set(words[:first_success]):
            return "unknown"
    if first_success is not None:
        return "succeeded"
    return None if _CANCELLED.isdisjoint(words) else "cancelled"


# These may say only that the request was taken: "Successfully queued", "OK, processing".
_RECEIPTS = frozenset("ok okay success successfully true added created placed sent saved".split())


def _is_affirmed(words: list[str], failure: int) -> bool:
    return failure > 0 and _NEGATIONS.isdisjoint(words) and "to" not in words


def _failure_at(words: list[str], line: str) -> int | None:
    """The position of the first word that tells of a failure."""
    phrase = _FAILED_PHRASE.search(line)
    end = line.count(" ", 0, phrase.start()) if phrase else len(words)
    for position, word in enumerate(words[:end]):
        following = words[position + 1 : position + 4]
        if word in _FAILED:
            is_absent = word in _FAULTS and (
                (position > 0 and words[position - 1] in _WITHOUT)
                or following[:1] in (["none"], ["null"], ["false"], ["0"])
            )
            if not is_absent:
                return position
        elif word in _NEGATIONS and not _NEEDED.isdisjoint(following):
            if _FAULTS.isdisjoint(following[:1]):
                return position
        elif word in _SUCCEEDED and following[:1] == ["false"]:
            return position + 1
    return end if phrase else None
