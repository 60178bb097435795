// node bake.mjs PYODIDE [SNAPSHOT]: runs script.py under Pyodide, and copies out the /made.zip that it writes.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { pathToFileURL } from "node:url";
import { started } from "./python.mjs";

/** What has been freed would be a large part of the snapshot. It is found by allocating until the heap has to grow. */
function clearFreeMemory(module) {
  const [end, blocks] = [module._sbrk(0), []];
  for (let size = 1 << 16; size >= 16; size >>= 1) {
    const top = module._sbrk(0);
    for (let block = 0; block < end && module._sbrk(0) === top;) {
      blocks.push((block = module._malloc(size)));
      module.HEAP8.fill(0, block, block + size);
    }
  }
  for (const block of blocks) module._free(block);
}

const [folder, snapshot] = process.argv.slice(2);
const imported = (name) => import(pathToFileURL(join(folder, name)).href);
try {
  const python = await started({
    loadPyodide: (await imported("pyodide.mjs")).loadPyodide,
    createModule: (await imported("pyodide.asm.mjs")).default,
    indexURL: folder,
    files: Promise.resolve(new Uint8Array(readFileSync("files"))),
    extension: Promise.resolve(new Uint8Array(readFileSync("extension"))),
  });
  python.runPython(readFileSync("script.py", "utf8"));
  writeFileSync("made.zip", python.FS.readFile("/made.zip"));
  if (snapshot) {
    clearFreeMemory(python._module);
    writeFileSync(snapshot, python.makeMemorySnapshot());
  }
} catch (error) {
  // Left to itself, Node would quote the whole minified runtime.
  console.error(error.message ?? error);
  process.exit(1);
}
