import { compute } from "./compute.js";

function computeInWorker(job) {
  const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  worker.postMessage(job);
  return new Promise((resolve, reject) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = ({ message }) => reject(new Error(message));
  });
}

// As text, since a driver passes long arrays slowly.
window.run = async (where, job) =>
  JSON.stringify(await (where === "page" ? compute : computeInWorker)(JSON.parse(job)));
