// What browser tests share. Import `test` and `expect` from here.
//
// - `site`: see site.js. Each test has its own, and so its own origin and storage.
// - `context`, `page`: a browser with its profile on disk, since a private one keeps OPFS in memory.
//   The page is blank until `openHost(page)` or `page.goto('/')`.
// - `restart()`: closes the browser, starts it again on the same profile, and gives a new page.

import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test as base, expect } from '@playwright/test';
import { startSite } from './site.js';

export { expect };

const sites = new WeakMap();

export const test = base.extend({
  site: async ({}, use) => {
    const site = await startSite();
    await use(site);
    await site.close();
  },

  profile: async ({ playwright, launchOptions, headless, viewport, hasTouch, serviceWorkers, site }, use) => {
    const folder = await mkdtemp(join(tmpdir(), 'snug-profile-'));
    const profile = {
      folder,
      async start() {
        await profile.context?.close();
        const options = { ...launchOptions, headless, viewport, hasTouch, serviceWorkers, baseURL: site.url };
        profile.context = await playwright.chromium.launchPersistentContext(folder, options);
        sites.set(profile.context, site);
        return profile.context.pages()[0];
      },
    };
    await profile.start();
    await use(profile);
    await profile.context.close();
    await rm(folder, { recursive: true, force: true, maxRetries: 5 });
  },

  context: ({ profile }, use) => use(profile.context),
  page: ({ context }, use) => use(context.pages()[0]),
  restart: ({ profile }, use) => use(profile.start),
});

/**
 * Sets `window.host`, on the site's blank page unless the page is somewhere already. `options` is
 * plain data, or a function that makes the options in the page (for `model` and `confirm` callbacks).
 */
export async function openHost(page, options = {}) {
  if (page.url() === 'about:blank') await page.goto(sites.get(page.context()).url);
  const made = typeof options === 'function' ? await page.evaluateHandle(options) : options;
  await page.evaluate(async (given) => {
    const snug = await import('/snug.js');
    window.host = await snug.openHost(given);
  }, made);
}

/** Installs and mounts an app, opening the host if need be. `extras` go to `host.install`. */
export async function runApp(page, html, extras = {}) {
  if (!(await page.evaluate(() => 'host' in window))) await openHost(page);
  const { id } = await page.evaluate((source) => window.host.install(source), { html, ...extras });
  return mountApp(page, id);
}

/**
 * Mounts an app in a new `.stage` element and waits for its document to load. Gives:
 * - `id`, and `frame`: the app's own Frame.
 * - `view`, `stage`: handles to the view and its element.
 * - `events(type)`: the `detail` of each view event of that type so far. Use it with `expect.poll`.
 */
export async function mountApp(page, id, options = {}) {
  const app = await startApp(page, id, options);
  const wrapper = await app.stage.waitForSelector('iframe', { state: 'attached' });
  const inner = await (await wrapper.contentFrame()).waitForSelector('iframe', { state: 'attached' });
  const frame = await inner.contentFrame();
  await frame.waitForFunction(() => location.href.startsWith('about:srcdoc') && document.readyState === 'complete');
  return { ...app, frame };
}

/** Like `mountApp` but without `frame`, for an app that may stop before it has loaded. */
export async function startApp(page, id, options = {}) {
  const mounted = await page.evaluateHandle(
    async ([appId, given]) => {
      const stage = document.body.appendChild(Object.assign(document.createElement('div'), { className: 'stage' }));
      const view = await window.host.mount(appId, stage, given);
      const seen = { problem: [], stopped: [], resize: [], 'app-event': [] };
      for (const type of Object.keys(seen)) view.addEventListener(type, (event) => seen[type].push(event.detail));
      return { stage, view, seen };
    },
    [id, options],
  );
  return {
    id,
    view: await mounted.getProperty('view'),
    stage: (await mounted.getProperty('stage')).asElement(),
    events: (type) => mounted.evaluate(({ seen }, wanted) => seen[wanted], type),
  };
}

/** SIGKILL for every process of this test's own browser. */
export async function kill(page) {
  const session = await page.context().browser().newBrowserCDPSession();
  const { processInfo } = await session.send('SystemInfo.getProcessInfo');
  const closed = page.context().waitForEvent('close');
  // The browser leads a process group of its own, which holds its renderers too.
  process.kill(-processInfo.find(({ type }) => type === 'browser').id, 'SIGKILL');
  await closed;
}

/** Makes one of the host's workers die as a trap would. */
export const crashWorker = (worker) => worker.evaluate(() => void setTimeout(() => { throw new Error('out of memory'); }));
