// Runs wakelamp/web/browser/calls.py, so that typing and listening never wait for Python.
// The first message brings the facts, the engine and the model. Each later one is a call.

// Brython keeps a dict's keys as an object's properties, so this one must be an ordinary name.
delete Object.prototype.__proto__;

const CATEGORIES = ["L", "M", "N", "P", "S", "Z", "C"].map((one) => new RegExp(`\\p{${one}}`, "u"));

async function start({ facts, code, model }) {
  const [{ Engine }, { bytesOf, fromHex }, { loadWords }] = await Promise.all(
    ["./engine.js", "./assets.js", "./words.js"].map((name) => import(name)),
  );
  const [words, engine, weights] = await Promise.all([
    loadWords(facts),
    Engine.create(code, model),
    bytesOf("g2p.bin"),
    Promise.resolve("python.js").then(importScripts),
  ]);
  self.host = {
    ...words,
    facts: JSON.stringify(facts),
    guess: engine.guesser(weights),
    compile: (phraseList) => engine.start(fromHex(phraseList)),
    model: () => Array.from(model, (byte) => String.fromCharCode(byte)).join(""),
    matchingGroups: (pattern, text) =>
      Array.from(text.matchAll(new RegExp(pattern, "g")), ({ groups }) =>
        Object.keys(groups).find((name) => groups[name] !== undefined),
      ),
    normalize: (form, text) => text.normalize(form),
    category: (letter) => CATEGORIES.find((one) => one.test(letter)).source[3],
  };
  __BRYTHON__.runPythonSource("from wakelamp.web.browser.calls import start\nstart()");
}

let started;

self.onmessage = async ({ data, ports: [reply] }) => {
  if (!reply) {
    started = start(data);
    return;
  }
  try {
    await started;
    reply.postMessage(self.host.call(data.name, JSON.stringify(data.args)));
  } catch (error) {
    reply.postMessage(JSON.stringify({ error: `The page could not start. ${error.message ?? ""}` }));
  }
};
