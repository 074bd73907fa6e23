"""Transcribe short clips with Whisper, for corpora that come without text.

    pip install torch transformers av soxr
    python transcribe.py transcripts.tsv CLIP...

Whisper spends as long on one second as on thirty, so clips are packed into one window, and each
word goes to the clip that the decoder attended to. A second run skips the clips that the table
already has. It runs in bfloat16, for speed.
"""

import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import av
import numpy as np
import soxr
import torch
from numpy.typing import NDArray
from torch.nn.functional import gelu
from transformers import WhisperForConditionalGeneration, WhisperProcessor

MODEL = "openai/whisper-base"
RATE = 16000
WINDOW, GAP = 29 * RATE, RATE * 4 // 10
POSITION_SAMPLES = 320  # for each of the encoder's outputs
BATCH, MOST_TOKENS = 24, 130
PROMPT = ["<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|notimestamps|>"]

Pack = list[tuple[str, NDArray[np.float32]]]
Token = tuple[int, float, int]  # its number, its probability, and the position that it attended to


def read(path: Path) -> NDArray[np.float32]:
    """Drop the quiet at both ends, level the rest, and add a gap after it."""
    with av.open(path) as file:
        decoded = np.concatenate([frame.to_ndarray()[0] for frame in file.decode(audio=0)])
        samples = soxr.resample(decoded.astype(np.float32), file.streams.audio[0].rate, RATE, "LQ")
    power = (samples[: len(samples) // 1600 * 1600].reshape(-1, 1600) ** 2).mean(axis=1)
    loud = np.flatnonzero(power >= power.max() / 300)
    kept = samples[max(loud[0] - 1, 0) * 1600 : (loud[-1] + 2) * 1600]
    return np.pad(kept * (0.5 / (np.abs(kept).max() + 1e-6)), (0, GAP))


def packs(paths: Iterable[Path]) -> Iterator[Pack]:
    pack: Pack = []
    for path in paths:
        clip = read(path)
        if pack and sum(len(other) for _, other in pack) + len(clip) > WINDOW:
            yield pack
            pack = []
        pack.append((path.name, clip))
    if pack:
        yield pack


def heads(values: torch.Tensor) -> torch.Tensor:
    return values.unflatten(-1, (-1, 64)).transpose(1, 2).contiguous()


def attend(query: torch.Tensor, keys: torch.Tensor, values: torch.Tensor) -> torch.Tensor:
    """In bfloat16 on a processor, the library's fused attention takes twice as long or more."""
    return (query / 8 @ keys.mT).softmax(-1) @ values


def encode(model: WhisperForConditionalGeneration, mel: torch.Tensor) -> torch.Tensor:
    encoder = model.model.encoder
    x = gelu(encoder.conv2(gelu(encoder.conv1(mel.bfloat16())))).T + encoder.embed_positions.weight
    for layer in encoder.layers:
        own, y = layer.self_attn, layer.self_attn_layer_norm(x)[None]
        parts = (heads(project(y))[0] for project in (own.q_proj, own.k_proj, own.v_proj))
        x = x + own.out_proj(torch.cat([*map(attend, *parts)], dim=1))
        x = x + layer.fc2(gelu(layer.fc1(layer.final_layer_norm(x))))
    return encoder.layer_norm(x)


def decode(
    model: WhisperForConditionalGeneration, heard: torch.Tensor, prompt: list[int]
) -> list[list[Token]]:
    """Decode greedily. The library's own loop is several times slower when it keeps attention."""
    decoder, config = model.model.decoder, model.generation_config
    audio = [
        (heads(layer.encoder_attn.k_proj(heard)), heads(layer.encoder_attn.v_proj(heard)))
        for layer in decoder.layers
    ]
    past = heard.new_zeros(len(audio), 2, *audio[0][0].shape[:2], MOST_TOKENS, 64)
    tokens = torch.full((len(heard), 1), prompt[0])
    queries = torch.zeros_like(past[:, 0])
    found: list[list[tuple[int, float]]] = [[] for _ in heard]
    running = set(range(len(heard)))
    for at in range(MOST_TOKENS):
        x = decoder.embed_tokens(tokens) + decoder.embed_positions.weight[at]
        for index, layer in enumerate(decoder.layers):
            own, y = layer.self_attn, layer.self_attn_layer_norm(x)
            past[index, ..., at : at + 1, :] = torch.stack(
                [heads(own.k_proj(y)), heads(own.v_proj(y))]
            )
            y = attend(heads(own.q_proj(y)), *past[index, ..., : at + 1, :])
            x = x + own.out_proj(y.flatten(1)[:, None])
            query = heads(layer.encoder_attn.q_proj(layer.encoder_attn_layer_norm(x)))
            queries[index, ..., at : at + 1, :] = query
            y = attend(query, *audio[index])
            x = x + layer.encoder_attn.out_proj(y.flatten(1)[:, None])
            x = x + layer.fc2(gelu(layer.fc1(layer.final_layer_norm(x))))
        if at + 1 < len(prompt):
            tokens = torch.full_like(tokens, prompt[at + 1])
            continue
        logits = model.proj_out(decoder.layer_norm(x))[..., : config.eos_token_id + 1]
        chances, tokens = logits.float().softmax(-1).max(-1)
        running -= {row for row in running if tokens[row] == config.eos_token_id}
        for row in running:
            found[row].append((int(tokens[row]), float(chances[row])))
        if not running:
            break
    attention = sum(
        (queries[layer, :, head] @ audio[layer][0][:, head].mT / 8).softmax(-1)
        for layer, head in config.alignment_heads
    )
    places = attention.argmax(-1)[:, len(prompt) - 1 :].tolist()
    return [
        [(*token, place) for token, place in zip(own, row, strict=False)]
        for own, row in zip(found, places, strict=True)
    ]


def rows(pack: Pack, tokens: list[Token], processor: WhisperProcessor) -> Iterator[str]:
    """Yield a row for each clip: its name, its tokens' mean probability, and its text."""
    ends = np.cumsum([len(clip) for _, clip in pack]) - GAP // 2
    owned: list[list[Token]] = [[] for _ in range(len(pack) + 1)]
    owner = 0
    for token in tokens:
        if processor.decode(token[0]).startswith(" "):
            owner = int(np.searchsorted(ends, token[2] * POSITION_SAMPLES))
        owned[owner].append(token)
    for (name, _), own in zip(pack, owned, strict=False):
        text = " ".join(processor.decode([token[0] for token in own]).split())
        yield f"{name}\t{np.mean([token[1] for token in own] or [0]):.2f}\t{text}\n"


@torch.inference_mode()
def main(table: str, *clips: str) -> None:
    processor = WhisperProcessor.from_pretrained(MODEL)
    model = WhisperForConditionalGeneration.from_pretrained(MODEL, dtype=torch.bfloat16)
    prompt = processor.tokenizer.convert_tokens_to_ids(PROMPT)
    with Path(table).open("a+", encoding="utf-8", buffering=1) as file:
        file.seek(0)
        done = {row.split("\t")[0] for row in file}
        waiting = packs(path for path in map(Path, clips) if path.name not in done)
        while batch := list(islice(waiting, BATCH)):
            windows = [np.concatenate([clip for _, clip in pack]) for pack in batch]
            mels = processor(windows, sampling_rate=RATE, return_tensors="pt").input_features
            heard = torch.stack([encode(model, mel) for mel in mels])
            for pack, tokens in zip(batch, decode(model, heard, prompt), strict=True):
                file.writelines(rows(pack, tokens, processor))


if __name__ == "__main__":
    main(*sys.argv[1:])
