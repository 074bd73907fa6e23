// The box that has the page learn its visitor's voice. What it learns stays in this browser.

import { $ } from "./dom.js";

const KEY = "wakelamp-learned";

// A browser may refuse storage, and the page then learns only until it is closed.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

export function keepLearned(saved, templates) {
  withStorage((storage) => storage.setItem(KEY, btoa(String.fromCharCode(...saved))));
  $("learnt").textContent = `Names and commands that it has learnt: ${templates}.`;
}

export function offerLearning(engine) {
  const box = $("learn");
  const saved = withStorage((storage) => Uint8Array.from(atob(storage.getItem(KEY) ?? ""), (one) => one.charCodeAt(0)));
  box.checked ||= Boolean(saved?.length);
  engine.learn(box.checked, saved ?? []);
  box.onchange = () => {
    withStorage((storage) => storage.removeItem(KEY));
    $("learnt").textContent = "";
    engine.learn(box.checked);
  };
}
