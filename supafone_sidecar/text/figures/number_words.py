"""The words that numbers are spoken with, by language. `spoken` says what they are worth."""

_GERMAN_ONES = "ein zwei drei vier fünf sechs sieben acht neun".split()
_GERMAN_TENS = "zwanzig dreißig dreissig vierzig fünfzig sechzig siebzig achtzig neunzig".split()
_LISTED = {
    "en": """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
        fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty
        ninety hundred thousand""",
    "es": """cero uno dos tres cuatro cinco seis siete ocho nueve diez once doce trece catorce
        quince dieciséis diecisiete dieciocho diecinueve veinte veintiuno veintidós veintitrés
        veinticuatro veinticinco veintiséis veintisiete veintiocho veintinueve treinta cuarenta
        cincuenta sesenta setenta ochenta noventa cien ciento doscientos trescientos cuatrocientos
        quinientos seiscientos setecientos ochocientos novecientos mil""",
    "fr": """zéro un deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze
        seize vingt vingts trente quarante cinquante soixante septante huitante nonante cent
        cents mille""",
    "de": """null eins zwei zwo drei vier fünf sechs sieben acht neun zehn elf zwölf dreizehn
        vierzehn fünfzehn sechzehn siebzehn achtzehn neunzehn """
    + " ".join(_GERMAN_TENS + [f"{a}und{b}" for a in _GERMAN_ONES for b in _GERMAN_TENS]),
    "pt": """zero um dois duas três quatro cinco seis meia sete oito nove dez onze doze treze
        catorze quatorze quinze dezesseis dezasseis dezessete dezassete dezoito dezenove dezanove
        vinte trinta quarenta cinquenta sessenta setenta oitenta noventa cem cento duzentos
        trezentos quatrocentos quinhentos seiscentos setecentos oitocentos novecentos
        mil""",
}
CARDINALS = {language: tuple(words.split()) for language, words in _LISTED.items()}
DIGIT_NAMES = CARDINALS["en"][:10]
