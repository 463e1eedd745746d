"""The words around a figure that say what it is. English is the fullest of five languages."""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _numbered(groups: str, first: int) -> dict[str, int]:
    return {
        name: number
        for number, group in enumerate(groups.split(","), first)
        for name in group.split()
    }


MONTHS = _numbered(
    """january jan enero janvier januar janeiro, february feb febrero février fevrier februar
    fevereiro, march mar marzo mars märz marz março, april apr abril avril, may mayo mai maio, june
    jun junio juin juni junho, july jul julio juillet juli julho, august aug agosto août aout,
    september sep sept septiembre septembre setembro, october oct octubre octobre oktober outubro,
    november nov noviembre novembre novembro, december dec diciembre décembre decembre dezember
    dezembro""",
    1,
)
WEEKDAYS = _numbered(
    """monday lunes lundi montag segunda-feira, tuesday martes mardi dienstag terça-feira,
    wednesday miércoles miercoles mercredi mittwoch quarta-feira, thursday jueves jeudi donnerstag
    quinta-feira, friday viernes vendredi freitag sexta-feira, saturday sábado sabado samedi
    samstag, sunday domingo dimanche sonntag""",
    0,
)
RANGE_OPENERS = words("from between open hours de das desde entre du von vom zwischen")
CURRENCIES = words(
    """dollar dollars buck bucks usd euro euros eur pound pounds quid gbp cad aud rupee rupees yen
    franc francs peso pesos dólar dólares dolares reais libras"""
)
CENTS = words("cent cents pence centavos céntimos centimes")

# Any of these before a bare number makes it an amount; in a key, it makes the field one.
MONEY = words(
    """price prices priced cost costs costing fare fares fee fees charge charged charges total
    subtotal balance amount rent owe owed owes owing due pay paid payment refund refunded bill
    premium copay deductible deposit tax taxes discount salary tip quote payout funds savings
    precio cuesta saldo importe monto prix coûte solde montant tarif preis kostet betrag kosten
    preço custa valor"""
)
MONEY_FIELDS = MONEY | CURRENCIES | CENTS | words("rate credit value shipping spend worth")
MONEY_FIELDS |= words("amt bal totals amounts balances outstanding")
# A field with one of these in its own key counts or names things, whatever else the key says.
NOT_MONEY_FIELDS = words(
    """id ids number num count quantity qty code zip postcode year month day date time phone last
    last4 four digits percent percentage pct seats rating status page index version results items
    duration minutes"""
)
# Charges that a business's policy sets, and that a tool's price says nothing about.
OTHER_CHARGES = words(
    """fee insurance deposit tax surcharge tip gratuity shipping delivery postage baggage bag
    luggage compensation certificate voucher coupon credit discount penalty fine upgrade minimum
    maximum limit copay deductible bonus gesture warranty membership parking budget"""
)
SUMS = words(
    """total totals totaling totalling altogether together combined both sum comes overall plus
    including subtotal all insgesamt zusammen"""
)
DIFFERENCES = words(
    """difference differ save saves saved saving savings cheaper more less extra additional
    remaining remainder remain remains left leaves leaving rest refund refunded minus short back
    off change split covered after diferencia différence differenz diferença"""
)
ROUGHLY = words(
    """about around roughly approximately approx nearly almost close some like unos
    aproximadamente environ etwa ungefähr rund cerca"""
)
BOUNDS = words("under over below above than least most within up exceed exceeds between")
DENIALS = words("not instead rather no pas nicht statt não")
EXAMPLES = words("example eg e.g format instance such ej ejemplo exemple beispiel exemplo")
CORRECTIONS = words(
    "misspoke mistake mistaken mistakenly wrong incorrect incorrectly correction meant earlier said"
    " mentioned"
)

CODE_NAMES = words(
    """code confirmation reference ref id number tracking locator ticket order case claim booking
    reservation pnr código codigo référence nummer número numéro"""
)
PHONE_NAMES = words(
    """phone telephone tel mobile cell fax call contact reach dial teléfono téléphone telefon
    telefone"""
)
# What a bare number counts, when it is no amount and no time.
UNITS = words(
    """percent % minute minutes min mins hour hours day days week weeks month months year years
    night nights people person persons passenger passengers guest guests ticket tickets seat seats
    room rooms item items bag bags mile miles km points star stars stop stops times business
    working of options results flights bed beds bedroom bedrooms kg lbs degrees gb units orders
    personas días noches minutos personnes jours nuits personen tage nächte minuten pessoas dias
    noites"""
)
NEGATIONS = DENIALS | words(
    "isn't aren't wasn't don't doesn't can't cannot won't never nothing none ningún kein keine"
)
