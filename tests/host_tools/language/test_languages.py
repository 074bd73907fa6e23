"""Lamps whose names and wordings are German, Spanish, French or Italian."""

import pytest

import wakelamp as package
from wakelamp.errors import InputError
from wakelamp.firmware.grammar_cost import chip_cost
from wakelamp.lamp import audition, matching
from wakelamp.lamp.definition import resolve, wanted_phrases
from wakelamp.lamp.settings import Settings
from wakelamp.language.pronounce import Pronouncer
from wakelamp.recordings.capture import prompts

# The nearest English phonemes to each word's standard pronunciation.
WORDS = {
    "de": {
        "Licht": "L IH SH T", "ausschalten": "AW SH AA L T AH N", "Stube": "SH T UW B AH",
        "zwei": "T S V AY", "Nacht": "N AA K T", "Häuser": "HH OY Z ER", "Straße": "SH T R AA S AH",
        "dunkel": "D UH NG K AH L", "gelb": "G EH L P", "vier": "F IY R", "König": "K ER N IH SH",
    },
    "es": {
        "hijo": "IY HH OW", "cielo": "S Y EH L OW", "queso": "K EH S OW", "niña": "N IY N Y AA",
        "llave": "Y AA B EY", "guitarra": "G IY T AA R AA", "pingüino": "P IY NG G W IY N OW",
        "día": "D IY AA", "hoy": "OY", "gente": "HH EH N T EY",
    },
    "fr": {
        "éteins": "EY T AE N", "lumière": "L UW M Y EH R", "chambre": "SH AA N B R",
        "oiseaux": "W AA Z OW", "garçon": "G AA R S AO N", "bonne": "B AO N", "fille": "F IY Y",
        "allumez": "AA L UW M EY", "l'étage": "L EY T AA ZH", "les": "L EY", "mer": "M EH R",
    },
    "it": {
        "luce": "L UW CH EY", "chiaro": "K Y AA R OW", "giorno": "JH OW R N OW", "ciao": "CH AA OW",
        "spegni": "S P EH N Y IY", "famiglia": "F AA M IY L Y AA", "pesce": "P EH SH EY",
        "pizza": "P IY T S AA", "via": "V IY AA", "buio": "B UW Y OW",
    },
}  # fmt: skip

SENTENCES = {
    "de": {
        "Lena, Licht an": "on", "kannst du bitte das Licht ausschalten": "off",
        "mach es etwas heller": "brighter", "dunkler bitte, Lena": "dimmer",
        "Lena, nicht einschalten": None, "nicht einschalten, Lena": None,
    },
    "es": {
        "Lena, enciende la luz": "on", "¿Puedes apagar la lampara, por favor?": "off",
        "un poco más de luz": "brighter", "baja la luz, Lena": "dimmer", "no apagar, Lena": None,
    },
    "fr": {
        "Lena, allume": "on", "éteins la lumière, s'il te plaît": "off", "plus clair": "brighter",
        "tu peux baisser la lumière": "dimmer", "ne pas allumer, Lena": None,
    },
    "it": {
        "Lena, accendi la luce": "on", "puoi spegnere per favore": "off", "più luce": "brighter",
        "abbassa un po' la luce": "dimmer", "non accendere, Lena": None,
    },
}  # fmt: skip


@pytest.mark.parametrize("language", WORDS)
def test_a_word_is_read_by_its_languages_spelling(language):
    pronounce = Pronouncer(language=language).pronounce
    read = {word: " ".join(pronounce(word).pronunciations[0]) for word in WORDS[language]}
    assert read == WORDS[language]


def test_a_text_is_also_read_as_the_encoder_hears_it_but_for_the_makers_own_words():
    pronouncer = Pronouncer({"max": [("M", "AE", "K", "S")]}, "es")
    said = [" ".join(one) for one in pronouncer.pronounce("Max, mira").pronunciations]
    assert said == ["M AE K S M IY R AA", "M AE K S M IY T AH"]


@pytest.mark.parametrize("language", SENTENCES)
def test_a_dimmer_has_four_commands_in_its_language_and_none_in_english(lamp_toml, language):
    lamp_toml(f'language = "{language}"\n[hardware]\noutput = "pwm"')
    lamp = resolve()
    wanted = SENTENCES[language] | {"Lena, turn on": None, "Lena, forty percent": None}
    assert {text: (matching.match(lamp, text) or [None])[0] for text in wanted} == wanted
    assert {one.action for one in lamp.phrases} == {"on", "off", "brighter", "dimmer"}
    assert not any(one.head for one in lamp.phrases)  # which are tuned for English speakers
    assert chip_cost(lamp).fits


def test_a_german_lamp_obeys_german_and_not_english():
    detector = package.load(names="Katharina", language="de")
    said = {
        "Katharina, schalte das Licht ein": Pronouncer(language="de"),
        "Katharina, turn on the light": Pronouncer(),
        "Katharina, mach das Licht dunkler": Pronouncer(language="de"),
    }
    events = [one for pair in said.items() for one in detector.feed(audition.say(*pair))]
    assert [one.action for one in events + detector.finish()] == ["on", "dimmer"]


def test_numbers_are_given_in_words_through_a_list(lamp_toml):
    lamp_toml("""
        language = " ES-mx"
        commands.level = "{nivel:percent} por ciento"
        lists.nivel = { diez = 10, cincuenta = 50 }
    """)
    assert matching.match(resolve(), "cincuenta por ciento") == ("level", {"percent": 50})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('language = "German"', r"language: 'German' is not one .* \"de\" \(German\)"),
        ("language = 1", "language is 1"),
        ('language = "de"\nnames = ["Zimmer 12"]', "in German. Write '12' in words"),
        ('language = "fr"\nnames = ["Наташа"]', "in French. Spell 'наташа' as it sounds"),
        ('language = "it"\ncommands.on = "accendi la TV"', "in Italian. Spell 'tv' as it sounds"),
        ('language = "es"\ncommands.level = "{0..100:percent}"', "numbers can be said only in"),
        ('language = "es"\ncommands.level = "{half:percent}"', "there is no list called 'half'"),
    ],
)
def test_what_a_language_cannot_read_is_refused_with_the_cause(lamp_toml, text, cause):
    lamp_toml(text)
    with pytest.raises(InputError, match=cause):
        resolve()


def test_only_a_word_that_may_be_initials_is_called_a_guess(caplog):
    wanted_phrases(Settings(language="de", names=["USB Lampe", "Wohnzimmer", "KATHARINA"]))
    [warning] = caplog.messages
    assert '"USB" is read as' in warning


def test_a_name_is_not_graded_by_english_words(wakelamp, lamp_toml):
    lamp_toml('language = "it"')
    [found] = wakelamp("names", "Giovanni", "--json").records
    assert (found["grade"], found["near_per_million"], found["sounds_like"]) == ("fair", None, [])


def test_a_speaker_is_asked_for_no_english_near_misses():
    phrases = wanted_phrases(Settings(language="de", names=["Lena"]))[:1]
    assert prompts.near_misses(phrases, phrases) == ["lena", "licht an", "lena licht"]


@pytest.mark.parametrize("command", ["train", "synthesise"])
def test_english_voices_are_not_used_for_another_language(wakelamp, lamp_toml, command):
    lamp_toml('language = "fr"')
    result = wakelamp(command, "--out", "new")
    assert "only English" in result.refusal
