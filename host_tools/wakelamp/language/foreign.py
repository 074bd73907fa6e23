"""Foreign spellings: which language a word suggests, and the English sounds nearest to its own."""

from itertools import groupby

from wakelamp.language import spelling
from wakelamp.language.languages import LANGUAGES
from wakelamp.language.languages.description import nearest_and_heard
from wakelamp.language.phrases import Pronunciation

# By the letters that suggest them. The first that matches is taken.
_LANGUAGES = {
    "vi": "ơưạảấầậắặẹẻếềễệịọỏốồộớờợụủứừữựỳỹ", "pl": "łąęśźżń", "cs": "řěůťďň", "hr": "čšžćđ",
    "tr": "ğış", "ro": "ășț", "hu": "őű", "is": "þð", "pt": "ãõ", "nb": "øæå", "de": "äöüß",
    "es": "ñáíóú", "fr": "éèêëàâîïôûùçœ",
}  # fmt: skip

# Rough rules, for languages that a lamp cannot be set to. The common ones follow a language's own.
_RULES = {
    "vi": "ngh?:NG nh$:N nh:N+Y gi|d:Z đ:D x:S tr:CH ch$:K qu:K+W [ươâ]+:AH ê:EY u(?=y|ê):W ao:AW",
    "pl": "ł:W ą:AO+N ę$:EH ę:EH+N ó:UW szcz:SH+CH cz|ć|ci(?=V):CH c(?=i):CH ch:HH c:T+S "
    "d[żź]|dzi(?=V):JH sz|ś|si(?=V):SH s(?=i):SH rz|ż|ź|zi(?=V):ZH ń:N w$:F y:IH e:EH o:AO",
    "cs": "ř:R+ZH ě:Y+EH ch:HH c:T+S e:EH",
    "hr": "dž|đ:JH ć:CH ch:HH c:T+S e:EH",
    "tr": "ğ: ı:AH ş:SH ç:CH c:JH j:ZH ay:AY ey:EY y:Y e:EH",
    "ro": "[ăâî]:AH ș:SH ț:T+S ch:K gh:G c(?=[ei]):CH g(?=[ei]):JH j:ZH e:EH",
    "hu": "sz:S zs:ZH cs:CH s:SH gy:JH ly:Y ny:N+Y c:T+S e:EH",
    "is": "þ:TH ð:DH æ:AY á:AW au:OY é:Y+EH ur$:ER",
    "pt": "ão:AW õe:OY ãe:AY ã:AH+N lh:L+Y nh:N+Y ch|x:SH j|g(?=[eiéí]):ZH gu(?=[ei]):G h: "
    "(?<=V)s(?=V):Z o$:UW e$:IY",
    "nb": "aa|å:AO æ:EH øy:OY s(kj|j):SH kj:SH ^h(?=[jv]): e$:AH er$:ER",
}
_COMMON = (
    "a[ij]:AY e[ij]:EY au:AW oi:OY ou:OW é|e$:EY [öøőœ](r(?!V))?:ER a:AA [eè]:EH (?<=.)i(?=V.):Y "
    "y(?=V):Y [iíïy]:IY o:OW u:UW ch|č:CH sh|š:SH ž:ZH ç|ß|c(?=[eiéèíïy]):S ck|qu|[cq]:K ph:F th:T "
    "ng(?!V):NG h:HH j:Y w:V x:K+S ł:W [đð]:D þ:TH æ:EH ı:IH"
)

# Given names that CMUdict lacks, and that nothing learnt from English comes near.
GAELIC_NAMES = {
    "aoife": "IY F AH", "aoibheann": "EY V IY N", "aine": "AA N Y AH", "caoimhe": "K IY V AH",
    "ciaran": "K IH R AH N", "clodagh": "K L OW D AH", "daithi": "D AA HH IY", "eabha": "EY V AH",
    "eilidh": "EY L IY", "eoghan": "OW AH N", "eoin": "OW AH N", "grainne": "G R AA N Y AH",
    "mhairi": "V AA R IY", "oisin": "AH SH IY N", "orlaith": "AO R L AH", "roisin": "R OW SH IY N",
    "ruairi": "R UH R IY", "sadhbh": "S AY V", "saoirse": "S ER SH AH", "tadhg": "T AY G",
}  # fmt: skip

# Letters that have no plain form in Unicode, as English would spell them.
_IN_ENGLISH = str.maketrans(
    {"ł": "l", "ø": "o", "đ": "d", "ð": "th", "þ": "th", "æ": "ae", "œ": "oe", "ı": "i"}
)


def language(word: str) -> str | None:
    """Return the code of a lower-case word's language, if its letters suggest one."""
    return next((code for code, marks in _LANGUAGES.items() if set(marks) & set(word)), None)


def in_english_letters(word: str) -> str:
    return word.translate(_IN_ENGLISH)


def sound_out(word: str, code: str) -> Pronunciation:
    """Read a lower-case word roughly as its language does."""
    if code in LANGUAGES:
        return nearest_and_heard(word, LANGUAGES[code])[0]
    said = [*map(str.upper, spelling.transcribe(word, f"{_RULES[code]} {_COMMON}"))]
    return tuple(one for one, _ in groupby(said))
