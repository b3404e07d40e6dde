// What was acknowledged is there, once; what failed was reported.

import { crashWorker, expect, kill, openHost, test } from '../support/fixtures.js';
import { mountProbe, runProbe } from '../support/probe.js';

/**
 * Has the app insert rising numbers, alone and in bursts, for as long as it runs. The console is
 * how the test hears of each acknowledgement, even from a browser that is about to die.
 */
async function startWriting(page, app) {
  const heard = { last: 0 };
  page.on('console', (message) => (heard.last = Math.max(heard.last, Number(message.text()) || 0)));
  await app.rows('CREATE TABLE IF NOT EXISTS t (n)');
  const [[stored]] = await app.rows('SELECT count(*) FROM t');
  await app.frame.evaluate((start) => {
    void (async () => {
      for (let last = start, round = 0; ; round += 1) {
        const inserts = Array.from({ length: round % 3 ? 1 : 20 }, () => window.exec('INSERT INTO t VALUES (?)', [++last]));
        const answers = await Promise.all([...inserts, window.db('kvSet', { key: 'last', value: last })]);
        if (!answers.every(({ ok }) => ok)) return;
        console.log(last);
      }
    })();
  }, stored);
  await expect.poll(() => heard.last, { intervals: [10] }).toBeGreaterThan(stored + 50);
  return heard;
}

/** The rows are 1 to n with no gap and no repeat, and n covers all that was acknowledged. */
async function expectWhole(app, acknowledged) {
  const [[count, distinct, max]] = await app.rows('SELECT count(*), count(DISTINCT n), max(n) FROM t');
  expect([distinct, max]).toEqual([count, count]);
  expect(count).toBeGreaterThanOrEqual(acknowledged);
  expect((await app.db('kvGet', { key: 'last' })).value).toBeGreaterThanOrEqual(acknowledged);
  expect(await app.rows('PRAGMA integrity_check')).toEqual([['ok']]);
}

async function mountIn(page, id) {
  await openHost(page);
  return mountProbe(page, id);
}

for (const [kills, tag] of [[3, ''], [200, ' @full']]) {
  test(`${kills} kills in a stream of writes lose nothing${tag}`, async ({ page: first, restart }) => {
    test.setTimeout(kills * 30_000);
    let page = first;
    let app = await runProbe(page);
    for (let round = 0; round < kills; round += 1) {
      const heard = await startWriting(page, app);
      await kill(page);
      page = await restart();
      app = await mountIn(page, app.id);
      await expectWhole(app, heard.last);
    }
  });
}

test('quick reloads lose nothing', async ({ page }) => {
  let app = await runProbe(page);
  for (let round = 0; round < 4; round += 1) {
    const heard = await startWriting(page, app);
    await page.reload();
    // This start is itself cut off, at a different point each time.
    await page.evaluate(async ([id, ms]) => {
      void (await import('/snug.js')).openHost().then((host) => host.mount(id, document.body));
      await new Promise((resolve) => setTimeout(resolve, ms));
    }, [app.id, round * 80]);
    await page.reload();
    app = await mountIn(page, app.id);
    await expectWhole(app, heard.last);
  }
});

test('another tab takes an app over in mid-write, and the first can take it back', async ({ page, context }) => {
  const first = await runProbe(page);
  const other = await runProbe(page);
  const heard = await startWriting(page, first);
  const tab = await context.newPage();
  const second = await mountIn(tab, first.id);
  await expect(page.getByRole('alert')).toContainText('open somewhere else');
  await expectWhole(second, heard.last);
  expect(await other.rows('SELECT 1')).toEqual([[1]]);
  await page.screenshot({ path: test.info().outputPath('taken-over.png') });

  await page.getByRole('button', { name: 'Use here' }).click();
  await expect.poll(() => second.events('stopped')).toMatchObject([{ reason: 'takenOver' }]);
  await expect(page.locator('iframe')).toHaveCount(2);
});

test('different apps write in different tabs at once, and one tab closing costs nothing', async ({ page, context }) => {
  const tab = await context.newPage();
  const [mine, theirs] = await Promise.all([runProbe(page), runProbe(tab)]);
  const [, heard] = await Promise.all([startWriting(page, mine), startWriting(tab, theirs)]);
  await tab.close();
  await expectWhole(await mountProbe(page, theirs.id), heard.last);
});

test('an app is taken from a frozen tab, which acknowledges nothing more when it wakes', async ({ page, context }) => {
  const first = await runProbe(page);
  const heard = await startWriting(page, first);
  // Stopping the worker in the debugger freezes it at any point, with its locks and files held.
  const browser = await context.browser().newBrowserCDPSession();
  const { targetInfos } = await browser.send('Target.getTargets');
  const { sessionId } = await browser.send('Target.attachToTarget', { targetId: targetInfos.find(({ type }) => type === 'worker').targetId, flatten: false });
  let lastId = 0;
  const debug = (method) => browser.send('Target.sendMessageToTarget', { sessionId, message: JSON.stringify({ id: ++lastId, method }) });
  const paused = new Promise((resolve) => browser.on('Target.receivedMessageFromTarget', ({ message }) => message.includes('"Debugger.paused"') && resolve()));
  await debug('Debugger.enable');
  await debug('Debugger.pause');
  await paused;

  const second = await mountIn(await context.newPage(), first.id);
  await debug('Debugger.resume');
  await expect.poll(() => first.events('stopped')).toMatchObject([{ reason: 'takenOver' }]);
  await expectWhole(second, heard.last);
});

test('a full quota fails the write, tells the user, and keeps the rest', async ({ page, site }) => {
  const session = await page.context().newCDPSession(page);
  await session.send('Storage.overrideQuotaForOrigin', { origin: site.url, quotaSize: 6_000_000 });
  const app = await runProbe(page);
  const { saved, error } = await app.frame.evaluate(async () => {
    for (let count = 0; ; count += 1) {
      const answer = await window.db('kvSet', { key: `k${count}`, value: 'a'.repeat(200_000) });
      if (!answer.ok) return { saved: count, error: answer.error };
    }
  });
  expect([saved > 5 && saved < 30, error.code]).toEqual([true, 'DB_TOO_LARGE']);
  await expect(page.getByRole('alert')).toContainText('storage is full');

  await page.reload();
  const again = await mountIn(page, app.id);
  expect(await again.rows('SELECT count(*) FROM snug_kv')).toEqual([[saved]]);
  await session.send('Storage.overrideQuotaForOrigin', { origin: site.url });
  await expect.poll(async () => (await again.db('kvSet', { key: 'more', value: 'a'.repeat(200_000) })).ok).toBe(true);
});

test('without OPFS apps run in memory, and the user is told', async ({ page, site }) => {
  const noOpfs = 'StorageManager.prototype.getDirectory = () => Promise.reject(new DOMException("", "SecurityError"));';
  for (const path of ['/worker.js', '/worker-full.js']) site.override(path, ({ body }) => ({ body: noOpfs + body }));
  const app = await runProbe(page);
  expect(await page.evaluate(() => window.host.status.storage)).toBe('memory');
  await expect(page.getByRole('alert')).toContainText('nothing is being saved');
  await app.db('kvSet', { key: 'k', value: 1 });
  expect((await (await mountProbe(page, app.id)).db('kvGet', { key: 'k' })).value).toBe(1);
});

test('writes sent just before closing, or as the app leaves, are stored', async ({ page }) => {
  const app = await runProbe(page);
  await app.view.evaluate((view) => view.addEventListener('app-event', () => (window.closing = window.host.close())));
  // The page removes the app while this is still running.
  await app.frame.evaluate(() => {
    addEventListener('pagehide', () => localStorage.setItem('left', 'yes'));
    window.post('app-event', { event: 'done' });
    for (let n = 1; n <= 2000; n += 1) window.db('kvSet', { key: `k${n}`, value: n });
  }).catch((error) => expect(error.message).toContain('detached'));
  await page.waitForFunction(() => window.closing?.then(() => true));
  expect(await (await mountIn(page, app.id)).rows('SELECT count(*) FROM snug_kv')).toEqual([[2001]]);
});

test('after its worker crashes, an app starts again with its data', async ({ page }) => {
  const app = await runProbe(page);
  await app.db('kvSet', { key: 'k', value: 'kept' });
  await crashWorker(page.workers()[0]);
  await expect(page.getByRole('alert')).toContainText('out of memory');
  await page.getByRole('button', { name: 'Restart' }).click();
  const body = page.frameLocator('iframe').frameLocator('iframe').locator('body');
  expect(await body.evaluate(() => window.ready.then(() => window.db('kvGet', { key: 'k' })))).toMatchObject({ value: 'kept' });
});

test('a statement that cannot be interrupted costs its worker, and no data', async ({ page }) => {
  await page.clock.install();
  const app = await runProbe(page);
  await app.db('kvSet', { key: 'k', value: 'kept' });
  // The event gets through just before the statement starts.
  await app.frame.evaluate(() => {
    window.post('app-event', { event: 'starting' });
    window.exec("SELECT instr(replicate('a', 8000000), replicate('a', 4000000) || 'b')");
  });
  await expect.poll(() => app.events('app-event')).toHaveLength(1);
  await expect.poll(() => page.clock.runFor(5000).then(() => app.events('stopped')), { intervals: [50] }).toHaveLength(1);
  await expect(page.getByRole('alert')).toContainText('kept it busy for 30 seconds');
  expect((await (await mountProbe(page, app.id)).db('kvGet', { key: 'k' })).value).toBe('kept');
});

test('a rollback is still shown after the restart that caused it, or told to the page', async ({ page }) => {
  const app = await runProbe(page);
  await app.rows('BEGIN');
  await page.evaluate((id) => window.host.revert(id, 1), app.id);
  await expect(page.frameLocator('iframe').frameLocator('iframe').locator('p')).toBeVisible();
  await expect(page.getByRole('alert')).toContainText('rolled back');

  const again = await mountProbe(page, app.id);
  await again.rows('BEGIN');
  const told = await again.view.evaluate((view) => new Promise((resolve) => {
    window.host.addEventListener('problem', ({ detail }) => resolve(detail.code));
    view.unmount();
  }));
  expect(told).toBe('ROLLED_BACK');
});
