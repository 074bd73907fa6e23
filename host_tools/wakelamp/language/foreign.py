"""Words with accents: which language they suggest, and the English sounds nearest to its own."""

import re

# espeak-ng's voices, by the letters that suggest them. The first that matches is taken.
_LANGUAGES = {
    "vi": "ơưạảấầậắặẹẻếềễệịọỏốồộớờợụủứừữựỳỹ", "pl": "łąęśźżń", "cs": "řěůťďň", "hr": "čšžćđ",
    "tr": "ğış", "ro": "ășț", "hu": "őű", "is": "þð", "pt": "ãõ", "nb": "øæå", "de": "äöüß",
    "es": "ñáíóú", "fr": "éèêëàâîïôûùçœ",
}  # fmt: skip
# Longer symbols come first, so that they are matched first.
_NEAREST = {
    "ɔø": "ɔɪ", "ɔʏ": "ɔɪ", "ɛɪ": "eɪ", "eɪ": "eɪ", "tɕ": "tʃ", "dʑ": "dʒ", "œr": "ɜ", "œɾ": "ɜ",
    "ɑ̃": "ɑn", "ɔ̃": "ɔn", "ɛ̃": "æn", "œ̃": "ʌn", "e": "eɪ", "o": "oʊ", "y": "u", "ʏ": "ʊ",
    "ʉ": "u", "ɯ": "ə", "ɨ": "ɪ", "ø": "ɜ", "œ": "ɜ", "ɤ": "ə", "ɒ": "ɑ", "ç": "ʃ", "ɕ": "ʃ",
    "ʂ": "ʃ", "ʑ": "ʒ", "ʐ": "ʒ", "ʁ": "ɹ", "ʀ": "ɹ", "ɾ": "ɹ", "ɲ": "nj", "ʎ": "j", "ʝ": "j",
    "ɥ": "w", "β": "b", "ʋ": "v", "ɣ": "ɡ", "ɟ": "ɡ", "c": "k", "χ": "k", "ɫ": "l", "ʔ": "",
}  # fmt: skip


def language(word: str) -> str | None:
    """Return the espeak-ng voice for a lower-case word, if its letters suggest one."""
    return next((voice for voice, marks in _LANGUAGES.items() if set(marks) & set(word)), None)


def anglicised(ipa: str) -> str:
    """Replace the sounds that English lacks, and drop espeak-ng's notes such as "(en)"."""
    return re.sub("|".join([r"\(.*?\)", *_NEAREST]), lambda found: _NEAREST.get(found[0], ""), ipa)
