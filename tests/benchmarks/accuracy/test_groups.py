from pathlib import Path

import pytest

from benchmarks.accuracy import groups
from wakelamp import audio
from wakelamp.lamp import model

EXAMPLES = Path(__file__).parents[3] / "examples"


@pytest.mark.parametrize(
    ("sentence", "phrase"),
    [
        ("A SMART MIRROR HANGS", "a smart mirror"),
        ("SMART MIRROR HANGS", "smart mirror"),
        ("BLIMPET SMART MIRROR", "smart mirror"),
        ("I SEE IT TOO", None),
    ],
)
def test_the_phrase_is_the_first_run_of_known_words_with_nine_phonemes(sentence, phrase):
    assert groups.phrase_in(sentence) == phrase


def test_recall_is_counted_for_each_speakers_group(data):
    folder = data.root / "speechocean762"
    (folder / "test").mkdir(parents=True)
    audio.write(folder / "said.WAV", audio.read(EXAMPLES / "lena.flac"))
    tables = {
        "text": "1\tLENA TURN OFF\n2\tSMART MIRROR\n3\tNO\n",
        "wav.scp": "1\tsaid.WAV\n2\t../words/on/0.wav\n3\tsaid.WAV\n",
        "utt2spk": "1 ann\n2 bob\n3 cid\n",
        "spk2age": "ann\t30\nbob\t9\ncid\t40\n",
        "spk2gender": "ann\tf\nbob\tm\ncid\tm\n",
    }
    for name, rows in tables.items():
        (folder / "test" / name).write_text(rows)
    assert list(groups.measure(model.load(), data)) == [
        groups.Result("women", 1, 1, 100, 0),
        groups.Result("children", 1, 1, 0, 0),
        groups.Result("all", 2, 2, 50, 0),
    ]
