// The buttons that start and stop sound, and dropping a file.

import { $, notify, onPress } from "./dom.js";
import { listen, play } from "./sound.js";

// `restart` begins a new stream in the engine.
export function offerSound({ engine, stage, tailS, restart }) {
  let stopSource = null;
  let turn = 0;

  function stop(message) {
    turn++;
    stopSource?.();
    stopSource = null;
    stage.rest();
    notify("sound-notice", message);
    $("listen").classList.remove("running");
    $("listen-label").textContent = "Start listening";
  }

  function take(samples) {
    stage.level(samples);
    engine.feed(samples);
  }

  async function start(open, label) {
    stop();
    const own = turn;
    const stopOpened = await open();
    if (own !== turn) return stopOpened(); // another has begun meanwhile
    stopSource = stopOpened;
    restart();
    $("listen").classList.add("running");
    $("listen-label").textContent = label;
  }

  function playFile(file) {
    if (!file || $("choose").disabled) return;
    const open = () => play(file, tailS, take, stop);
    start(open, "Stop playing").catch((error) => notify("sound-notice", error.message));
  }

  onPress("listen", "sound-notice", () =>
    stopSource ? stop() : start(() => listen(take, stop), "Stop listening"),
  );
  $("choose").onclick = () => $("file").click();
  $("file").onchange = () => {
    playFile($("file").files[0]);
    $("file").value = "";
  };
  for (const kind of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(kind, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", kind === "dragover");
      if (kind === "drop") playFile(event.dataTransfer.files[0]);
    });
  }
}
