// llama.cpp as wasm, under the site's strict policy.

import { expect, openHost, test } from '../support/fixtures.js';
import { runProbe } from '../support/probe.js';
import { tinyGguf } from './tiny-gguf.js';

const CHOICE = { responseSchema: { colour: 'red | blue', message: 'yes | no' } };
const IN_FORM = { colour: expect.stringMatching(/^(red|blue)$/), message: expect.stringMatching(/^(yes|no)$/) };

const serveModel = (site, body = tinyGguf()) => site.override('/tiny.gguf', () => ({ status: 200, body }));
const add = (page, url) => page.evaluate((source) => window.host.addPageModel(source).catch(({ code, message }) => `${code} ${message}`), url);

test('a model in the page is fetched at the first turn, answers in form, and is kept', async ({ page, site }) => {
  serveModel(site);
  const model = { kind: 'page', model: `${site.url}/tiny.gguf` };
  await openHost(page, { model });
  const shares = await page.evaluateHandle(() => {
    const seen = [];
    window.host.addEventListener('model-progress', ({ detail }) => seen.push(detail.share));
    return seen;
  });
  const app = await runProbe(page);
  const fetched = () => site.served.map(({ path }) => path).filter((path) => /gguf|llama|local-/.test(path));
  expect(fetched()).toEqual([]);

  expect((await app.ask('pick', CHOICE)).data).toEqual(IN_FORM);
  expect(fetched()).toEqual(['/local-model.js', '/tiny.gguf', '/wllama.js', '/wllama.wasm']);
  expect((await shares.jsonValue()).at(-1)).toBe(1);
  const [usage] = await page.evaluate(() => window.host.usage());
  expect(usage).toMatchObject({ calls: 1, estimatedTokens: 0 });
  expect(usage.inputTokens).toBeGreaterThan(500);

  // The second worker reaches the same model, and neither needs its address again.
  site.override('/tiny.gguf');
  await page.evaluate(() => window.host.close());
  await openHost(page);
  const trial = await page.evaluate((endpoint) => window.host.testModel(endpoint), model);
  expect(trial.reply).toMatch(/^\{\s*"message"/);
  expect(await page.evaluate(() => window.host.pageModels())).toEqual([{ model: model.model, bytes: tinyGguf().length }]);
  await page.evaluate((name) => window.host.removePageModel(name), model.model);
  expect(await add(page, model.model)).toContain('status 404');
});

test('a download that was stopped starts again only once the model has been added @full', async ({ page, site }) => {
  const model = `${site.url}/tiny.gguf`;
  const asked = new Promise((resolve) => site.override('/tiny.gguf', () => new Promise(() => resolve())));
  await openHost(page, { model: { kind: 'page', model } });
  const app = await runProbe(page);
  const waiting = app.ask('pick', CHOICE);
  await asked;
  await page.evaluate((name) => window.host.removePageModel(name), model);
  serveModel(site);
  for (const turn of [await waiting, await app.ask('pick', CHOICE)]) expect(turn.error.message).toContain('was stopped');

  expect(await add(page, model)).toBe(model);
  // As when the browser needs the room.
  await page.evaluate(() => caches.delete('snug-models'));
  expect((await app.ask('pick', CHOICE)).data).toEqual(IN_FORM);
});

test('what is not a whole model is refused with its cause @full', async ({ page, site }) => {
  await openHost(page);
  serveModel(site, Buffer.from('<!doctype html>Sign in'));
  expect(await add(page, `${site.url}/tiny.gguf`)).toContain('is not a GGUF file');
  expect(await add(page, 'llama3')).toContain('the http(s) address');
  expect(await page.evaluate(() => window.host.pageModels())).toEqual([]);

  serveModel(site, tinyGguf().subarray(0, 20_000));
  await page.evaluate((model) => window.host.setModel({ kind: 'page', model }), `${site.url}/tiny.gguf`);
  const app = await runProbe(page);
  expect((await app.ask('pick', CHOICE)).error.message).toContain('could not be loaded');
  await page.evaluate(() => window.host.setModel({ kind: 'page', model: 'gone.gguf' }));
  expect((await app.ask('pick', CHOICE)).error.message).toContain('is not in this browser');
});

test('a browser without JSPI runs the compatible build from the same site, and a turn can be cancelled @full', async ({ page, site }) => {
  for (const path of ['/local-model.js', '/wllama-compat.js']) site.override(path, ({ body }) => ({ body: `delete WebAssembly.Suspending;${body}` }));
  serveModel(site);
  await openHost(page, { model: { kind: 'page', model: `${site.url}/tiny.gguf` } });
  const app = await runProbe(page);
  const rambling = app.ask('go', { requestId: 'r', responseSchema: Object.fromEntries([...'abcdefghij'].map((key) => [key, 'string'])) });
  await app.frame.evaluate(() => new Promise((resolve) => addEventListener('message', () => resolve(window.post('app-cancel', { requestId: 'r' })), { once: true })));
  expect((await rambling).error.code).toBe('CANCELLED');
  expect((await app.ask('pick', CHOICE)).data).toEqual(IN_FORM);
  expect(site.served.map(({ path }) => path).filter((path) => path.includes('llama'))).toEqual(['/wllama-compat.js', '/wllama-compat.wasm']);
});
