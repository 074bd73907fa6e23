// The page's side of worker.js.

// Returns a function that calls one of wakelamp/web/browser/calls.py's. Calls end in their order.
export function startPython(facts, code, model) {
  const worker = new Worker("worker.js");
  const failure = new Promise((_, reject) => {
    worker.onerror = () => reject(new Error("The page could not start its worker."));
  });
  worker.postMessage({ facts, code, model });
  return async (name, ...args) => {
    const { port1, port2 } = new MessageChannel();
    const reply = new Promise((resolve) => (port1.onmessage = resolve));
    worker.postMessage({ name, args }, [port2]);
    const { result, error } = JSON.parse((await Promise.race([reply, failure])).data);
    port1.close();
    if (error) throw new Error(error);
    return result;
  };
}
