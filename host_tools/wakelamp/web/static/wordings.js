// The boxes under "What it understands": which are shown, and the way back to the usual wordings.

import { choose, isEdited } from "./choices.js";
import { $ } from "./dom.js";

const COMMANDS = [...$("wordings").children].map((row) => ({
  row,
  box: row.querySelector("textarea"),
  note: row.querySelector(".note"),
  reset: row.querySelector("button"),
}));

for (const { box, reset } of COMMANDS) {
  reset.onclick = () => {
    choose(box, box.defaultValue);
    box.focus();
  };
}

export function showWordings() {
  for (const { row, box, note, reset } of COMMANDS) {
    const usualNote = "hasMore" in row.dataset ? "It also takes many everyday ways to say these." : "";
    const editedNote = box.value.trim() ? "It takes only these." : "This command is left out.";
    row.hidden = "dimmerOnly" in row.dataset && $("output").value !== "pwm" && !isEdited(box);
    note.textContent = isEdited(box) ? editedNote : usualNote;
    reset.hidden = !isEdited(box);
  }
}
