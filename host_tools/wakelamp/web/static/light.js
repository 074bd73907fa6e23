// The light, by the firmware's own rules: see host_tools/webassembly/page_light.c.

export class Light {
  isOn = false;
  percent = 100;
  timerMs = 0; // until it turns itself off, if it is to
  canDim = false;
  #exports;
  #numberSlots;

  // `numberSlots` names the slot that holds the number of each action that takes one.
  static async create(code, numberSlots) {
    const light = new Light();
    light.#numberSlots = numberSlots;
    const env = {
      on_light: (isOn, percent, timerMs) => Object.assign(light, { isOn: Boolean(isOn), percent, timerMs }),
    };
    light.#exports = (await WebAssembly.instantiate(code, { env })).instance.exports;
    light.#exports._initialize();
    return light;
  }

  // Takes the [hardware] table. The light starts off.
  start({ output, min_switch_ms: restMs, night_percent: night, sleep_minutes: sleep }) {
    this.canDim = output === "pwm";
    this.#exports.page_light_start(this.canDim, restMs, night, sleep);
    this.advance(0);
  }

  // Takes one of the engine's detections.
  obey({ action, actionNumber, slots, isCorrection }) {
    this.#exports.page_light_obey(actionNumber, slots[this.#numberSlots[action]] ?? 0, isCorrection);
    this.advance(0);
  }

  advance(ms) {
    this.#exports.page_light_advance(ms);
  }
}
