// Starts the page. The controls work at once, and what needs the engine or Python waits for it.

import { bytesOf, fetched } from "./assets.js";
import { startPython } from "./calls.js";
import { choices, followChoices } from "./choices.js";
import { offerConnection } from "./connection.js";
import { Definition } from "./definition.js";
import { $, notify } from "./dom.js";
import { Engine } from "./engine.js";
import { keepPrograms, offerFirmware, showFirmware } from "./firmware.js";
import { Light } from "./light.js";
import { offerListening } from "./listening.js";
import { loadCapture } from "./microphone.js";
import { offerRecordings } from "./recordings.js";
import { showGrade } from "./review.js";
import { Stage } from "./stage.js";
import { showWordings } from "./wordings.js";

const definition = new Definition();

async function load() {
  const [facts, code, model, lightCode, worklet] = await Promise.all([
    fetched("facts.json").then((response) => response.json()),
    bytesOf("engine.wasm"),
    bytesOf("model.bin"),
    bytesOf("light.wasm"),
    loadCapture(),
  ]);
  const { boards, description, tail_s: tailS } = facts;
  const python = startPython(facts, code, model);
  const stage = new Stage(await Light.create(lightCode, facts.number_slots), definition, boards);
  const newEngine = (listener) => Engine.create(code, model, listener);
  await python("check_name", ""); // a failure to start is no fault of the name
  definition.start(python);
  await offerListening({ newEngine, definition, stage, phonemes: description.decoding.phonemes, worklet });
  keepPrograms(boards);
  return { python, boards, stage, newEngine, tailS };
}

const loading = load();
loading.catch((error) => {
  notify("fault", `${error.message} Load the page again, in a recent browser.`);
  $("prompt").textContent = "Not ready";
  showGrade("waiting", "Failed");
});

offerRecordings(loading, definition);
offerFirmware(loading, definition);
const showConnection = offerConnection(loading, definition);
const showExample = () => showFirmware(definition.current?.examples);
definition.addEventListener("change", showExample);

let shown;
followChoices((control) => {
  // A control also reports a change when it loses the focus, as when Download is pressed.
  if (shown !== (shown = JSON.stringify(choices()))) notify("download-notice");
  $("sensitivity-shown").value = choices().sensitivity.toFixed(2);
  definition.update({ isTyping: control?.type === "textarea" });
  showWordings();
  showExample();
  showConnection();
});
