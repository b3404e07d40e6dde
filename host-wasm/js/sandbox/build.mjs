// Usage: node host-wasm/js/sandbox/build.mjs OUT_DIR
// Writes sandbox.html, with the prelude inside, and the libraries that ship with the host.

import { copyFile, mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

/** @type {(path: string) => string} */
const near = (path) => fileURLToPath(new URL(path, import.meta.url));

/**
 * One line of JavaScript that is safe inside a `<script>` element.
 * @param {string} entry
 * @param {import('esbuild').BuildOptions} options
 * @returns {Promise<string>}
 */
async function inlineScript(entry, options) {
  const { outputFiles = [] } = await build({
    entryPoints: [near(entry)],
    bundle: true,
    minify: true,
    write: false,
    format: 'iife',
    target: 'es2022',
    supported: { 'template-literal': false },
    ...options,
  });
  const code = outputFiles.map((file) => file.text.trim()).join('');
  if (/\n|<!--|<\/script/i.test(code)) throw new Error(`${entry} does not fit on one line of a script element`);
  return code;
}

/** @type {(out: string) => Promise<void>} */
async function writePage(out) {
  const prelude = await inlineScript('../prelude/index.ts', { inject: [near('../prelude/globals.ts')] });
  const script = await inlineScript('index.ts', { define: { PRELUDE: JSON.stringify(prelude) } });
  const page = await readFile(near('sandbox.html'), 'utf8');
  await writeFile(join(out, 'sandbox.html'), page.replace('<script>', (tag) => tag + script));
}

/** @type {(out: string) => Promise<void>} */
async function copyLibraries(out) {
  /** @type {{ npm: string, version: string, license: string, files: { name: string, paths: string[] }[] }[]} */
  const libraries = JSON.parse(await readFile(near('../../linker/shipped.json'), 'utf8'));
  const licenses = await Promise.all(
    libraries.map(async ({ npm, version, license, files }) => {
      const root = near(`../../../node_modules/${npm}`);
      const installed = JSON.parse(await readFile(join(root, 'package.json'), 'utf8')).version;
      if (installed !== version) throw new Error(`shipped.json names ${npm} ${version}, but ${installed} is installed`);
      await Promise.all(files.map(({ name, paths }) => copyFile(join(root, paths[0]), join(out, name))));
      return `${npm} ${version}\n\n${await readFile(join(root, license), 'utf8')}`;
    }),
  );
  await writeFile(join(out, 'library-licenses.txt'), licenses.join('\n\n'));
}

const out = process.argv[2];
if (!out) throw new Error('usage: build.mjs OUT_DIR');
await mkdir(out, { recursive: true });
await Promise.all([writePage(out), copyLibraries(out)]);
