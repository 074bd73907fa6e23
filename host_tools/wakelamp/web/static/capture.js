// An audio worklet: posts the microphone's samples at the engine's rate, 30 ms at a time.

const BLOCK_SAMPLES = 480;

class Capture extends AudioWorkletProcessor {
  #stride;
  #block = [];
  #last = 0;
  #place = 1; // of the next sample to give, from `last` at 0 to the one after it at 1

  constructor({ processorOptions: { rateHz } }) {
    super();
    this.#stride = sampleRate / rateHz;
  }

  process([[samples = []]]) {
    for (const sample of samples) {
      for (; this.#place <= 1; this.#place += this.#stride) {
        this.#block.push(this.#last * (1 - this.#place) + sample * this.#place);
      }
      this.#place -= 1;
      this.#last = sample;
    }
    if (this.#block.length >= BLOCK_SAMPLES) {
      this.port.postMessage(Float32Array.from(this.#block.splice(0)));
    }
    return true;
  }
}

registerProcessor("capture", Capture);
