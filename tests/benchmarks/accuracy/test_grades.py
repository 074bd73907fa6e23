import pytest

from benchmarks.accuracy import grades
from benchmarks.data.streams import Data
from tests.benchmarks.conftest import LENA
from wakelamp import audio
from wakelamp.errors import InputError
from wakelamp.lamp import model
from wakelamp.language.pronounce import pronunciations


def test_a_word_is_heard_where_the_transcript_has_it_and_fires_falsely_elsewhere(data, monkeypatch):
    # "Odessa" stands for a whole command, which any model hears. All five recordings say it.
    command = {"odessa": "Lena turn off"}
    monkeypatch.setattr(grades, "pronunciations", lambda w: pronunciations(command.get(w, w)))
    folder, both = data.root / "librispeech/1/2", audio.read(LENA)
    said = both[len(both) // 2 :]
    for number in range(5):
        audio.write(folder / f"{number}.wav", said)
    with pytest.raises(InputError, match=r"0\.wav: has no transcript"):
        list(grades.measure(model.load(), data))
    rows = "0 ODESSA OSCAR AL\n1 OSCAR AL\n2 ODESSA ODESSA AL\n3 OSCAR ANNA\n4 ODESSA ANNA\n"
    (folder / "1-2.trans.txt").write_text(rows)
    with pytest.raises(InputError, match="Raise --limit"):
        list(grades.measure(model.load(), Data(data.root, limit=2)))
    a_day = 24 * 3600 * 16000 / len(said)  # recordings
    assert list(grades.measure(model.load(), data)) == [
        grades.Result("good", 1, 3, 100, None, 2, 1, *map(pytest.approx, (a_day, a_day * 4 / 5))),
        grades.Result("fair", 1, 3, 0, None, 0, 0, 0, pytest.approx(a_day * 3 / 5)),
    ]
