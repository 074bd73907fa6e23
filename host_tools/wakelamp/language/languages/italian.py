"""Standard Italian. A doubled consonant is read as a single one."""

from wakelamp.language.languages import spanish
from wakelamp.language.languages.description import Carriers, Language

_RULES = """
    sc(i(?=V)|(?=[eiéèì])):ʃ c?c(i(?=V)|(?=[eiéèì])):tʃ g?g(i(?=V)|(?=[eiéèì])):dʒ
    gl(i(?=V)|(?=i)):l+j gn:n+j c?qu:k+w [cq]:k h: x:k+s w:w j:j
    ^z:d+z zz?:t+s ss:s s(?=[bdglmnrv])|(?<=V)s(?=V):z
    rr|^r:r r(?=V):ɾ r:ɾ# n(?=[qk]|[cg][^eiéèì]):ŋ
    ai:aj ei:ej oi:oj au:aw (?<!.....)i(?=[aeo]$):i [iy](?=V):j
    (?<!g)u(?=[aeo]$):u ui(?=V):u+j u(?=V):w
    a$:a# e$:e# o$:o# [aà]:a è:ɛ [eé]:e [iìy]:i ò:ɔ o:o [uù]:u
"""

_LIGHT = "(la luce|le luci|la lampada)"
_LEVEL = "[un po'] (la luce|la luminosità)"

LANGUAGE = Language(
    "Italian",
    _RULES,
    f"{spanish.HEARD_AS} v:B",
    Carriers(
        openers=("[ehm|ora|adesso] [per favore|per piacere] [puoi|potresti]",),
        closers=("[ora|adesso] [per favore|per piacere] [grazie]",),
        short_closers=("[per favore|grazie]",),
        negations=("(non|mai|senza)",),
        urgings=(),
        fillers=("(alza|abbassa) il volume",),
    ),
    {
        "on": (
            *("accendi la luce", "accendi", "accendere", "accendi le luci"),
            f"((accendi|accendere) [{_LIGHT}]|accenditi|luce accesa)",
        ),
        "off": (
            *("spegni la luce", "spegni", "spegnere", "spegni le luci"),
            f"((spegni|spegnere) [{_LIGHT}]|spegniti|luce spenta)",
        ),
        "brighter": (
            *("più luce", "alza la luce", "aumenta la luce"),
            f"([un po'] più [di] luce|(alza|alzare|aumenta|aumentare) {_LEVEL})",
        ),
        "dimmer": (
            *("meno luce", "abbassa la luce", "riduci la luce"),
            f"([un po'] meno luce|(abbassa|abbassare|riduci|diminuisci) {_LEVEL})",
        ),
    },
)
