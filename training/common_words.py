"""Rebuild common_words.json from wordfreq (Robyn Speer; CC BY-SA 4.0) and Faker's names (MIT).

python -m training.common_words
"""

import json
import re
from pathlib import Path
from statistics import median

from faker import Faker
from wordfreq import top_n_list, zipf_frequency

from supafone_sidecar.nlu import language as package
from supafone_sidecar.nlu.language.names import code_of
from supafone_sidecar.nlu.language.words import fold, split

LANGUAGES = "en es fr de pt it nl da sv nb fi pl cs sk sl sh hu ro tr id fil vi ca lt lv is".split()
SIZES = {"en": 4000, "es": 1500, "fr": 1500, "de": 1500, "pt": 1500}
USUAL_SIZE = 1000
# A word that is nearly as common in most languages as in its own is a name or a loan.
OWN_BY_ZIPF = 1.5
SURELY_NOT_NAMES = 150
NAME_LOCALES = """es_ES es_MX es_CO pt_BR pt_PT fr_FR de_DE it_IT nl_NL da_DK sv_SE no_NO pl_PL
    ro_RO tr_TR id_ID""".split()
NAMES_AMONG = 12_000
# Widely spoken on the telephone, absent from wordfreq, and weak in the identifier. Model-written.
WRITTEN = {
    "sw": """habari asante tafadhali ndiyo hapana sawa samahani mimi wewe yeye sisi nataka ninataka
        nahitaji ninahitaji naomba naweza unaweza kwa katika yangu wangu changu langu yako wako hii
        hiyo huu hapa leo kesho jana sasa nini gani wapi lini ngapi kwamba lakini kama kuna hakuna
        sana msaada pesa simu saa siku tarehe asubuhi jioni usiku kuwa kufanya kupata kujua kwenda
        kubadilisha niambie kuhusu kutoka baada bado ya wa za kwenye""",
    "so": """waxaan waxaa waxay wuxuu waan waa ayaa ayaan aniga adiga fadlan mahadsanid haa maya
        rabaa doonayaa baahanahay inaan inaad maxaa sidee xaggee goorma maanta berri hadda iyo oo
        laakiin caawimaad lacag ballan dhakhtar kartaa tahay yahay jiraa""",
    "ht": """mwen nou yo li ou bonjou bonswa mesi tanpri souple bezwen vle kapab ka gen genyen
        pou nan ak avek yon ki kisa kijan kote konbyen poukisa jodi demen kounye pale ede konnen
        randevou lajan anpil paske se te ap fe""",
    "sq": """une ju eshte jam jeni kam keni dua duhet mund nuk per nga dhe nje qe cfare kur sot
        neser tani faleminderit lutem pershendetje miredita ndihme shume mire kete timen""",
    "et": """ma mina minu mul sina teie ei jah tere aitah palun tahan soovin vaja saab kas mis kus
        kuidas millal tana homme praegu aga voi ning oma seda olen oleks abi""",
    "cy": """dw dwi rwy rydw mae ydy oes eisiau hoffwn angen gallu diolch gwelwch dda helo bore
        beth ble pryd sut heddiw yfory nawr gyda fy eich chi yn yr wedi ddim""",
    # As it is written in Latin letters.
    "hi": """hai hain hoon hun tha thi aap aapka aapki aapke aapko main mein mera meri mere
        mujhe hum hamara humein tum kya kaise kab kahan kaun kyun kis kitna kitne nahi nahin
        haan ji aur lekin bhi toh yeh woh kuch koi bahut accha achha theek thik ka ki ke ko se
        liye saath baat kar karo karna karein kijiye kijiyega karenge karta karti raha rahi rahe
        gaya gayi gaye hua hui hoga hogi sakta sakti sakte chahiye chahta chahti chahte chahenge
        aana jana bol bata batao bataiye abhi aaj kal din samay namaste dhanyavaad shukriya diya
        liya wala wali apna apni sab agar phir""",
}
MARATHI_AND_NEPALI = "आहे आहेत मला मी आणि नाही काय तुम्ही माझे माझा छ छैन हो मलाई म र तपाईं मेरो"


def names() -> set[str]:
    """Given names and surnames that are met often enough to sway an identifier."""
    found: set[str] = set()
    for locale in NAME_LOCALES:
        people = Faker(locale).provider("faker.providers.person")
        listed = {name.lower() for name in (*people.first_names, *people.last_names)}
        ranked = top_n_list(locale[:2].replace("no", "nb"), NAMES_AMONG)
        found |= {fold(word) for word in ranked[SURELY_NOT_NAMES:] if word in listed}
    grammar = (top_n_list(language, SURELY_NOT_NAMES) for language in LANGUAGES)
    return {name for name in found if name.isalpha()}.difference(*(map(fold, g) for g in grammar))


def is_its_own(word: str, language: str) -> bool:
    elsewhere = median(zipf_frequency(word, other) for other in LANGUAGES if other != language)
    return zipf_frequency(word, language) - elsewhere >= OWN_BY_ZIPF


def common(language: str) -> str:
    kept: list[str] = []
    for rank, word in enumerate(top_n_list(language, SIZES.get(language, USUAL_SIZE))):
        # English is lent to every language, so the test above would throw most of it out.
        if language == "en" or rank < SURELY_NOT_NAMES or is_its_own(word, language):
            kept += [part for part in split(word) if part.isalpha()]
    return " ".join(dict.fromkeys(kept))


def main() -> None:
    table = {code_of(language): common(language) for language in LANGUAGES}
    table |= {code: " ".join(words.split()) for code, words in WRITTEN.items()}
    written = {"words": table, "names": " ".join(sorted(names()))}
    hindi = [word for word in top_n_list("hi", 330) if re.fullmatch("[\u0900-\u0963]+", word)]
    written["devanagari"] = " ".join([*hindi, MARATHI_AND_NEPALI])
    path = Path(package.__file__).with_name("common_words.json")
    path.write_text(json.dumps(written, ensure_ascii=False, indent=0) + "\n", "utf-8")
    print({language: len(words.split()) for language, words in table.items()})


if __name__ == "__main__":
    main()
