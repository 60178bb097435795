// Starts Pyodide: afresh in Node, which takes a snapshot of its memory, or from that snapshot in a browser.
//
// Snapshots are not a public part of Pyodide, and know nothing of compiled extensions. A snapshot holds addresses in
// memory and indices into the table of functions, so both starts must lay those out alike, whatever the engine.
// That is why the version of Pyodide is pinned.

const EXTENSION = "/lib/python3.14/site-packages/pydantic_core/_pydantic_core.cpython-314-wasm32-emscripten.so";
/** The extension's functions start at a multiple of this, since engines differ in how many Pyodide adds before them. */
const TABLE_STEP = 1024;

/**
 * @typedef {object} Parts
 * @property {(options: object) => Promise<any>} loadPyodide
 * @property {(settings: object) => Promise<any>} createModule
 * @property {string} indexURL Where Pyodide looks for its WebAssembly and its standard library.
 * @property {Promise<Uint8Array>} files
 * @property {Promise<Uint8Array>} extension
 * @property {Promise<Uint8Array>} [memory]
 */

/** @param {Parts} parts */
export function started({ loadPyodide, createModule, indexURL, files, extension, memory }) {
  /** @param {any} module */
  async function prepare(module) {
    module.addRunDependency("kwdsl");
    unpack(module.FS, await files);
    module.FS.mkdirTree(EXTENSION.replace(/\/[^/]*$/, ""));
    const binary = await extension;
    module.FS.writeFile(EXTENSION, binary, { canOwn: true });
    module.wasmTable.grow(TABLE_STEP - (module.wasmTable.length % TABLE_STEP));
    // Before `malloc` is in use, a library's data always goes to the same address.
    const exports = await module.loadWebAssemblyModule(binary, { loadAsync: true }, EXTENSION, {});
    module.LDSO.loadedLibsByName[EXTENSION] = { name: EXTENSION, exports, refcount: Infinity, global: false };
    module.removeRunDependency("kwdsl");
  }

  /** @param {any} settings */
  async function createPyodideModule(settings) {
    /** @type {PromiseLike<never>} Emscripten would wait for ever for a step that has failed. */
    const failure = new Promise((_, reject) => {
      settings.preRun = [...settings.preRun, (/** @type {any} */ module) => prepare(module).catch(reject)];
    });
    const module = await Promise.race([createModule(settings), failure]);
    const restore = module.API.restoreSnapshot;
    module.API.restoreSnapshot = (/** @type {Uint8Array} */ snapshot) => {
      // Python calls C through a trampoline that only some engines can build. This engine's must outlast the snapshot.
      const trampoline = (module.__PyRuntime + module.HEAP32[module.__PyEM_EMSCRIPTEN_TRAMPOLINE_OFFSET / 4]) / 4;
      const own = module.HEAP32[trampoline];
      if (snapshot.length > module.HEAP8.length) module.growMemory(snapshot.length);
      const restored = restore(snapshot);
      module.HEAP32[trampoline] = own;
      return restored;
    };
    return module;
  }

  return loadPyodide({
    indexURL,
    createPyodideModule,
    // No package is loaded through Pyodide, so it needs no list of them, and has no reason to ask another host.
    lockFileContents: { info: { abi_version: "2026_0" }, packages: {} },
    packageBaseUrl: indexURL,
    args: ["-OO"], // The standard library's docstrings would be in the snapshot.
    // Or the snapshot would hold the path of the program that took it.
    _sysExecutable: "/python",
    ...(memory ? { _loadSnapshot: memory } : { _makeSnapshot: true }),
  });
}

/**
 * @param {any} fileSystem
 * @param {Uint8Array} bundle A line of JSON with each file's path and size, and then their contents.
 */
export function unpack(fileSystem, bundle) {
  let start = bundle.indexOf("\n".charCodeAt(0)) + 1;
  for (const [path, size] of JSON.parse(new TextDecoder().decode(bundle.subarray(0, start)))) {
    fileSystem.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    fileSystem.writeFile(path, bundle.subarray(start, (start += size)), { canOwn: true });
  }
}
