// Recordings that are dropped or chosen. They are heard one by one, as fast as the engine runs, by
// an engine of their own. Each keeps the choices that held when its turn came.

import { decoded, monoPart } from "./decoding.js";
import { $, element } from "./dom.js";
import { RATE_HZ, STEP_MS } from "./engine.js";
import { clock, heardRow } from "./heard.js";

const PART_SAMPLES = RATE_HZ / 2;

// Lets the page answer the visitor. A timer would crawl while its tab is hidden.
function nextTask() {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(null);
  return new Promise((resolve) => (port1.onmessage = resolve)).finally(() => port1.close());
}

const forName = (name) => name && ` for “${name}”`;
const counted = (count, one, many) => `${count} ${count === 1 ? one : many}`;

// What the page shows of one recording.
class Card {
  isRemoved = false;
  commands = 0;
  misses = 0;

  constructor(file) {
    const remove = element("button", "Remove", "small");
    remove.ariaLabel = `Remove ${file.name}`;
    this.status = element("p", "", "quiet");
    this.progress = Object.assign(element("progress"), { ariaLabel: file.name });
    this.list = element("ol", [], "heard");
    const heading = element("header", [element("h2", file.name), remove]);
    this.card = element("article", [heading, this.status, this.progress, this.list]);
    remove.onclick = () => {
      this.isRemoved = true;
      this.card.remove();
      $("choose").focus();
    };
    this.say("Waiting for its turn…");
  }

  say(text) {
    this.status.textContent = text;
  }

  add(found, outcome) {
    this[found.counts ? "commands" : "misses"]++;
    this.list.append(heardRow(found, outcome, { hasTime: true }));
  }

  end(text, className = "") {
    this.progress.remove();
    Object.assign(this.status, { role: "status", className });
    this.say(text);
  }

  summary({ name, sensitivity }, lengthS) {
    const commands = this.commands ? counted(this.commands, "command", "commands") : "No command";
    const misses = this.misses ? `, and ${counted(this.misses, "near miss", "near misses")}` : "";
    return `${commands}${forName(name)} in ${clock(lengthS)}${misses}, at sensitivity ${sensitivity.toFixed(2)}.`;
  }
}

async function hear(file, card, { newEngine, stage, tailS }, definition) {
  if (card.isRemoved) return;
  if (definition.state.startsWith("bad")) card.say("Waiting for a name and wordings that work…");
  const lamp = await definition.ready();
  if (card.isRemoved) return;
  card.say("Reading it…");
  const buffer = await decoded(file);
  const engine = await newEngine({
    step: () => stage.advance(STEP_MS),
    name() {},
    candidate() {},
    event: (found) => card.add(found, found.counts && stage.obey(found)),
  });
  engine.start(lamp.phraseList);
  for (let start = 0; start < buffer.length; start += PART_SAMPLES) {
    card.progress.value = start / buffer.length;
    card.say(`Listening${forName(lamp.name)}: ${clock(start / RATE_HZ)} of ${clock(buffer.duration)}`);
    engine.feed(monoPart(buffer, start, Math.min(buffer.length, start + PART_SAMPLES)));
    await nextTask();
    if (card.isRemoved) return;
  }
  engine.feed(new Float32Array(Math.round(tailS * RATE_HZ)));
  card.end(card.summary(lamp, buffer.duration));
}

// `loading` is a promise of what hearing needs. Recordings are taken before that, and wait for it.
export function offerRecordings(loading, definition) {
  let queue = Promise.resolve();

  function take(files) {
    const cards = [...files].map((file) => {
      const card = new Card(file);
      if (definition.state === "loading") card.say("Waiting for the page to load…");
      queue = queue
        .then(async () => hear(file, card, await loading, definition))
        .catch((error) => card.end(error.message, "notice"));
      return card.card;
    });
    $("recordings").prepend(...cards);
    cards[0]?.scrollIntoView({ block: "nearest" });
  }

  $("choose").disabled = false;
  $("choose").onclick = () => $("file").click();
  $("file").onchange = () => {
    take($("file").files);
    $("file").value = "";
  };
  for (const kind of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(kind, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", kind === "dragover");
      if (kind === "drop") take(event.dataTransfer.files);
    });
  }
}
