// Two browsers and the built relay.

import { crashWorker, openHost } from '../support/fixtures.js';
import { mountProbe, runProbe } from '../support/probe.js';
import { expect, test } from './fixtures.js';

const NOTHING = { pulled: [], pushed: [], conflicts: [] };

const write = async (app, value) => expect(await app.db('kvSet', { key: 'note', value })).toMatchObject({ ok: true });

async function visit({ page }, id, work) {
  const app = await mountProbe(page, id);
  const value = await work(app);
  await app.view.evaluate((view) => view.unmount());
  return value;
}

const note = (device, id) => visit(device, id, async (app) => (await app.db('kvGet', { key: 'note' })).value);

test('two devices merge app by app, and a conflict keeps both sides', async ({ laptop, phone, relayFile }) => {
  const [budget, diary] = [await runProbe(laptop.page), await runProbe(laptop.page)];
  await write(budget, 'first');
  await laptop.call('setModel', { kind: 'openai', baseUrl: 'http://127.0.0.1:1/v1', model: 'small', apiKey: 'sk-planted' });
  const shares = await laptop.page.evaluate(async () => {
    const seen = [];
    await window.host.sync({ onProgress: (share) => seen.push(share) });
    return seen;
  });
  expect(shares).toEqual(shares.toSorted((left, right) => left - right));
  expect(shares.at(-1)).toBe(1);
  expect((await relayFile()).includes('first')).toBe(true);
  expect((await relayFile()).includes('sk-planted')).toBe(false);
  expect((await phone.call('sync')).pulled).toHaveLength(3);

  // Both apps are still running on the laptop. Only the one that is replaced starts again.
  await write(budget, 'laptop');
  await visit(phone, diary.id, (app) => write(app, 'phone'));
  await phone.call('sync');
  expect(await laptop.call('sync')).toMatchObject({ pulled: [{ id: `app:${diary.id}` }], pushed: [{ id: `app:${budget.id}` }], conflicts: [] });
  expect(await diary.events('stopped')).toMatchObject([{ reason: 'changed' }]);
  expect(await budget.events('stopped')).toEqual([]);
  expect(await note(laptop, diary.id)).toBe('phone');

  await visit(phone, budget.id, (app) => write(app, 'phone too'));
  const { conflicts } = await phone.call('sync');
  expect(conflicts).toMatchObject([{ id: `app:${budget.id}`, deletedOn: null }]);
  await phone.call('resolveConflict', conflicts[0].id, 'remote');
  expect(await note(phone, budget.id)).toBe('laptop');
  const { unchosen } = await phone.call('syncStatus');
  await phone.call('restoreUnchosen', unchosen[0].id);
  const copy = (await phone.call('apps')).find(({ id }) => id !== budget.id && id !== diary.id);
  expect(await note(phone, copy.id)).toBe('phone too');

  await phone.call('remove', diary.id);
  await phone.call('sync');
  await laptop.call('sync');
  expect((await laptop.call('apps')).map(({ id }) => id).toSorted()).toEqual([budget.id, copy.id].toSorted());
  expect(await laptop.call('sync')).toEqual(NOTHING);
});

test('automatic sync is off until it is turned on, and raises what it finds', async ({ laptop, site, relay, relayFile }) => {
  const { page } = laptop;
  const reopen = async () => {
    await page.reload();
    await page.evaluate(async (url) => {
      window.host = await (await import('/snug.js')).openHost({ relay: { url } });
      window.heard = [];
      for (const type of ['sync', 'sync-error']) window.host.addEventListener(type, ({ detail }) => window.heard.push(detail.code ?? detail));
    }, relay.url);
  };
  const heard = () => page.evaluate(() => window.heard);
  const loads = () => site.served.filter(({ path }) => path === '/worker-full.js').length;
  // The worker gets to answer between the steps. To the page's watchdog, one leap is a worker that hangs.
  const passMinute = async () => {
    for (let step = 0; step < 5; step++) {
      await page.clock.runFor(13_000);
      await laptop.call('apps');
    }
  };
  await page.clock.install();
  await reopen();
  await passMinute();
  await laptop.call('install', { html: '<p>one' });
  expect(loads()).toBe(0);

  await laptop.call('setAutoSync', true);
  await expect.poll(heard).toMatchObject([{ pushed: [{}] }]);
  // It outlives the worker that it began with.
  const worker = page.workers().find((it) => it.url().endsWith('/worker.js'));
  await Promise.all([worker.waitForEvent('close'), crashWorker(worker)]);
  await expect.poll(() => page.evaluate(() => window.host.apps().catch(() => []))).toHaveLength(1);
  await laptop.call('install', { html: '<p>planted later' });
  await passMinute();
  await expect.poll(async () => (await heard())[1]).toMatchObject({ pushed: [{}] });
  expect((await relayFile()).includes('planted later')).toBe(true);

  await relay.stop();
  await reopen();
  await expect.poll(heard).toEqual(['RELAY_DOWN']);
  await laptop.call('setAutoSync', false);
  await reopen();
  await passMinute();
  expect(await laptop.call('syncStatus')).toMatchObject({ auto: false });
  expect(await heard()).toEqual([]);
});

test('a protected file travels sealed, and stays sealed', async ({ laptop, phone, relay, relayFile }) => {
  const passphrase = 'correct horse battery';
  const expectSealed = async () => {
    const file = await relayFile();
    expect(file.subarray(0, 9).toString()).toBe('SNUGENC1\n');
    expect(file.includes('planted')).toBe(false);
  };
  const { id } = await runProbe(laptop.page);
  await visit(laptop, id, (app) => write(app, 'planted on the laptop'));
  await laptop.call('protect', passphrase);
  await laptop.call('sync');
  await expectSealed();

  expect(await phone.page.evaluate(() => window.host.sync().catch(({ code }) => code))).toBe('LOCKED');
  await phone.call('sync', { passphrase });
  expect(await note(phone, id)).toBe('planted on the laptop');
  await visit(phone, id, (app) => write(app, 'planted on the phone'));
  await phone.call('sync');
  await expectSealed();

  await laptop.page.reload();
  await openHost(laptop.page, { relay: { url: relay.url }, passphrase });
  await laptop.call('sync');
  expect(await note(laptop, id)).toBe('planted on the phone');
});
