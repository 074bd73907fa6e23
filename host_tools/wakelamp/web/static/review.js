// Shows how a name is said, and what the checker thinks of it.

import { $, element, rows } from "./dom.js";

export function showGrade(grade, text = grade) {
  $("grade").dataset.grade = grade;
  $("grade").textContent = text;
}

// `found` is what `wakelamp names --json` prints. `choose` takes a better name.
export function showReview(found, choose) {
  const [usual, ...others] = found.pronunciations;
  const alternatives = [...new Set(others.map((one) => one.respelling))].slice(0, 3);
  const better = element("button", found.better ?? "");
  better.onclick = () => choose(found.better);
  const guessed = found.guesses.map((word) => `“${word}”`).join(" and ");
  const shown = [
    usual && ["Said", element("b", usual.respelling), element("code", usual.phonemes)],
    others.length && ["Or", alternatives.join(", ")],
    guessed && ["A guess", `If that is not how you say ${guessed}, spell it as it sounds.`],
    [found.refusal ? "Refused" : "Why", found.because],
    found.sounds_like.length && ["Sounds like", found.sounds_like.join(", ")],
    found.better && ["Better", better],
  ];
  showGrade(found.grade);
  $("review").replaceChildren(...rows(shown.filter(Boolean)));
}

export function showRefusal(heading, text) {
  $("review").replaceChildren(...rows([[heading, text]]));
}

export function showNoName() {
  showGrade("waiting", "None");
  showRefusal("No name", "This lamp needs none. With one, it switches by mistake less often.");
}
