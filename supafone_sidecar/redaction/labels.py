"""What the words near a number say that it is, in English, Spanish, French, German and Portuguese.

The patterns are written for folded text: lower case, with no accents.
"""

import re
import unicodedata
from functools import cache
from typing import Literal, cast

from supafone_sidecar.redaction.marks import without_marks

Label = Literal[
    "card", "id", "secret", "password", "account", "birth",
    "payment", "bank", "code", "digits", "reference", "other", "aside",
]  # fmt: skip
"""The first six name what is masked. `payment`, `bank` and `code` are a card, an account and a code
that were only mentioned, and `digits` is a number being dictated that nobody has named. `reference`
(an order number) and `other` (a price) are safe to keep. `aside` is such a word where it names no
number: "the card *for the order*", or a question about something else."""
SENSITIVE = ("card", "id", "secret", "password", "account", "birth")
_NEAR = 40

_CARD = r"(?:card|tarjeta|carte|cartao|\w*karte)"
_OF_THE_CARD = rf"""(?:\ (?:of|on|for|from|across|de|do|du|da|sur|auf|en|no|der|ihrer|meiner)
    \ (?:(?!insurance|member|gift|loyalty)\w+\ ){{0,3}}{_CARD})"""
_CODE = r"(?:code|codigo|clave)"
# "The code", and not "the CPT code".
_AFTER_AN_ARTICLE = "|".join(
    rf"(?<=\b{word}\ )"
    for word in "the my your that and el la mi su le mon votre der den mein ihren o meu seu".split()
)
_DIGITS = r"(?:digits?|numbers?|digitos|numeros?|cifras|chiffres|ziffern|zahlen|zahl|nummer)"
_FEW = r"(?:[3-8]|three|four|five|six|eight|tres|cuatro|seis|trois|quatre|drei|vier|sechs|quatro)"
_BY_MESSAGE = r"""(?:text(?:ed|\ message)?|sms|authenticat\w+|app|whatsapp|mensaje|mensagem|texto
    |(?:just|we|i|we've|i've|was|been|you)\ (?:sent|received|got)|envi\w+|mand[aeo]\w*|recib\w+
    |receb\w+|lleg\w+|chegou|envoy\w+|recu|recevoir|geschickt|gesendet|erhalten|bekommen)"""
_THINGS = r"""(?:order|tracking|confirmation|reference|invoice|ticket|booking|reservation|claim
    |policy|serial|imei|pedido|reserva|factura|fatura|commande|facture|bestellung|buchung
    |reservierung|rechnung|confirmacion|confirmacao|seguimiento|suivi|rastreio|referencia)"""
_FIGURES = r"""(?:phone|telephone|mobile|cell|fax|amount|total|price|balance|address|date|telefono
    |telefone|telefon|celular|movil|portable|handy|importe|monto|saldo|montant|solde|betrag|valor)"""
_LABELS = {
    "aside": rf"""(?:for|on|with|to|towards?|of|para|por|pour|sur|fur|an|auf|a|al|ao)
        \ (?:the|my|your|this|that|el|la|mi|su|este|esta|le|ma|mon|votre|cette|die|den|das|meine?
        |ihre?|diese|o|a|meu|minha|seu|sua)\ (?:\w+\ )?(?:{_THINGS}|{_FIGURES})
        (?!\ (?:number|no|id|code|{_THINGS}))""",
    "birth": r"""date\ of\ birth|dates\ of\ birth|birth\ ?(?:dates?|day)|d\.?\ ?o\.?\ ?b|born
        |year\ of\ birth|nacimiento|naci(?:o|d[oa])?|cumpleanos|naissance|nee?\ (?:le|en)
        |(?:etes.vous|suis)\ nee?|geburts(?:datum|tag|jahr)|geboren
        |nascimento|nasc(?:i|eu|id[oa])""",
    "password": r"""pass\ ?(?:word|phrase)|contrasena|mot\ de\ passe|passwort|kennwort|senha
        |palavra.passe|maiden\ name|(?:security|secret|memorable)\ (?:word|answer)""",
    "secret": rf"""(?:c\ ?v\ ?[vcn]2?|csc|cid|pin|nip|m?tan(?=\W*$|\ (?:ist|lautet))|passcode|otp
        |2fa|mfa|two.factor|authenticator|security(?=\W*$)|cryptogramme|token
        |(?:security|verification|validation|one.time|single.use|access|authentication|log.?in|sign.?in|sms
          |text|reset|recovery|backup|secret|card|card\ verification|temporary)
          \ (?:code|value|number(?<!card\ number))
        |{_FEW}.digit\ code|{_FEW}stellige\w*\ (?:code|zahl|nummer)|[3t](?:hree)?.digit\ number
        |{_CODE}\ (?:de|a)\ {_FEW}\ {_DIGITS}|(?:three|3|tres|trois|drei)\ (?:\w+\ )?{_DIGITS}
        |(?:{_CODE}|{_DIGITS})(?:\ [\w']+){{0,4}}?\ (?:back(?<=the\ back)|signature|reverso|dorso
          |atras|detras|verso|(?<=au\ )dos|ruckseite|hinten)
        |(?:four|4)\ {_DIGITS}\ (?:on\ the\ front|above)
        |(?:confirmation\ (?=code(?:\ [\w']+){{1,3}}\ (?:text|sms|to\ your\ phone)))?
          (?:{_CODE}|{_FEW}.digit\ number|{_FEW}\ {_DIGITS}),?(?:\ [\w']+,?){{0,5}}?\ {_BY_MESSAGE}
        |number\ (?:\w+\ ){{1,3}}(?:texted|text\ message|sms|the\ text)
        |(?:texted|sent)\ (?:\w+\ ){{1,3}}code
        |{_CODE}\ (?:de\ |d')?(?:segur\w+|verific\w+|securite|acces+o?|un\ solo\ uso|uso\ unico
          |a\ usage\ unique|secret[oa]?|confidentiel|valida\w+|aut\w?enti\w+|sms|dinamica)
        |pruf(?:nummer|ziffern?|code)|\w*kartenpruf\w+|geheim(?:zahl|nummer)|einmal\w+
        |(?:sicherheits|bestatigungs|verifizierungs|zugangs|sms.)(?:code|nummer)){_OF_THE_CARD}?""",
    "reference": rf"""(?:gift|loyalty|membership|library|rewards?|sim|member|insurance)
        \ card(?:\ number)?|tracking|imei|(?:{_THINGS}|case|member|customer|flight|user|transaction
        |account(?=\ id))\ (?:number|no|id|code)|(?:numero|{_CODE})\ d[eou]l?\ (?:\w+\ )?{_THINGS}
        |(?:bestell|buchungs|rechnungs|sendungs|kunden|auftrags|reservierungs)(?:nummer|code)""",
    "other": rf"""last\ (?:four|4)(?:\ digits)?(?:{_OF_THE_CARD}|\ of\ \w+\ account)(?:\ number)?
        |{_FIGURES}|call\ (?:me|you|us|back)|callback|reach|post\ ?code
        |(?:telefon|handy)\w+
        |(?:zip|postal|area|country|promo\w*|discount|coupon|voucher|error|status|sort|product|item
          |branch|bank|swift|billing|diagnosis|response|exit|http)\ code|zip|postal|routing|transit
        |{_CODE}\ (?:postal|promo\w*|d'erreur|de\ (?:erro|error|descuento|desconto|area))
        |postleitzahl|plz|cep|bankleitzahl|agencia|expir\w+|exp|vencimiento|caducidad|validade
        |gultig\w*|ablauf\w*|timestamp|extension|how\ (?:much|many)|wh(?:at|ich)\ (?:year|time)
        |cuant[oa]s?|combien|wie\ ?viele?|quant[oa]s?|budget|mileage|income|salary|rent
        |room|flight|apartment|unit|suite|seat|street|habitacion|vuelo|chambre|zimmer\w*|voo""",
    "id": r"""ssn|s\ s\ n|social\ (?:security|insurance)|itin
        |(?:your|my)\ social(?!\ (?:media|security|insurance))
        |national\ (?:id\w*|insurance)|ni\ number|nino(?=\W*(?:is|\d|$))|nhs\ number|sin\ number
        |aadhaa?r|tax\ (?:id\w*|file)|taxpayer|passport|driv(?:er'?s?|ing)\ licen[cs]e|dni|cpf|curp
        |bsn|nif|segur(?:o|idad)\ social|securite\ sociale|steuer-?(?:id|nummer)\w*|codice\ fiscale
        |sozialversicherungs\w+|pasaporte|passeport|passaporte|reisepass\w*|\w*ausweisnummer""",
    "account": r"""(?:account|acct)\ (?:number|no|num)s?|i\ ?ban|bank\ (?:account\ )?details|clabe
        |rib|numero\ d[aeo]\ (?:\w+\ )?(?:cuenta|compte|conta)|kontonummer|bankverbindung""",
    "card": rf"""(?:card|visa|mastercard|amex|cc)\ (?:number|no|num|details|information|info)
        |(?:my|the)\ (?:credit\ |debit\ )?card\ is|long\ (?:card\ )?number|(?:16|sixteen).digits?
        |{_DIGITS}(?:\ \w+|\ on\ the\ front)?{_OF_THE_CARD}|datos\ de\ \w+\ tarjeta
        |dados\ do\ cartao
        |(?:read|give|tell|have|take|enter)\ (?:\w+\ )?(?:your|the)\ (?:credit\ |debit\ )?card
        |(?:(?:read|give)\ you|here'?s|here\ is)\ my
        \ (?:credit\ |debit\ )?(?:card|visa|amex|mastercard)|\w*karten(?:nummer|daten)""",
    "topic": _THINGS,
    "payment": rf"{_CARD}|visa|mastercard|amex|american\ express|cc",
    "bank": r"account|acct|checking|savings|cuenta|compte|conta|\w*konto",
    "code": rf"(?:^|{_AFTER_AN_ARTICLE}){_CODE}",
}
# What may stand between a label and the number that it names outright.
_LINK = re.compile(
    r"(?:\W|(?:number|no|id|code|is|was|it's|s|as|of|on|the|es|el|est|le|ist|der|am|lautet|e|o|em|en"
    r"|bancaria|bancaire|corriente|corrente|courant|de ahorros)\b){0,14}"
)
_CLAUSE_END = re.compile(r"[.!?,]\s|\n")
_FOLDED = {
    code: unicodedata.normalize("NFKD", chr(code).lower())[0] for code in range(0x41, 0x180)
} | {ord("’"): "'", ord("_"): " "}


def fold(text: str) -> str:
    """Lower case with no accents, and of the same length."""
    return text.lower().replace("_", " ") if text.isascii() else text.translate(_FOLDED)


@cache
def _pattern() -> re.Pattern[str]:
    groups = "|".join(f"(?P<{label}>{words})" for label, words in _LABELS.items())
    return re.compile(rf"(?<![^\W\d])(?=\w)(?:{groups})(?![^\W\d])", re.X)


def labels_in(text: str) -> list[tuple[Label, int]]:
    """Each label with the place where it ends."""
    found = _pattern().finditer(fold(without_marks(text)))
    names = {"topic": "aside"}
    return [(cast(Label, names.get(it.lastgroup or "", it.lastgroup)), it.end()) for it in found]


def label_before(lead: str) -> tuple[Label | None, bool]:
    """What the words before a number call it, and whether they stand right against it.

    A label before an earlier mark has been used up.
    """
    lead = without_marks(lead).rpartition("|||")[2]
    labels = labels_in(lead)
    if not labels or len(lead) - labels[-1][1] > _NEAR:
        return None, False
    label, end = labels[-1]
    is_direct = _LINK.fullmatch(fold(lead[end:])) is not None
    # In "the security code on my card" and "the card for the order", the first names the number.
    for before, before_end in reversed(labels[:-1]):
        if label not in ("aside", "payment", "bank") or _CLAUSE_END.search(lead, before_end, end):
            break
        if before in SENSITIVE or (label == "aside" and before != "other") or before == "code":
            label = before
    return "other" if label == "aside" else label, is_direct
