// Part I through the page: what the embedder sees and does. Its rules are tested in the core.

import { expect, openHost, test } from '../support/fixtures.js';
import { PROBE, mountProbe, runProbe } from '../support/probe.js';

test('host-ready comes unasked, and again with the same id for the announce', async ({ page }) => {
  const app = await runProbe(page);
  expect(app.ready).toEqual({
    v: 1,
    type: 'snug:host-ready',
    instanceId: expect.stringMatching(/^ins-/),
    protocolVersions: [1],
    capabilities: { streaming: true, db: true, auth: false, net: false, openUrl: true },
    theme: 'light',
    locale: await page.evaluate(() => navigator.language),
  });
  await app.frame.evaluate(() => window.announce({ instanceId: null, description: undefined }));
  await expect.poll(() => app.seen('host-ready')).toEqual([app.ready, app.ready]);
});

test('a request that is too large or cannot be JSON gets its error', async ({ page }) => {
  const app = await runProbe(page);
  const errors = await app.frame.evaluate(async () => {
    const cycle = {};
    cycle.self = cycle;
    const answers = await Promise.all([
      window.ask('go', { state: 'a'.repeat(262_144) }),
      window.db('kvSet', { key: 'k', value: 'a'.repeat(8_388_608) }),
      window.db('kvSet', { key: 'k', value: cycle }),
      window.exec('SELECT ?', [1n]),
    ]);
    return answers.map(({ error }) => [error.code, error.retryable]);
  });
  expect(errors).toEqual(Array.from({ length: 4 }, () => ['HOST_ERROR', false]));
  await expect(page.getByRole('alert')).toContainText('at most 8388608 bytes');
  expect(await app.db('kvSet', { key: 'k', value: 'a'.repeat(8_000_000) })).toMatchObject({ ok: true });
});

test("the theme follows the system's until the embedder sets one", async ({ page }) => {
  const app = await runProbe(page);
  const themes = async () => (await app.seen('host-event')).map(({ event, data }) => `${event} ${data.theme}`);
  await page.emulateMedia({ colorScheme: 'dark' });
  await expect.poll(themes).toEqual(['theme-change dark']);
  await app.view.evaluate((view) => view.setTheme('light'));
  await expect.poll(themes).toEqual(['theme-change dark', 'theme-change light']);
  expect((await mountProbe(page, app.id)).ready.theme).toBe('dark');
});

test('an app hears when its page is hidden, and the page hears its height', async ({ page }) => {
  const app = await runProbe(page);
  // A headless browser never hides a page.
  await page.evaluate(() => {
    Object.defineProperty(document, 'hidden', { value: true });
    document.dispatchEvent(new Event('visibilitychange'));
  });
  await expect.poll(() => app.seen('host-event')).toMatchObject([{ event: 'visibility', data: { visible: false } }]);

  await app.frame.evaluate(() => ['tall', -1, 321].forEach((height) => window.post('app-event', { event: 'resize', data: { height } })));
  await expect.poll(() => app.events('resize')).toEqual([{ height: 321 }]);
});

test("open-url shows the whole address in the host's dialog and opens it on a click", async ({ page, context }) => {
  await context.route('https://docs.example/**', (route) => route.fulfill({ contentType: 'text/html', body: 'docs' }));
  const app = await runProbe(page);
  const open = () => app.frame.evaluate(() => window.request('open-url-request', { url: 'https://docs.example/<b>?q=1' }));

  const declined = open();
  await expect(page.getByRole('dialog')).toContainText('https://docs.example/%3Cb%3E?q=1');
  await page.screenshot({ path: test.info().outputPath('dialog.png') });
  await page.keyboard.press('Enter');
  expect((await declined).status).toBe('declined');

  const [opened, popup] = [open(), context.waitForEvent('page')];
  await page.getByRole('button', { name: 'Open' }).click();
  expect((await opened).status).toBe('opened');
  await expect((await popup).locator('body')).toHaveText('docs');
  expect(await (await popup).evaluate(() => [window.opener, document.referrer])).toEqual([null, '']);

  open().catch(() => {});
  await expect(page.getByRole('dialog')).toBeVisible();
  await app.view.evaluate((view) => view.unmount());
  await expect(page.getByRole('dialog')).toHaveCount(0);
});

test("the embedder's confirm replaces the dialog, and only true allows", async ({ page }) => {
  await openHost(page, () => ({ confirm: (question) => (window.asked = question) }));
  const app = await runProbe(page);
  const result = await app.frame.evaluate(() => window.request('open-url-request', { url: 'https://docs.example/' }));
  expect(result.status).toBe('declined');
  expect(await page.evaluate(() => window.asked)).toEqual({ kind: 'open-url', url: 'https://docs.example/', app: { id: app.id, name: 'Probe' } });
});

test('a running app starts again on its new version, with its data', async ({ page }) => {
  const app = await runProbe(page);
  await app.db('kvSet', { key: 'k', value: 'kept' });
  const html = `${PROBE}<script>ready.then(() => db('kvGet', { key: 'k' })).then(({ value }) => document.body.append('2: ' + value))</script>`;
  expect(await page.evaluate((args) => window.host.update(...args), [app.id, { html }])).toMatchObject({ version: 2 });
  const body = page.frameLocator('iframe').frameLocator('iframe').locator('body');
  await expect(body).toContainText('2: kept');

  await page.evaluate((id) => window.host.revert(id, 1), app.id);
  await expect(body).toHaveText('A bare app that tests drive frame by frame.', { useInnerText: true });
  await page.evaluate((id) => window.host.remove(id), app.id);
  await expect(page.getByRole('alert')).toContainText('This app was removed.');
  await expect(page.locator('iframe')).toHaveCount(0);
});

test('a failure is an Error with a stable code', async ({ page, site }) => {
  await openHost(page);
  const failure = (work) => page.evaluate(`(${work})().then(() => 'no failure', (error) => error instanceof Error && error.code + ': ' + error.message)`);
  expect(await failure(() => window.host.mount('nobody', document.body))).toMatch(/^NOT_FOUND/);
  expect(await page.locator('body > *').count()).toBe(0);
  expect(await failure(() => window.host.install({}))).toMatch(/^INVALID.*`html`/);
  expect(await failure(() => window.host.install({ html: '<p>', connections: [{ slot: 'a' }] }))).toMatch(/^INVALID.*provider/);
  expect(await failure(() => window.host.install({ html: 7 }))).toMatch(/^INVALID.*`html`.*expected a string/);
  expect(await failure(() => window.host.revert('a', '1'))).toMatch(/^INVALID.*`version`/);
  expect(await failure(async () => (await import('/snug.js')).openHost({ model: 'gpt' }))).toMatch(/^INVALID.*`model`: .*expected an object$/);
  expect(await failure(async () => (await import('/snug.js')).openHost({ relay: { url: 41420 } }))).toMatch(/^INVALID.*`relay\.url`/);
  expect(await failure(() => window.host.close().then(() => window.host.apps()))).toMatch(/^CLOSED/);
  expect(await failure(async () => (await import('/snug.js')).openHost({ relay: { url: location.origin } }))).toMatch(/^NOT_PAIRED/);

  for (const path of ['/snug_worker_bg.wasm', '/worker.js']) {
    site.override(path, () => ({ status: 404, body: '' }));
    expect(await failure(async () => (await import('/snug.js')).openHost())).toMatch(new RegExp(`^SETUP.*${path}`));
  }
});

test('user files of different names share nothing', async ({ page }) => {
  await runProbe(page);
  await openHost(page, { name: 'Default' });
  expect(await page.evaluate(() => window.host.apps())).toEqual([]);
});

test('a message past the limit of the port stops its app', async ({ page }) => {
  const app = await runProbe(page);
  const send = (length) =>
    app.frame.evaluate((units) => {
      // The prelude would not send it, so its next message is replaced.
      const { postMessage } = MessagePort.prototype;
      MessagePort.prototype.postMessage = function () {
        MessagePort.prototype.postMessage = postMessage;
        this.postMessage(' '.repeat(units));
      };
      window.post('app-event', { event: 'swapped' });
    }, length);
  await send(2 ** 25);
  expect(await app.rows('SELECT 1')).toEqual([[1]]);
  await send(2 ** 25 + 1);
  await expect.poll(() => app.events('stopped')).toMatchObject([{ message: expect.stringContaining('33554432 characters') }]);
});
