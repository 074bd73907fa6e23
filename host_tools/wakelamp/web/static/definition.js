// Keeps the lamp's definition in step with the choices: checks the name, and compiles the phrases.
// It dispatches "change" whenever `current` or `state` changes.

import { fromHex } from "./assets.js";
import { choices, choose } from "./choices.js";
import { $, notify } from "./dom.js";
import { showGrade, showNoName, showRefusal, showReview } from "./review.js";

const TYPING_MS = 700; // wordings take seconds to compile, so that waits for a pause
const NAME_ADVICE = "Long ones with varied sounds do best, such as Odessa or Hey Jarvis.";

// The choices that decide which words the engine listens for.
export const wordsOf = ({ name, output, commands }) => JSON.stringify([name, output, commands]);

function chooseName(name) {
  choose($("name"), name);
  $("name").focus();
}

export class Definition extends EventTarget {
  // The choices with their `phraseList` and `examples`. It is null unless it has the words shown.
  current = null;
  // "loading", "checking", "ready", "bad name" or "bad wordings".
  state = "loading";
  #python;
  #wanted = "";
  #timer;
  #isWorking = false;

  #set(state, current) {
    [this.state, this.current] = [state, current];
    $("review").ariaBusy = String(state === "checking");
    this.dispatchEvent(new Event("change"));
  }

  start(python) {
    this.#python = python;
    this.#wanted = "";
    this.update();
  }

  update({ isTyping = false } = {}) {
    const chosen = choices();
    if (!this.#python || JSON.stringify(chosen) === this.#wanted) return;
    this.#wanted = JSON.stringify(chosen);
    const hasSameWords = this.current && wordsOf(this.current) === wordsOf(chosen);
    this.#set("checking", hasSameWords ? this.current : null);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#work(), isTyping ? TYPING_MS : 0);
  }

  async #work() {
    if (this.#isWorking) return;
    this.#isWorking = true;
    while (this.state === "checking") {
      const wanted = this.#wanted;
      const isStale = () => wanted !== this.#wanted;
      const result = await this.#check(JSON.parse(wanted), isStale);
      if (!isStale()) this.#set(...result);
    }
    this.#isWorking = false;
  }

  // Returns the state and the definition, unless the choices have changed meanwhile.
  async #check(chosen, isStale) {
    notify("wordings-notice");
    if (!chosen.name && $("name").required) {
      showGrade("waiting", "Empty");
      showRefusal("Type a name", NAME_ADVICE);
      return ["bad name", null];
    }
    let isNameGood = false;
    try {
      const review = chosen.name && (await this.#python("check_name", chosen.name));
      if (isStale()) return null;
      if (review) showReview(review, chooseName);
      else showNoName();
      if (review.refusal) return ["bad name", null];
      isNameGood = true;
      const { phrase_list: list, examples } = await this.#python("compile_phrases", chosen);
      return ["ready", { ...chosen, phraseList: fromHex(list), examples }];
    } catch (error) {
      if (isStale()) return null;
      if (isNameGood && Object.keys(chosen.commands).length) {
        notify("wordings-notice", error.message);
        $("wordings-notice").closest("details").open = true;
        return ["bad wordings", null];
      }
      showGrade("refused");
      showRefusal("Refused", error.message);
      return ["bad name", null];
    }
  }

  async #reaches(...states) {
    while (!states.includes(this.state)) {
      await new Promise((resolve) => this.addEventListener("change", resolve, { once: true }));
    }
  }

  // Waits for choices that work, however long that takes.
  async ready() {
    await this.#reaches("ready");
    return this.current;
  }

  // Waits for the present choices to be checked.
  settled() {
    return this.#reaches("ready", "bad name", "bad wordings");
  }

  // As `settled`, but it returns the choices, or throws if they are refused.
  async accepted() {
    await this.settled();
    if (this.state === "bad name") throw new Error("First choose a name that works, at the top of the page.");
    if (this.state === "bad wordings") throw new Error("First mend the wordings, under “What it understands”.");
    return choices();
  }
}
