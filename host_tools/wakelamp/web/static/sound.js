// The microphone and files. Each calls `take` with samples and `end` if it ends by itself, and
// returns a function that stops it.

import { RATE_HZ } from "./engine.js";

const MAX_FILE_MB = 50;
const OR_A_FILE = "Or play a recording instead.";
const MICROPHONE_FAULTS = {
  NotAllowedError: `The microphone is blocked. Allow it with the icon beside the address, and try again. ${OR_A_FILE}`,
  NotFoundError: `No microphone was found. Plug one in, and try again. ${OR_A_FILE}`,
};

async function openMicrophone() {
  if (!navigator.mediaDevices) {
    throw new Error(`A browser gives the microphone only to https:// pages. ${OR_A_FILE}`);
  }
  // The model expects sound as a lamp's microphone gives it.
  const audio = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
  try {
    return await navigator.mediaDevices.getUserMedia({ audio });
  } catch (error) {
    const busy = `The microphone did not start. Close other programs that use it. ${OR_A_FILE}`;
    throw new Error(MICROPHONE_FAULTS[error.name] ?? busy);
  }
}

// Returns a node whose sound has nothing above half the engine's rate.
function narrowBand(stream) {
  const resampling = new AudioContext({ sampleRate: RATE_HZ });
  try {
    return resampling.createMediaStreamSource(stream);
  } catch {
    resampling.close(); // Firefox takes a microphone only at the device's own rate
  }
  const context = new AudioContext();
  const lowPass = (Q) => new BiquadFilterNode(context, { frequency: 7400, Q });
  const butterworth = [-5.85, -4.42, -0.92, 8.17].map(lowPass); // in dB, for the eighth order
  return butterworth.reduce((from, to) => from.connect(to), context.createMediaStreamSource(stream));
}

export async function listen(take, end) {
  const stream = await openMicrophone();
  const source = narrowBand(stream);
  const { context } = source;
  await context.audioWorklet.addModule("capture.js");
  const capture = new AudioWorkletNode(context, "capture", {
    channelCount: 1,
    channelCountMode: "explicit",
    processorOptions: { rateHz: RATE_HZ },
  });
  capture.port.onmessage = ({ data }) => take(data);
  source.connect(capture).connect(context.destination); // it is silent, but keeps the graph running
  context.resume();
  const [track] = stream.getTracks();
  track.onended = () => end("The microphone has stopped. Check it, and start again.");
  return () => {
    capture.port.onmessage = null;
    track.stop();
    context.close();
  };
}

async function decoded(file) {
  if (file.size > MAX_FILE_MB * 1e6) {
    throw new Error(`“${file.name}” is over ${MAX_FILE_MB} MB. Cut it, or use wakelamp detect.`);
  }
  try {
    return await new OfflineAudioContext(1, 1, RATE_HZ).decodeAudioData(await file.arrayBuffer());
  } catch {
    throw new Error(`“${file.name}” is not audio that this browser can read. Try WAV, FLAC or MP3.`);
  }
}

// Chromium divides positive 16-bit samples by 32767, and negative ones by 32768.
function evenlyScaled(samples) {
  const isWhole = (value) => Math.abs(value - Math.round(value)) < 0.01;
  const isUneven = samples.every((one) => isWhole(one * (one > 0 ? 32767 : 32768)));
  return isUneven ? samples.map((one) => (one > 0 ? Math.round(one * 32767) / 32768 : one)) : samples;
}

// Plays the file aloud, and gives its samples at the same pace, with `tailS` of silence after them.
export async function play(file, tailS, take, end) {
  const buffer = await decoded(file);
  const samples = new Float32Array(buffer.length + Math.round(tailS * RATE_HZ));
  for (let channel = 0; channel < buffer.numberOfChannels; channel++) {
    const own = evenlyScaled(buffer.getChannelData(channel));
    own.forEach((one, at) => (samples[at] += one / buffer.numberOfChannels));
  }
  const context = new AudioContext();
  const speaker = new AudioBufferSourceNode(context, { buffer });
  speaker.connect(context.destination);
  speaker.start();
  // By the wall clock, since a browser may hold back the sound of a file that was dropped.
  const startMs = performance.now();
  let given = 0;
  const timer = setInterval(() => {
    const due = Math.min(samples.length, Math.round(((performance.now() - startMs) * RATE_HZ) / 1000));
    if (due > given) take(samples.subarray(given, (given = due)));
    if (due === samples.length) end();
  }, 30);
  return () => {
    clearInterval(timer);
    context.close();
  };
}
