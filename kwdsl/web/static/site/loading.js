// Downloads Python and the game, and resumes the snapshot in which they are already running.

import { started, unpack } from "./python.js";

/** @import { Settings } from "./main.js" */

const get = fetch.bind(self);

/**
 * @param {string} base The site's address.
 * @param {Pick<Settings, "downloads" | "runtime">} settings
 * @param {(loaded: number, total: number) => void} onProgress
 */
export async function resumed(base, { downloads, runtime }, onProgress) {
  const total = Object.entries(downloads).reduce((sum, [name, [, size]]) => sum + (name === "pictures" ? 0 : size), 0);
  let [loaded, shown] = [0, 0];
  /** @param {number} bytes */
  function count(bytes) {
    loaded += bytes;
    if (loaded < total && loaded - shown < total / 100) return;
    shown = loaded;
    onProgress(loaded, total);
  }

  /** @type {(error: unknown) => void} Pyodide only logs a download that fails, and then waits for ever. */
  let fail = () => {};
  const failure = new Promise((_, reject) => (fail = reject));
  /** @param {string} name */
  async function download(name, onBytes = count) {
    const [path] = downloads[name];
    const response = await get(new URL(path, base));
    if (!response.ok || !response.body) throw new Error(`${path} is missing from the site (${response.status}).`);
    const counting = new TransformStream({
      transform: (chunk, next) => (onBytes(chunk.length), next.enqueue(chunk)),
    });
    const unpacking = new DecompressionStream("gzip");
    response.body
      .pipeThrough(counting)
      .pipeTo(unpacking.writable)
      .catch(() => fail(new Error(`${path} was cut short, or is damaged.`)));
    return new Response(unpacking.readable, { headers: { "Content-Type": "application/wasm" } });
  }
  const bytesOf = async (/** @type {Promise<Response>} */ response) =>
    new Uint8Array(await (await response).arrayBuffer());

  const [wasm, stdlib] = [download("wasm"), download("stdlib")];
  const [module, memory, files, extension] = ["module", "memory", "files", "extension"].map((name) =>
    bytesOf(download(name)),
  );
  for (const one of [wasm, stdlib, module, memory, files, extension]) one.catch(fail);
  // Pyodide fetches these two itself, and has no setting for compressed copies. It is given no other way out.
  self.fetch = (address) => {
    const given = { "pyodide.asm.wasm": wasm, "python_stdlib.zip": stdlib }[String(address).replace(/.*\//, "")];
    return given ?? Promise.reject(new Error(`${address} is not part of this site.`));
  };

  const indexURL = new URL(`${runtime}/`, base).href;
  const start = async () => {
    const [{ loadPyodide }, { default: createModule }] = await Promise.all([
      import(`${indexURL}pyodide.js`),
      module.then((code) => import(URL.createObjectURL(new Blob([code], { type: "text/javascript" })))),
    ]);
    return started({ loadPyodide, createModule, indexURL, files, extension, memory });
  };
  const python = await Promise.race([start(), failure]);
  /** @type {Promise<void> | undefined} */
  let pictures;
  return {
    host: python.globals.get("host"),
    /** A picture of the printed map may be large, so it comes only once a table asks for it. */
    async loadPictures() {
      if (!downloads.pictures) return;
      pictures ??= bytesOf(download("pictures", () => {})).then((bundle) => unpack(python.FS, bundle));
      await pictures.catch(() => (pictures = undefined));
    },
  };
}
