"""Standard German. The rules do not know where the parts of a compound meet."""

from wakelamp.language.languages.description import Carriers, Language

_RULES = """
    ^hey$:h+ej t[sz]ch:tʃ sch|(^|(?<=^(ab|an|be|ge))|(?<=^(ein|ver)))s(?=[pt](V|r)):ʃ chs:k+s
    ^ch(?=[aolr]):k (?<=[aou])(?<![eä]u)ch:χ ch:ç Lig(?=s?t?$):ɪ+ç ng|n(?=k):ŋ
    ph:f th|dt:t qu:k+v t(?=ion)|t?z|c(?=[eiä]):t+s [cq]:k x:k+s
    s(?=sch): ss|ß:s (^|(?<=[lmnr])|(?<=V))s(?=V):z v:f w:v j|y(?=V):j
    b(?=$|[stkz]):p d(?=$|[sk]):t g(?=$|[stk]):k
    (?<=^[vz])er|^er(?=C.*V):ɛ+ʁ# Ler(?=$|(?!r)C):ɐ rr?(?!V|r):ʁ# rr?:ʁ
    äu|eu:oj [ae][iy]:aj au:aw ieh?|ih:i Li(?=[oa]):j
    Le(?=$|[lmnst]$|n[dst]|l[nst]|[rn]e[nmrs]?$)|(?<=^[bg])e(?=[^hirl].*V..|[rl]V..):ə
    a[ah]?:a e[eh]:eː o[oh]:o äh?:ɛ ör(?!V|r):œ öh:ø üh:y uh:u
    i(?=CC|x|[mnst]$):ɪ u(?=CC|x|[ms]$):ʊ o(?=CC|x|[mnb]$):ɔ e(?=CC|x|s$):ɛ [üy](?=CC):ʏ ö(?=CC):œ
    [eé]:eː y$|i:i o:o u:u [üy]:y ö:ø h:h
"""

_VERB = "(mach|mache|schalt|schalte)"
_LIGHT = "([das] Licht|[die] Lampe)"
_LEAD = f"[[{_VERB} [mal|bitte]] {_LIGHT}|{_VERB} [es|dich]]"
_A_BIT = "[etwas|ein bisschen]"

LANGUAGE = Language(
    "German",
    _RULES,
    "a:AH ɐ:AH eː:IH o:AO ʊ:AH ʏ:AH ø:UW œ:AH aw:AO χ:F ʁ: ʁ#:",
    Carriers(
        openers=("[äh|ähm|jetzt] [bitte] [(kannst|könntest) du [mal|bitte]]",),
        closers=("[jetzt] [bitte] [danke]",),
        short_closers=("[bitte|danke]",),
        negations=("(nicht|kein|nie)",),
        urgings=(f"{_LEAD} nicht (an|aus|ein|heller|dunkler)",),
        fillers=("(lauter|leiser|später|schneller)",),
    ),
    {
        "on": (
            *("Licht an", "mach das Licht an", "schalte das Licht ein", "einschalten", "Lampe an"),
            f"{_LEAD} [wieder] (an|ein|anmachen|anschalten|einschalten)",
        ),
        "off": (
            *("Licht aus", "mach das Licht aus", "schalte das Licht aus", "ausschalten"),
            "Lampe aus",
            f"{_LEAD} [wieder] (aus|ausmachen|abschalten|ausschalten)",
        ),
        "brighter": ("heller", "mach das Licht heller", "mehr Licht", f"{_LEAD} {_A_BIT} heller"),
        "dimmer": (
            *("dunkler", "mach das Licht dunkler", "weniger Licht"),
            f"{_LEAD} {_A_BIT} (dunkler|dimmen)",
        ),
    },
)
