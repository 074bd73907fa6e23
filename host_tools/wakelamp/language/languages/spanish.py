"""Spanish, with z said as s and ll as y, as most of its speakers have them."""

from wakelamp.language.languages.description import Carriers, Language

_RULES = """
    ch:tʃ sh:ʃ ll:ʝ ñ:n+j qu(?=[eiéí]):k gü:g+w h: c(?=[eiéí])|z:θ [cq]:k g(?=[eiéí])|j:x
    ^x:s x:k+s w:w (^|(?<=[mn]))[bv]:b [bv]:β (^|(?<=[nl]))d:d d:ð
    (^|(?<=n))(gu(?=[eiéí])|g):g gu(?=[eiéí])|g:ɣ
    rr|^r|(?<=[nls])r:r r(?=V):ɾ r:ɾ# n(?=[bvp]):m n(?=[gjkq]|c[^eiéíh]):ŋ
    [aá](i|y(?!V)):aj [eé](i|y(?!V)):ej [oó](i|y(?!V)):oj [aá]u:aw
    y(?=V):ʝ i(?=[aeouáéóú]):j u(?=[aeioáéíó]):w
    a$:a# e$:e# o$:o# [aá]:a [eé]:e [iíy]:i [oó]:o [uúü]:u
"""
HEARD_AS = "a:AE a#:AH e:IH e#:IH o:AH o#:AH u:AH ɾ:T ɾ#: j:IY ʝ:D"

_LIGHT = "(la luz|las luces|la lámpara)"
_A_BIT = "[un poco]"

LANGUAGE = Language(
    "Spanish",
    _RULES,
    HEARD_AS,
    Carriers(
        openers=("[eh|ahora] [por favor] [puedes|podrías]",),
        closers=("[ya|ahora] [por favor|porfa] [gracias]",),
        short_closers=("[por favor|gracias]",),
        negations=("(no|nunca|sin)",),
        urgings=(f"no (enciendas|prendas|apagues) [{_LIGHT}]",),
        fillers=("(sube|baja) el volumen",),
    ),
    {
        "on": (
            *("enciende la luz", "enciende", "encender", "encender la luz", "prende la luz"),
            f"((enciende|encender|prende|prender) [{_LIGHT}]|enciéndete)",
        ),
        "off": (
            *("apaga la luz", "apaga", "apagar", "apagar la luz"),
            f"((apaga|apagar) [{_LIGHT}]|apágate)",
        ),
        "brighter": (
            *("más luz", "más brillo", "sube la luz"),
            f"({_A_BIT} más [de] (luz|brillo)|(sube|subir|aumenta) {_A_BIT} (la luz|el brillo))",
        ),
        "dimmer": (
            *("menos luz", "menos brillo", "baja la luz"),
            f"({_A_BIT} menos [de] (luz|brillo)|(baja|bajar|atenúa) {_A_BIT} (la luz|el brillo))",
        ),
    },
)
