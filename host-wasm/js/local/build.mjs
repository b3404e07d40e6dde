// Usage: node host-wasm/js/local/build.mjs OUT_DIR
// Writes llama.cpp's two wasm builds, and for each the worker that wllama would make of a blob.

import { resolveObjectURL } from 'node:buffer';
import { copyFile, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Wllama } from '@wllama/wllama';

/** @type {(path: string) => URL} */
const installed = (path) => new URL(`../../../node_modules/@wllama/${path}`, import.meta.url);

/**
 * Starts to load a model, as far as the point where the worker is made.
 * @param {{ wasmPath: string, compat: boolean, jsPath?: { code: string } }} resources
 * @returns {Promise<string>}
 */
function workerCode(resources) {
  return new Promise((resolve, reject) => {
    function Worker(/** @type {string} */ url) {
      resolve(resolveObjectURL(url)?.text() ?? Promise.reject(new Error(`wllama made its worker of ${url}, which is no blob`)));
      return { postMessage() {} };
    }
    Object.assign(globalThis, { Worker });
    const wllama = new Wllama({ default: resources.wasmPath }, { cacheManager: /** @type {never} */ ({}) });
    wllama.getWorkerResources = () => resources;
    wllama.loadModel([new Blob(['GGUF'])], { n_threads: 1 }).catch(reject);
  });
}

const out = process.argv[2];
if (!out) throw new Error('usage: build.mjs OUT_DIR');
if (!('navigator' in globalThis)) Object.assign(globalThis, { navigator: { userAgent: '' } });

const code = await readFile(installed('wllama-compat/wasm/wllama.js'), 'utf8');
await writeFile(join(out, 'wllama.js'), await workerCode({ wasmPath: 'wllama.wasm', compat: false }));
await writeFile(join(out, 'wllama-compat.js'), await workerCode({ wasmPath: 'wllama-compat.wasm', compat: true, jsPath: { code } }));
await copyFile(installed('wllama/esm/wasm/wllama.wasm'), join(out, 'wllama.wasm'));
await copyFile(installed('wllama-compat/wasm/wllama.wasm'), join(out, 'wllama-compat.wasm'));
await copyFile(installed('wllama/LICENCE'), join(out, 'wllama-license.txt'));
// wllama's check for threads leaves a message channel open.
process.exit(0);
