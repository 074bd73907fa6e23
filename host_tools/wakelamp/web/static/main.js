// Starts the page, and keeps the engine listening for the name that is typed.

import { startPython } from "./calls.js";
import { $, notify } from "./dom.js";
import { Engine } from "./engine.js";
import { bytesOf, fetched, fromHex } from "./files.js";
import { offerFirmware } from "./firmware.js";
import { offerSound } from "./listening.js";
import { showGrade, showRefusal, showReview, showWordings } from "./review.js";
import { offerSerial } from "./serial.js";
import { Stage } from "./stage.js";

const choices = () => ({
  name: $("name").value.trim(),
  sensitivity: Number($("sensitivity").value),
  board: $("board").value,
  output: $("output").value,
});

// Returns a function that runs `work` now, or once more after the run that is under way.
function coalesced(work) {
  let [isRunning, isWanted] = [false, false];
  return async () => {
    isWanted = true;
    if (isRunning) return;
    isRunning = true;
    while (isWanted) {
      isWanted = false;
      await work(() => isWanted);
    }
    isRunning = false;
  };
}

async function start() {
  const [facts, code, model] = await Promise.all([
    fetched("facts.json").then((response) => response.json()),
    bytesOf("engine.wasm"),
    bytesOf("model.bin"),
  ]);
  const python = startPython(facts, code, model);
  const stage = new Stage(facts.description.decoding.phonemes);
  const engine = await Engine.create(code, model, stage);
  let phraseList;
  const restart = () => engine.start(phraseList);

  offerSound({ engine, stage, tailS: facts.tail_s, restart });
  offerFirmware({ boards: facts.boards, python, choices });
  const allowRenaming = offerSerial({ python, choices });

  function allowUse(isUsable) {
    $("download").disabled = !isUsable;
    allowRenaming(isUsable);
  }

  function chooseName(name) {
    $("name").value = name;
    $("name").focus();
    changed();
  }

  // Until a new name is accepted, the lamp goes on answering to the last one.
  async function apply(chosen, isStale) {
    const review = await python("check_name", chosen.name);
    if (isStale()) return;
    showReview(review, chooseName);
    if (review.refusal) return;
    const compiled = await python("compile_phrases", chosen);
    if (isStale()) return;
    phraseList = fromHex(compiled.phrase_list);
    restart();
    stage.setName(chosen.name, compiled.wordings);
    showWordings(compiled.wordings);
    $("listen").disabled = $("choose").disabled = false;
    allowUse(true);
  }

  const refresh = coalesced(async (isStale) => {
    const chosen = choices();
    try {
      if (chosen.name) return await apply(chosen, isStale);
      showGrade("waiting", "Empty");
      showRefusal("Type a name", "Long ones with varied sounds do best, such as Odessa or Hey Jarvis.");
    } catch (error) {
      showGrade("refused");
      showRefusal("Refused", error.message);
    } finally {
      $("review").ariaBusy = String(isStale());
    }
  });

  function changed() {
    $("review").ariaBusy = "true";
    $("sensitivity-shown").value = choices().sensitivity.toFixed(2);
    notify("download-notice");
    allowUse(false);
    refresh();
  }

  $("name").value ||= facts.choices.name;
  for (const id of ["sensitivity", "board", "output"]) $(id).value = facts.choices[id];
  $("name").oninput = $("output").onchange = $("sensitivity").oninput = changed;
  await python("check_name", ""); // a failure to start is no fault of the name
  changed();
}

start().catch((error) => {
  notify("fault", `${error.message} Load it again, in a recent browser.`);
  $("prompt").textContent = "Not ready";
  showGrade("waiting", "Failed");
});
