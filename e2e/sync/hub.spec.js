// The hub's Sync screen, in two browsers on the relay's own origin.

import { addNotes, button, link, notes } from '../hub/fixtures.js';
import { expect, test } from './fixtures.js';

async function save(page, text) {
  const app = await notes(page);
  await app.note.fill(text);
  await app.press('Save', /saved/i);
  await link(page, '‹ Apps').click();
}

async function sync(page, outcome) {
  await link(page, 'Sync').click();
  await button(page, 'Sync now').click();
  await expect(page.getByText(outcome)).toBeVisible();
}

async function open(page, index = 0) {
  await link(page, 'Apps').click();
  await page.getByRole('list', { name: 'Apps' }).getByRole('link').nth(index).click();
}

test('a person syncs, chooses in a conflict and gets the other side back @full', async ({ page, otherPage: other, relay }, info) => {
  const shoot = async (name) => {
    for (const width of [360, 1280]) {
      await other.setViewportSize({ width, height: 740 });
      expect(await other.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
      await other.screenshot({ path: info.outputPath(`${name}-${width}.png`) });
    }
  };
  await page.goto(relay.link);
  await other.goto(relay.run(['pair']).trim().split('\n').at(-1));
  await addNotes(page);
  await save(page, 'first');
  await sync(page, '0 received, 1 sent');
  await sync(other, '1 received, 0 sent');

  await open(page);
  await save(page, 'here');
  await sync(page, '0 received, 1 sent');
  await open(other);
  await save(other, 'there');
  await sync(other, 'Changed both here and elsewhere');
  await shoot('conflict');
  await button(other, 'Keep the other').click();
  await expect(button(other, 'Restore')).toBeVisible();
  await shoot('set-aside');
  await button(other, 'Restore').click();
  await expect(other.getByText('Restored.')).toBeVisible();

  const texts = [];
  for (const index of [0, 1]) {
    await open(other, index);
    texts.push(await (await notes(other)).note.inputValue());
    await link(other, '‹ Apps').click();
  }
  expect(texts.toSorted()).toEqual(['here', 'there']);
});

test("the relay's copy leaves an earlier passphrase behind @full", async ({ page, relay }, info) => {
  const protect = async (passphrase) => {
    for (const label of ['Passphrase', 'Type it again']) await page.getByLabel(label, { exact: true }).fill(passphrase);
    await button(page, 'Turn on protection').click();
    await button(page, 'I have kept it').click();
  };
  await page.goto(relay.link);
  await addNotes(page);
  await save(page, 'first');
  await link(page, 'Protection').click();
  await protect('the leaked one');
  await sync(page, '0 received, 1 sent');
  await link(page, 'Protection').click();
  await button(page, 'Turn off protection').click();
  await protect('the new one');
  await sync(page, 'sync once with its passphrase');
  await page.getByLabel('Passphrase').fill('the leaked one');
  await button(page, 'Sync now').click();
  const leave = button(page, "Use this device's passphrase");
  await leave.waitFor();
  await page.screenshot({ path: info.outputPath('other-key.png') });
  await leave.click();
  await button(page, 'Do it').click();
  await expect(page.getByText("The relay's copy is protected")).toHaveCount(0);
  await expect(page.getByText('Everything is in sync.')).toBeVisible();
});

test('with the relay out of reach, automatic sync says so once for each time away @full', async ({ page, relay }) => {
  await page.clock.install();
  await page.goto(relay.link);
  await link(page, 'Sync').click();
  await page.getByLabel('Sync automatically').check();
  await expect(page.getByText('Last synced')).toBeVisible();
  await page.context().route('**/userdb', (route) => route.abort());
  const isIdle = async () => !(await navigator.locks.query()).held.some(({ name }) => name.startsWith('snug-auto-sync'));
  const fail = async () => {
    await expect.poll(() => page.evaluate(isIdle)).toBe(true);
    await Promise.all([page.context().waitForEvent('requestfailed'), page.clock.fastForward(31_000)]);
    await expect.poll(() => page.evaluate(isIdle)).toBe(true);
  };
  await fail();
  await expect(page.getByRole('alert')).toContainText('The relay does not answer.');
  await button(page, 'Dismiss').click();
  await fail();
  await link(page, 'Apps').click();
  await expect(page.getByRole('heading', { name: 'Your apps' })).toBeVisible();
  await expect(page.getByRole('alert')).toHaveCount(0);

  await page.context().unroute('**/userdb');
  await sync(page, 'Everything is in sync.');
  await page.context().route('**/userdb', (route) => route.abort());
  await fail();
  await expect(page.getByRole('alert')).toContainText('The relay does not answer.');
});
