// One instance of the C engine: see host_tools/webassembly/page.c.

export const RATE_HZ = 16000;
export const STEP_MS = 30; // between two calls of a listener's `step`
const HOP_SAMPLES = 160;
const GRAPH_BYTES = 1 << 21; // room to compile the phrases in
const TEXT_BYTES = 256;
const ALTERNATIVES = ["name", "name", "words", "filler", "rival"]; // as wl_alternative numbers them

// To even, as NumPy does: a float32 of this size has no bits for a fraction.
const rounded = (value) => Math.fround(value + 3 * 2 ** 22) - 3 * 2 ** 22;

export class Engine {
  #exports;
  #model;
  #at;
  #sizes;
  #hops = 0;
  #waiting = 0;

  // `listener` has step(label), name(waitingMs), candidate(found) and event(found), if the engine is
  // to be fed. An event with no phrase is a name that no command followed.
  static async create(code, model, listener) {
    const engine = new Engine();
    await engine.#load(code, model, listener);
    return engine;
  }

  async #load(code, model, listener) {
    const slots = [];
    const env = {
      on_start: (imageBytes, memoryBytes, nodes) => {
        this.#sizes = { imageBytes, memoryBytes, nodes };
      },
      on_step: (label) => listener.step(label),
      on_name: (waitingMs) => listener.name(waitingMs),
      on_candidate: (text, score, threshold) =>
        listener.candidate({ phrase: this.#text(text), score, threshold }),
      on_not_understood: () => listener.event({ counts: false, timeS: this.#timeS }),
      on_learned: (at, bytes, templates) => listener.learned(this.#memory.slice(at, at + bytes), templates),
      on_slot: (name, text, number) => slots.push([this.#text(name), text ? this.#text(text) : number]),
      on_event: (counts, text, action, actionNumber, isCorrection, score, threshold, alternative) =>
        listener.event({
          counts: Boolean(counts),
          timeS: this.#timeS,
          phrase: this.#text(text),
          action: this.#text(action),
          actionNumber, // 0 for one of the maker's own intents
          slots: Object.fromEntries(slots.splice(0)),
          isCorrection: Boolean(isCorrection),
          score,
          threshold,
          alternative: ALTERNATIVES[alternative],
        }),
    };
    this.#exports = (await WebAssembly.instantiate(code, { env })).instance.exports;
    this.#exports._initialize();
    const { malloc } = this.#exports;
    this.#model = model;
    this.#at = {
      model: malloc(model.length + GRAPH_BYTES),
      hop: malloc(2 * HOP_SAMPLES),
    };
  }

  get #timeS() {
    return (this.#hops * HOP_SAMPLES) / RATE_HZ;
  }

  get #memory() {
    return new Uint8Array(this.#exports.memory.buffer);
  }

  #text(at) {
    return new TextDecoder().decode(this.#memory.subarray(at, this.#memory.indexOf(0, at)));
  }

  #compile(compiler, phraseList) {
    const { model } = this.#at;
    const list = this.#exports.malloc(phraseList.length);
    this.#memory.set(this.#model, model);
    this.#memory.set(phraseList, list);
    const status = compiler(model, this.#model.length + GRAPH_BYTES, list, phraseList.length);
    this.#exports.free(list);
    return status;
  }

  // Starts a stream at 0 s. Returns the status of wl_phrases_compile, with the image's sizes.
  start(phraseList) {
    this.#hops = this.#waiting = 0;
    const status = this.#compile(this.#exports.page_start, phraseList);
    return { status, ...this.#sizes };
  }

  // Takes the same phrases at another sensitivity, and forgets nothing that it has heard.
  retune(phraseList) {
    this.#compile(this.#exports.page_retune, phraseList);
  }

  // Turns learning on or off, and starts from some saved bytes. The listener's learned(saved, templates)
  // is then given each change.
  learn(isOn, saved = []) {
    const at = this.#exports.malloc(saved.length + 1);
    this.#memory.set(saved, at);
    this.#exports.page_learn(isOn, at, saved.length);
    this.#exports.free(at);
  }

  // Takes any number of samples, whose full scale is 1.
  feed(samples) {
    const hop = new Int16Array(this.#exports.memory.buffer, this.#at.hop, HOP_SAMPLES);
    for (const sample of samples) {
      hop[this.#waiting++] = Math.max(-32768, Math.min(32767, rounded(sample * 32768)));
      if (this.#waiting === HOP_SAMPLES) {
        this.#waiting = 0;
        this.#hops++;
        this.#exports.page_feed(this.#at.hop);
      }
    }
  }

  // Returns a function from a word to its phonemes' labels, by the model of `wakelamp.language.g2p`.
  guesser(weights) {
    const [model, text, labels] = [weights.length, TEXT_BYTES, TEXT_BYTES].map(this.#exports.malloc);
    this.#memory.set(weights, model);
    return (word) => {
      this.#memory.set([...new TextEncoder().encode(word).slice(0, TEXT_BYTES - 1), 0], text);
      const count = this.#exports.wl_g2p_guess(model, text, labels);
      return [...this.#memory.subarray(labels, labels + count)];
    };
  }
}
