import shutil
from dataclasses import replace

import numpy as np
import pytest

from wakelamp import audio
from wakelamp.errors import InputError
from wakelamp.language.phrases import labels
from wakelamp_training.augment.noise import Noise
from wakelamp_training.corpora import manifest, speech
from wakelamp_training.features import clips, rendering

pytestmark = pytest.mark.usefixtures("cache")


def write(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def test_no_speaker_is_both_trained_on_and_held_out(corpus):
    found = manifest.find(corpus)
    held_out = {one.speaker for one in found if one.held_out}
    assert len(found) == 32
    assert len(held_out) == 1
    assert not held_out & {one.speaker for one in found if not one.held_out}


def test_a_corpus_may_be_linked_into_the_folder(corpus, tmp_path):
    (tmp_path / "linked").symlink_to(corpus)
    assert len(manifest.find(tmp_path)) == 32


def test_transcripts_saved_on_windows_read_the_same(corpus, tmp_path):
    shutil.copytree(corpus, tmp_path / "copy")
    for path in (tmp_path / "copy").rglob("*.trans.txt"):
        text = "\n" + path.read_text().replace(" ", "\t", 1)
        path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    texts = [[one.text for one in manifest.find(folder)] for folder in (corpus, tmp_path)]
    assert texts[0] == texts[1]


def test_each_corpus_is_known_by_its_files(tmp_path):
    write(tmp_path / "new/clips/common_voice_en_5.mp3")
    write(
        tmp_path / "new/validated.tsv",
        'client_id\tpath\tsentence\nab\tcommon_voice_en_5.mp3\t"Hi\n',
    )
    write(tmp_path / "old/cv-valid-dev.csv", "filename,text\ndev/sample-0.mp3,good day\n")
    write(tmp_path / "old/dev/sample-0.mp3")
    write(tmp_path / "ocean/WAVE/SPEAKER1/10.WAV")
    for split in ("train", "test"):
        write(tmp_path / f"ocean/{split}/wav.scp", "10\tWAVE/SPEAKER1/10.WAV\n")
        write(tmp_path / f"ocean/{split}/text", f"10\t{split} words\n")
    # The corpus's own testing_list.txt names the second speaker.
    write(tmp_path / "words/up/004ae714_nohash_0.wav")
    write(tmp_path / "words/up/bb05582b_nohash_0.wav")
    write(tmp_path / "new/clips/common_voice_en_9.mp3")
    write(tmp_path / "an4/etc/an4_train.transcription", "<s> A TWO </s> (an1-fash-b)\n")
    write(tmp_path / "an4/wav/fash/an1-fash-b.wav")
    write(tmp_path / "arctic/cmuarctic.data", '( arctic_a0001 "Good night." )\n')
    write(tmp_path / "arctic/cmu_us_bdl_arctic/wav/arctic_a0001.wav")
    write(tmp_path / "vcc/TM3/199999.wav")
    write(tmp_path / "vcc/TM3/100999.wav")
    assert [(one.speaker, one.text) for one in manifest.find(tmp_path)] == [
        ("ab", '"Hi'),
        ("ab", None),  # its neighbour's speaker
        ("common-voice-one", "good day"),
        ("SPEAKER1", "train words"),
        ("004ae714", "up"),
        ("an4-fash", "AY TWO"),
        ("arctic-bdl", "Good night."),
        ("vcc-TM3", None),
    ]


def test_a_folder_with_no_speech_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no speech"):
        manifest.find(tmp_path)


@pytest.mark.parametrize("speaker", ["1", "28"])
def test_one_chapter_of_one_speaker_is_enough(corpus, speaker, capsys):
    heard = speech.load(corpus / "dev" / speaker / "7")
    assert (len(heard.training), len(heard.held_out)) == (7, 1)
    assert "one speaker" in capsys.readouterr().err


def test_a_corpus_with_no_transcripts_is_refused(corpus, tmp_path):
    shutil.copytree(corpus / "dev/1", tmp_path / "bare", ignore=shutil.ignore_patterns("*.txt"))
    with pytest.raises(InputError, match="with transcripts"):
        speech.load(tmp_path / "bare")


def test_a_corpus_may_be_converted_renamed_and_copied_from_a_mac(tmp_path):
    write(tmp_path / "anna/1/anna-1.trans.txt", "anna-1-a GOOD DAY\n")
    write(tmp_path / "anna/1/anna-1-a.WAV")
    (tmp_path / "anna/1/._anna-1.trans.txt").write_bytes(b"\x00\x05\x16\x07\xff")
    [found] = manifest.find(tmp_path)
    assert (found.speaker, found.text) == ("libri-anna", "GOOD DAY")


def test_a_clip_on_disk_reads_as_it_was_made(corpus):
    paths = sorted(corpus.rglob("*.flac"))[:3]
    made = clips.from_power(rendering.trimmed(audio.read(paths[2]), np.random.default_rng(0), 2))
    for stored in (clips.load(paths, "Speech")[2], kept := clips.Spool().keep(made)):
        assert np.array_equal(stored.cut(20, 90).cut(5, 999).power(), made.power()[25:90])
        assert np.array_equal(stored.packed[:, 90:20:-2][0], made.packed[0, 90:20:-2])
    assert np.array_equal(kept.power(2), made.power(2))


def test_a_small_corpus_still_holds_a_speaker_back(corpus, tmp_path):
    for speaker in "123":
        shutil.copytree(corpus / "dev" / speaker, tmp_path / "three" / speaker)
    heard = speech.load(tmp_path / "three")
    assert (len(heard.training), len(heard.held_out)) == (16, 8)


def test_words_outside_the_dictionary_are_kept_and_figures_are_not():
    made_up, counted, unknown = speech.labelled([None] * 3, ["A blick!", "In 1984", None])
    assert made_up.labels == labels(("AH", "B", "L", "IH", "K"))
    assert counted.labels is None
    assert unknown.labels is None


def test_noise_that_is_recorded_again_under_the_same_name_is_heard_anew(tmp_path):
    (tmp_path / "noise").mkdir()
    heard = []
    for radians in (0.1, 2):
        audio.write(tmp_path / "noise/1.wav", audio.to_samples(np.sin(np.arange(16000) * radians)))
        noise, rng = Noise(tmp_path / "noise"), np.random.default_rng(0)
        heard.append(sum(noise.draw(50, rng) for _ in range(10)))
    assert not np.array_equal(*heard)


def test_pinning_tells_apart_the_speakers_who_read_one_sentence(tmp_path):
    for speaker in "bdl", "jmk":
        write(tmp_path / f"cmu_us_{speaker}_arctic/wav/arctic_a0001.wav")
    assert [one.speaker for one in manifest.pinned(manifest.find(tmp_path))] == ["arctic-bdl"]


def test_a_pinned_manifest_keeps_only_the_utterances_that_it_lists(corpus, capsys):
    found = manifest.find(corpus)
    listed = replace(found[0], path=found[0].path.with_stem("84-121123-0000"))  # of dev-clean
    assert manifest.pinned([*found, listed]) == [listed]
    assert "librispeech: 1 of the " in capsys.readouterr().err
    with pytest.raises(InputError, match="Leave out --pinned"):
        manifest.pinned(found)
