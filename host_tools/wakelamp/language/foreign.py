"""Foreign spellings: which language a word suggests, and the English sounds nearest to its own."""

import re
import unicodedata

from wakelamp.language.phrases import Pronunciation

# By the letters that suggest them. The first that matches is taken.
_LANGUAGES = {
    "vi": "ơưạảấầậắặẹẻếềễệịọỏốồộớờợụủứừữựỳỹ", "pl": "łąęśźżń", "cs": "řěůťďň", "hr": "čšžćđ",
    "tr": "ğış", "ro": "ășț", "hu": "őű", "is": "þð", "pt": "ãõ", "nb": "øæå", "de": "äöüß",
    "es": "ñáíóú", "fr": "éèêëàâîïôûùçœ",
}  # fmt: skip

# A rule is PATTERN:PHONEMES, with + between phonemes, and V in a pattern for any vowel. At each
# place the first that matches is taken: the language's own, and then the common ones.
_VOWEL = "[aeiouyàâäåæăąéèêëęěîïıöøőœôơãõüûűůư]"
_NASAL = "(?![nm]|V)"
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
    "de": "tsch:CH sch|^s(?=[pt]):SH (?<=[aou])ch|ch(?=s):K ch:SH äu|eu:OY e[iy]:AY ie:IY "
    "ä:EH ü:UW (?<=V)h: t?z:T+S ^s(?=V)|(?<=V)s(?=V):Z "
    "v:F dt|d$:T qu:K+V e$:AH er$:ER e(?=[nl]$):AH",
    "es": "ñ:N+Y ll:Y j|g(?=[eiéí]):HH gu(?=[eiéí]):G h: z:S u(?=[aei]):W",
    "fr": f"e?au:OW o[uû]:UW o[iî]:W+AA œu?|eu:ER [ae]i[nm]{_NASAL}|[iy][nm]{_NASAL}:AE+N "
    f"[ae][nm]{_NASAL}:AA+N o[nm]{_NASAL}:AO+N a[iî]|ei:EH ée?s?|e[rzt]$:EY "
    "es?$|(?<!ï)[dstx]$|h: ë$:IY ch:SH j|g(?=[eéèi]):ZH gu(?=[eéèi]):G gn:N+Y (?<=V)s(?=V):Z w:W",
}
_COMMON = (
    "a[ij]:AY e[ij]:EY au:AW oi:OY ou:OW é|e$:EY [öøőœ](r(?!V))?:ER a:AA [eè]:EH (?<=.)i(?=V.):Y "
    "y(?=V):Y [iíïy]:IY o:OW u:UW ch|č:CH sh|š:SH ž:ZH ç|ß|c(?=[eiéèíïy]):S ck|qu|[cq]:K ph:F th:T "
    "ng(?!V):NG h:HH j:Y w:V x:K+S ł:W [đð]:D þ:TH æ:EH ı:IH"
)
_PLAIN_CONSONANTS = "bdfgklmnprstvz"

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


def _without_unused_accents(letter: str, rules: str) -> str:
    parts = unicodedata.normalize("NFD", letter)
    forms = (unicodedata.normalize("NFC", parts[:kept]) for kept in range(len(parts), 0, -1))
    return next((form for form in forms if form in rules), parts[0])


def sound_out(word: str, code: str) -> Pronunciation:
    """Read a lower-case word roughly as its language does."""
    written = f"{_RULES[code]} {_COMMON}"
    rules = [rule.split(":") for rule in written.split()]
    rules += [[letter, letter.upper()] for letter in _PLAIN_CONSONANTS]
    pattern = "|".join(
        f"(?P<rule{at}>{spelling.replace('V', _VOWEL)})" for at, (spelling, _) in enumerate(rules)
    )
    letters = "".join(_without_unused_accents(letter, written) for letter in word)
    said: list[str] = []
    for found in re.finditer(pattern, letters):
        sounds = next(rule[1] for at, rule in enumerate(rules) if found[f"rule{at}"] is not None)
        said += [one for one in sounds.split("+") if one and [one] != said[-1:]]
    return tuple(said)
