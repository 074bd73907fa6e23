// Reads a recording as samples at the engine's rate. A browser decodes only whole files, at about
// 25 MB a minute for stereo, so one that is too long is refused before that.

import { RATE_HZ } from "./engine.js";

const MAX_MINUTES = 15;
const MAX_MB = 250;
const NOT_AUDIO = "This is not a recording that your browser can read. Try WAV, FLAC or MP3.";
const TOO_LONG = `This is longer than the ${MAX_MINUTES} minutes that the page takes. Cut it into shorter parts.`;
const TOO_LARGE = `This is larger than the ${MAX_MB} MB that the page takes. Cut it, or save it as MP3.`;

// Returns the length in seconds, by reading only as much of the file as states it.
async function lengthOf(file) {
  const player = Object.assign(new Audio(), { preload: "metadata" });
  const address = URL.createObjectURL(file);
  try {
    return await new Promise((resolve, reject) => {
      player.onerror = () => reject(new Error(NOT_AUDIO));
      player.ondurationchange = () => {
        if (Number.isFinite(player.duration)) resolve(player.duration);
        else player.currentTime = 1e9; // a browser's own recordings state none, so go to the end
      };
      player.onended = () => resolve(player.currentTime);
      player.src = address;
    });
  } finally {
    player.removeAttribute("src");
    player.load();
    URL.revokeObjectURL(address);
  }
}

export async function decoded(file) {
  if ((await lengthOf(file)) > MAX_MINUTES * 60 + 1) throw new Error(TOO_LONG);
  if (file.size > MAX_MB * 1e6) throw new Error(TOO_LARGE);
  try {
    return await new OfflineAudioContext(1, 1, RATE_HZ).decodeAudioData(await file.arrayBuffer());
  } catch (cause) {
    throw new Error(NOT_AUDIO, { cause });
  }
}

// Chromium divides positive 16-bit samples by 32767, and negative ones by 32768.
function evenlyScaled(samples) {
  const isWhole = (value) => Math.abs(value - Math.round(value)) < 0.01;
  const isUneven = samples.every((one) => isWhole(one * (one > 0 ? 32767 : 32768)));
  return isUneven ? samples.map((one) => (one > 0 ? Math.round(one * 32767) / 32768 : one)) : samples;
}

// Returns some of a decoded recording's samples, as the mean of its channels.
export function monoPart(buffer, start, end) {
  const samples = new Float32Array(end - start);
  const { numberOfChannels: count } = buffer;
  for (let channel = 0; channel < count; channel++) {
    const own = evenlyScaled(buffer.getChannelData(channel).subarray(start, end));
    own.forEach((one, at) => (samples[at] += one / count));
  }
  return samples;
}
