"""The languages, besides English, in which a lamp's names and wordings may be typed."""

from wakelamp.language.languages import french, german, italian, spanish

ENGLISH = "en"
LANGUAGES = {
    "de": german.LANGUAGE,
    "es": spanish.LANGUAGE,
    "fr": french.LANGUAGE,
    "it": italian.LANGUAGE,
}
