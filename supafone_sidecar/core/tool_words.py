"""What the words in a tool's name, description or arguments say that it does."""

import re
import unicodedata
from typing import Literal

Action = Literal["book", "change", "cancel", "pay", "refund", "send", "handoff", "record", ""]
"""The kind of thing that a write does. Empty when its words do not say."""

_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_WORD = re.compile(r"[^\W_]+")


def words_of(text: str) -> list[str]:
    """The words of a name or a message, in lower case and without accents or apostrophes."""
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text.replace("’", ""))
        text = "".join(letter for letter in letters if not unicodedata.combining(letter))
    if not text.islower():
        text = _HUMP.sub(" ", text).lower()
    return _WORD.findall(text.replace("'", ""))


def verbs_of(participle: str) -> set[str]:
    """Each spelling that the verb of "paused", "added" or "stopped" could have."""
    return {participle[:-cut] for cut in (1, 2, 3)} if participle.endswith("ed") else set()


_VERBS: dict[Action, str] = {
    "book": """book reserve schedule create make buy purchase order place rent hire enroll enrol
        register signup subscribe rsvp hold dispatch arrange plan confirm hail summon add new insert
        renew refill checkout reservar agendar crear comprar programar confirmar pedir anadir
        agregar reserver creer acheter planifier confirmer commander ajouter buchen buche
        reservieren erstellen anlegen bestellen kaufen vereinbaren marcar criar adicionar""",
    "change": """update modify change edit reschedule rebook move amend upgrade downgrade switch
        swap exchange replace set reset adjust extend rename patch put assign apply enable activate
        resume reinstate unsuspend reopen
        reactivate unlock unblock unfreeze restore turn toggle checkin correct upsert actualizar
        modificar cambiar reprogramar modifier changer deplacer andern aendern umbuchen verschieben
        aktualisieren alterar atualizar remarcar reagendar mudar trocar""",
    "cancel": """cancel delete remove void unsubscribe terminate close revoke deactivate disable
        suspend freeze block lock stop pause drop release optout cancelar anular eliminar borrar
        bloquear annuler supprimer resilier stornieren storniere loschen absagen kundigen sperren
        excluir remover desmarcar""",
    "pay": """pay charge transfer wire deposit withdraw capture bill collect topup donate settle
        pagar cobrar transferir payer virer bezahlen zahlen uberweisen ueberweisen""",
    "refund": """refund reimburse return waive compensate reembolsar devolver rembourser erstatten
        estornar""",
    "send": """send resend email text sms notify mail share invite fax ship publish enviar
        envoyer senden sende schicken""",
    "handoff": "escalate handoff handover forward connect route escalar weiterleiten verbinden",
    "record": """submit file log save record store write report request open raise leave upload flag
        mark note dispute registrar guardar enregistrer speichern melden salvar""",
    "": """process execute perform run do post issue start initiate complete finalize commit
        trigger take play generate approve accept decline reject redeem grant provision restart
        reboot""",
}
WRITE_VERBS: dict[str, Action] = {
    verb: action for action, verbs in _VERBS.items() for verb in verbs.split()
}

_NOUNS: dict[Action, str] = {
    "book": "booking reservation appointment ticket tickets ride reserva cita buchung termin",
    "change": "modification",
    "cancel": "cancellation cancelation cancelacion annulation stornierung cancelamento",
    "pay": "payment money funds pago paiement virement zahlung pagamento",
    "refund": "reembolso remboursement erstattung voucher certificate coupon compensation",
    "send": "message notification reminder link",
    "record": "complaint case lead feedback claim callback note comment contact customer profile",
}
WRITE_NOUNS: dict[str, Action] = {
    noun: action for action, nouns in _NOUNS.items() for noun in nouns.split()
}

# Verbs that say little until their object does: `make_payment`, `send_money`, `create_refund`.
LIGHT_VERBS = frozenset("make create add new place send submit request apply collect".split())

# Words that are as often a thing as a deed: `order_status`, `email_lookup`, `plan_details`.
ALSO_NOUNS = frozenset(
    """book order purchase schedule plan place hold transfer charge bill deposit refund return
    exchange email text sms mail fax ship route file log record store report request note flag new
    open issue process post play change update upgrade rent dispute drop stop block close release
    checkout checkin run start share leave switch refill dispatch set wire""".split()
)

# These look for what could be had, as opposed to a record of what has been done.
SEARCH_WORDS = frozenset(
    """search availability available slots openings options quote estimate browse suggest recommend
    compare offers preview simulate dryrun calculate compute think reason buscar rechercher
    chercher suchen suche pesquisar disponibilidad disponibilite disponibilites disponibilidade
    verfugbarkeit verfuegbarkeit""".split()
)
READ_VERBS = (SEARCH_WORDS - {"availability", "available", "slots", "options", "offers"}) | set(
    """get find list check look lookup fetch retrieve read query show view describe verify validate
    authenticate identify count track inspect scan select load peek test is has can does what when
    where which who how ask answer explain summarize translate convert classify detect evaluate
    determine locate pull see review inquire enquire wait obtener consultar listar verificar
    comprobar ver obtenir consulter lister verifier trouver lire prufen pruefen prufe finden finde
    abrufen abfragen holen hole anzeigen obter procurar checar""".split()
)
READ_NOUNS = SEARCH_WORDS | set(
    """status details detail info information balance history weather forecast price prices pricing
    rate rates cost hours faq faqs policy policies eligibility directions summary menu catalog
    inventory knowledge kb docs inquiry enquiry tracking eta calculator instructions breakdown
    overview usage results feed activity estado saldo solde statut kontostand""".split()
)

PEOPLE = frozenset(
    """human humans agent agents operator representative rep supervisor manager staff call caller
    department team specialist person live desk warm cold sales support nurse extension humano
    agente llamada conseiller appel mitarbeiter atendente""".split()
)
