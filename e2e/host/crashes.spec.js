// What an app or a file can do to a worker, and what the host does when one dies all the same.

import { crashWorker, expect, openHost, test } from '../support/fixtures.js';
import { PROBE, chain, mountProbe, runProbe } from '../support/probe.js';

async function crash(page, app) {
  await crashWorker(page.workers().at(-1));
  await expect.poll(() => app.events('stopped')).toMatchObject([{ reason: 'failed', message: expect.stringContaining('stopped after an error') }]);
}

test('when its worker dies, the host fails what was under way and serves what comes next', async ({ page }) => {
  await openHost(page, () => ({ model: (_, { signal }) => new Promise(() => (window.turn = signal)), confirm: () => new Promise(() => {}) }));
  const [guilty, other] = [await runProbe(page), await runProbe(page)];
  await other.db('kvSet', { key: 'k', value: 'kept' });
  const owed = [other.ask('think'), other.frame.evaluate(() => window.request('open-url-request', { url: 'https://example.test/' }))];
  await page.waitForFunction(() => window.turn);
  await page.evaluate(async (view) => {
    // While the page holds the lock on the list of apps, a call that needs it stays under way.
    let release;
    await new Promise((held) => navigator.locks.request('snug/default/hub', () => new Promise((done) => held((release = done)))));
    window.underWay = window.host.apps().catch(({ code }) => code).finally(release);
    window.next = new Promise((resolve) => view.addEventListener('stopped', () => resolve(window.host.apps())));
  }, guilty.view);
  await crash(page, guilty);

  expect(await page.evaluate(async () => [await window.underWay, (await window.next).length, window.turn.aborted])).toEqual(['CLOSED', 2, true]);
  const error = { code: 'HOST_ERROR', message: expect.stringContaining('stopped after an error'), retryable: false };
  expect(await Promise.all([...owed, other.db('kvSet', { key: 'k', value: 'too late' })])).toMatchObject([
    { v: 1, type: 'snug:app-response', ok: false, error },
    { v: 1, type: 'snug:open-url-result', status: 'refused' },
    { v: 1, type: 'snug:db-response', ok: false, error },
  ]);
  // What had its answer gets no second one.
  expect((await other.seen('db-response')).map(({ ok }) => ok)).toEqual([true, false]);
  await page.screenshot({ path: test.info().outputPath('stopped.png') });
  await other.stage.evaluate((stage) => stage.classList.add('other'));
  await page.locator('.other').getByRole('button', { name: 'Restart' }).click();
  const body = page.frameLocator('.other iframe').frameLocator('iframe').locator('body');
  expect(await body.evaluate(() => window.ready.then(() => window.db('kvGet', { key: 'k' })))).toMatchObject({ value: 'kept' });
});

test('an app that was still starting when its worker died does not run, and can be started again', async ({ page, site }) => {
  await page.addInitScript(() => {
    window.Worker = class extends Worker {
      constructor(...parameters) {
        super(...parameters);
        this.addEventListener('message', ({ data }) => (window.isAnswered ||= data.answer?.includes('"launch"')));
      }
    };
  });
  await openHost(page);
  const { id } = await page.evaluate((html) => window.host.install({ html }), PROBE);
  let release;
  const held = new Promise((resolve) => (release = resolve));
  site.override('/sandbox.html', () => held);
  const mounted = page.evaluate((app) => window.host.mount(app, document.body).then(() => {}), id);
  await expect.poll(() => page.evaluate(() => window.isAnswered)).toBe(true);
  await crashWorker(page.workers().at(-1));
  await mounted;
  await expect(page.getByRole('alert')).toContainText('stopped after an error');
  await expect(page.locator('iframe')).toHaveCount(0);

  release();
  await page.getByRole('button', { name: 'Restart' }).click();
  await expect(page.frameLocator('iframe').frameLocator('iframe').locator('p')).toBeVisible();
});

test('SQL that overflows the stack is answered, and loses nothing', async ({ page }) => {
  const app = await runProbe(page);
  await app.rows("CREATE TABLE t AS SELECT 7 AS a");
  const deep = (n) => `c${n} AS (SELECT ${'~'.repeat(300)}a AS a FROM c${n - 1})`;
  expect(await app.exec(`WITH c0 AS (SELECT a FROM t), ${chain(100, deep)} SELECT a FROM c100`)).toMatchObject({ ok: false, error: { code: 'HOST_ERROR' } });
  expect(await (await mountProbe(page, app.id)).rows('SELECT a FROM t')).toEqual([[7]]);
});

test('a protected file is unlocked again after a crash, and closed if that cannot be done @full', async ({ page, context }) => {
  const { id } = await runProbe(page);
  await page.evaluate(() => window.host.protect('first').then(() => window.host.changePassphrase('second')));
  const app = await mountProbe(page, id);
  await app.db('kvSet', { key: 'k', value: 'kept' });
  await crash(page, app);
  const again = await mountProbe(page, id);
  expect((await again.db('kvGet', { key: 'k' })).value).toBe('kept');

  const elsewhere = await context.newPage();
  await openHost(elsewhere, { passphrase: 'second' });
  await elsewhere.evaluate(() => window.host.changePassphrase('third'));
  await page.evaluate(() => void (window.hasClosed = new Promise((resolve) => window.host.addEventListener('close', resolve))));
  await crash(page, again);
  expect(await page.evaluate(() => window.hasClosed.then(() => window.host.apps()).catch(({ code }) => code))).toBe('CLOSED');
});

test('a second worker that is refused storage does not pass for an empty user file', async ({ page, site }) => {
  await runProbe(page);
  const refusal = 'navigator.storage.getDirectory = () => Promise.reject(new DOMException("", "UnknownError"));';
  site.override('/worker-full.js', ({ body }) => ({ body: refusal + body }));
  expect(await page.evaluate(() => window.host.exportFile().catch(({ code }) => code))).toBe('STORAGE');
});

test('a file whose SQL cannot be interrupted costs only its own worker @full', async ({ page }) => {
  await page.clock.install();
  const app = await runProbe(page);
  const ddl = ["CREATE TABLE t AS SELECT instr(replicate('a', 8000000), replicate('a', 4000000) || 'b')"];
  const bundle = { format: 'snug-app-bundle/1', lineage: crypto.randomUUID(), sharedAt: '2027-01-01T00:00:00Z', app: { displayName: 'A', usesDb: true }, html: '<p>', schema: { ddl }, connections: [] };
  await page.evaluate((text) => void window.host.importFile(new Blob([text])).catch(({ message }) => (window.failure = message)), JSON.stringify(bundle));
  const tick = async () => (await page.clock.runFor(5000), page.evaluate(() => window.host.apps().then(() => window.failure)));
  await expect.poll(tick, { intervals: [50] }).toContain('kept it busy for 120 seconds');
  expect(await app.rows('SELECT 1')).toEqual([[1]]);
});

test("SQL that fills SQLite's memory to the last byte fails alone @full", async ({ page }) => {
  const app = await runProbe(page);
  // Each is the first and last use of its text.
  for (const n of chain(40, (it) => it)) await app.rows(`SELECT length('${'a'.repeat(7_000_000)}') + ${n}`);

  // Closes in on the largest filler that still fits, where even reading a text finds no room.
  const filled = (bytes) => chain(24, (n) => `zeroblob(${Math.floor((bytes + n - 1) / 24)}) || ''`);
  for (let [fits, fails] = [0, 24 * 2 ** 24 - 24]; fails - fits > 1; ) {
    const bytes = Math.floor((fits + fails) / 2);
    const { error } = await app.exec(`SELECT CAST(randomblob(9000000) AS TEXT), ${filled(bytes)}`);
    expect(error.message).toMatch(/more memory|result is over/);
    [fits, fails] = error.code === 'DB_TOO_LARGE' ? [bytes, fails] : [fits, bytes];
  }
});

test('a command whose worker is still starting ends with its host', async ({ page }) => {
  await openHost(page);
  const outcome = await page.evaluate(async () => {
    const exporting = window.host.exportFile().catch(({ code }) => code);
    await window.host.close();
    return exporting;
  });
  expect(outcome).toBe('CLOSED');
  await expect.poll(() => page.workers()).toEqual([]);
});
