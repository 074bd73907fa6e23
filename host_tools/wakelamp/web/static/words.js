// Unpacks what wakelamp/web/words.py packs, and looks words up in it.

import { fetched } from "./assets.js";

const BASE = 1.0001;

async function parts(name) {
  const stream = (await fetched(name)).body.pipeThrough(new DecompressionStream("gzip"));
  const data = new DataView(await new Response(stream).arrayBuffer());
  const found = [];
  for (let at = 0; at < data.byteLength; at += 4 + found.at(-1).length) {
    found.push(new Uint8Array(data.buffer, at + 4, data.getUint32(at, true)));
  }
  return found;
}

function frontDecoded(bytes) {
  const whole = new TextDecoder().decode(bytes.map((byte) => (byte < 0x80 ? byte : 0)));
  let last = "";
  let at = 0;
  return whole.slice(1).split("\0").map((ending) => {
    last = last.slice(0, last.length - (bytes[at] - 0x80)) + ending;
    at += 1 + ending.length;
    return last;
  });
}

function numbers(planes) {
  const count = planes.length / 4;
  const byte = (plane, at) => planes[plane * count + at] << (8 * plane);
  return new Int32Array(count).map((_, at) => byte(0, at) | byte(1, at) | byte(2, at) | byte(3, at));
}

// Returns the first place in a sorted array whose value is at least this.
function place(values, value) {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    [low, high] = values[middle] < value ? [middle + 1, high] : [low, middle];
  }
  return low;
}

export async function loadWords({ symbols, log_steps: steps }) {
  const [dictionary, [commonText, ...columns]] = await Promise.all(
    ["dictionary.bin", "language-model.bin"].map(parts),
  );
  const [spellings, sounds] = dictionary.map(frontDecoded);
  const [logs, backoffs, keys, pairLogs] = columns.map(numbers);
  keys.forEach((gap, at) => (keys[at] = gap + (keys[at - 1] ?? 0)));
  const ranks = new Map(new TextDecoder().decode(commonText).split(" ").map((word, at) => [word, at]));
  const bySound = new Map();
  spellings.forEach((word, at) => {
    if (ranks.has(word)) bySound.set(sounds[at], [...(bySound.get(sounds[at]) ?? []), word]);
  });

  function pairLog(first, second) {
    const key = first * ranks.size + second;
    const at = place(keys, key);
    return keys[at] === key ? pairLogs[at] * steps.pair : (backoffs[first] + logs[second]) * steps.word;
  }

  return {
    lookUp(word) {
      const found = [];
      for (let at = place(spellings, word); spellings[at] === word; at++) {
        found.push(Array.from(sounds[at], (symbol) => symbols[symbol]).join(" "));
      }
      return found;
    },
    saidAs: (joined) => joined.split(" ").flatMap((one) => bySound.get(one) ?? []),
    probability(word, before) {
      const rank = ranks.get(word);
      return BASE ** -(before ? pairLog(ranks.get(before), rank) : logs[rank] * steps.word);
    },
  };
}
