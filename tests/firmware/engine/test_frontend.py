import librosa
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import signal

from wakelamp import audio
from wakelamp.engine import frontend


def librosa_power(samples):
    padded = np.pad(samples / 32768, (240, 0), mode="edge")
    frames = librosa.util.frame(padded, frame_length=400, hop_length=160, axis=0)
    centred = np.pad(frames - frames.mean(axis=1, keepdims=True), ((0, 0), (56, 56)))
    return librosa.feature.melspectrogram(
        y=centred, sr=16000, n_fft=512, win_length=400, center=False,
        n_mels=40, fmin=60, fmax=7600, htk=True, norm=None,
    )[:, :, 0]  # fmt: skip


def test_mel_power_is_within_a_hundredth_of_a_decibel_of_librosa(speech):
    error_db = 10 * np.log10(frontend.mel_power(speech) / librosa_power(speech))
    assert np.abs(error_db).max() < 0.01


def test_mfccs_are_librosas_rounded_to_the_nearest_step(speech):
    power = librosa_power(speech)
    level = signal.lfilter([1 / 64], [1, -63 / 64], power[:, 4:].mean(axis=1) + 2e-7)[:, None]
    logs = np.log(64 * ((power + 2e-7) / level + 1e-5))
    expected = librosa.feature.mfcc(S=logs.T, n_mfcc=40).T / frontend.MFCC_STEPS
    error = frontend.mfcc(frontend.mel_power(speech)) - np.clip(expected, -128, 127)
    assert np.abs(error).max() < 0.55


@settings(max_examples=20, derandomize=True, deadline=None)
@given(offset=st.integers(-20000, 20000))
def test_a_dc_offset_changes_no_bit(speech, offset):
    samples = speech[:48000]
    assert np.array_equal(frontend.mel_power(samples + offset), frontend.mel_power(samples))


def test_thirty_decibels_of_level_hardly_change_the_mfccs():
    noise = np.random.default_rng(0).normal(0, 0.15, 32000)
    loud, quiet = (
        frontend.mfcc(frontend.mel_power(audio.to_samples(noise * gain))) for gain in (1, 1 / 32)
    )
    assert np.abs(loud.astype(int) - quiet).max() <= 1


@pytest.mark.parametrize("count", [0, 159, 160, 479, 480])
def test_only_whole_hops_and_steps_count(count):
    power = frontend.mel_power(np.ones(count, np.int16))
    assert power.shape == (count // 160, 40)
    assert frontend.network_inputs(power).shape == (count // 480, 200)
