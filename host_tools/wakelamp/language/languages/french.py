"""French, a word at a time, and so with no liaison."""

from wakelamp.language.languages.description import Carriers, Language

_NASAL = "(?![nmh]|V)"
_RULES = f"""
    ^et$:eː ^est$:ɛ (?<=^[cdlmst])es$:eː
    s?ch(?=[rl]):k s?ch|sh:ʃ ph:f h: gn:n+j qu?:k gu(?=[eiéèêy]):g ge(?=[aoâô])|g(?=[eiéèêy])|j:ʒ
    cc(?=[eiéè]):k+s ç|s?c(?=[eiéèêy]):s (?<=n)[cg]$: c:k (?<=^e)x(?=V):g+z
    (?<!s)t(?=ion|ie[ln]):s ss:s (?<=V)s(?=V):z Les?$|(?<!ï)L([dpt]s?|[sxz])$: x:k+s w:w
    e?au:o oi[nm]{_NASAL}:w+ɛ̃ o[iî]:w+a oy(?=V):w+a+j ouill?:u+j ou(?=[aiéè]|e.[^s]):w o[uùû]:u
    (?<=[iéy])en(?=[st]?$)|([ae]i|[iyu])[nm]{_NASAL}:ɛ̃ [ae][nm]{_NASAL}:ɑ̃ o[nm]{_NASAL}:ɔ̃
    ail(l|(?=s?$)):aj eil(l|(?=s?$)):ɛ+j (eu|œu?|ue)il(l|(?=s?$)):œ+j (?<=[vm])ill(?=e):i+l ill:i+j
    (eu|œu?|oeu)(?=[rlfv]):œ e[uû]|œu?|oeu:ø [ae]y(?=V):ɛ+j a[iîy]|e[iy]|[èê]|ë(?=.):ɛ
    Lers?$|ez$|é:eː ets?$:ɛ e(?=x|[^aeiouyéèêh]$|(?!V|gn)([^bcdfgptv]|.(?![rlh]))C):ɛ e:ə
    [iy](?=[aoéèu]|e[^s]|es.):j u(?=[iaé]):ɥ [aàâ]:a [iîïyë]:i o(?=[sdtp]*$|sV|[éë])|ô:o o:ɔ
    [uûùü]:y r:ʁ
"""

_LIGHT = "(la lumière|les lumières|la lampe)"
_LEVEL = "[un peu] (la lumière|la luminosité)"

LANGUAGE = Language(
    "French",
    _RULES,
    "a:AH eː:IH ɔ:AH y:IH ø:UW œ:AH ɛ̃:AH ɑ̃:OW ɔ̃:AH p:B ʒ:Z j:",
    Carriers(
        openers=("[euh|maintenant] [s'il te plaît] [tu peux|peux-tu]",),
        closers=("[maintenant] [s'il (te|vous) plaît] [merci]",),
        short_closers=("[s'il te plaît|merci]",),
        negations=("([ne] pas|ne|jamais)",),
        urgings=(f"(n'allume|n'éteins|allume|éteins) pas [{_LIGHT}]",),
        fillers=("(monte|baisse) le (son|volume)",),
    ),
    {
        "on": (
            *("allume la lumière", "allume", "allumer", "allume la lampe"),
            f"((allume|allumer) [{_LIGHT}]|allume-toi)",
        ),
        "off": (
            *("éteins la lumière", "éteins", "éteindre", "éteins la lampe"),
            f"((éteins|éteindre|éteignez) [{_LIGHT}]|éteins-toi)",
        ),
        "brighter": (
            *("plus de lumière", "plus clair", "augmente la lumière"),
            f"([un peu] plus (clair|de lumière)|(augmente|augmenter|monte) {_LEVEL})",
        ),
        "dimmer": (
            *("moins de lumière", "plus sombre", "baisse la lumière"),
            f"([un peu] (plus sombre|moins de lumière)|(baisse|baisser|diminue|tamise) {_LEVEL})",
        ),
    },
)
