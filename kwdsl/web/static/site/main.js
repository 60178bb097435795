// Starts a published site. The worker starts first, and the pages' own modules load while it does.

import { useTransport } from "../api.js";
import { $ } from "../dom.js";
import { WorkerTransport } from "./transport.js";

/**
 * @typedef {object} Settings What `kwdsl publish` wrote in the page.
 * @property {string} title
 * @property {string[]} ticked
 * @property {Record<string, [path: string, bytes: number]>} downloads
 * @property {string} runtime The folder that holds Pyodide.
 */

/** @param {number} bytes */
const megabytes = (bytes) => (bytes / 1e6).toFixed(1);

/** @param {Settings} settings */
export async function launch(settings) {
  const [step, bar] = [$("step"), /** @type {HTMLProgressElement} */ (document.querySelector("progress"))];
  const isLinked = new URLSearchParams(location.hash.slice(1)).has("position");
  const transport = new WorkerTransport(settings, isLinked, (loaded, total) => {
    step.textContent =
      loaded < total ? `Loading: ${megabytes(loaded)} of ${megabytes(total)} MB` : "Starting the referee…";
    if (loaded < total) bar.value = loaded / total;
    else bar.removeAttribute("value");
  });
  const [{ showPage }, isKept] = await Promise.all([import("./pages.js"), transport.ready]);
  useTransport(transport, { isKept, isLinked, positionAt: (seat, at) => transport.positionAt(seat, at) });
  step.textContent = "Setting out the game…";
  await showPage(settings, transport);
}
