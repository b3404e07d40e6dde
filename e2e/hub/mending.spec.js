// Going back, and getting out of trouble: versions, copies of data, damage and apps that hang.

import { readFile } from 'node:fs/promises';
import { NOTES, addNotes, appFrame, button, chooseFromMenu, expect, expectAccessible, file, link, notes, pick, test } from './fixtures.js';

async function saveNote(app, text) {
  await app.note.fill(text);
  await app.press('Save', 'saved');
}

/** Overwrites the start of each database whose name matches, from a page that runs no host. */
async function damage(page, staticHub, pattern) {
  await page.goto(`${staticHub.url}host/sandbox.html`);
  const spoil = async (wanted) => {
    const folders = [await navigator.storage.getDirectory()];
    let count = 0;
    for (const folder of folders) {
      for await (const entry of folder.values()) {
        if (entry.kind === 'directory') folders.push(entry);
        else if (wanted.test(entry.name)) {
          const stream = await entry.createWritable({ keepExistingData: true });
          await stream.write('spoilt'.repeat(100));
          await stream.close();
          count++;
        }
      }
    }
    return count;
  };
  // The worker of the page before may still hold them.
  await expect(async () => expect(await page.evaluate(spoil, pattern)).toBeGreaterThan(0)).toPass();
}

test('an app goes back to an earlier version, to its original, and to earlier data', async ({ page, staticHub }) => {
  await page.goto(staticHub.url);
  const app = await addNotes(page);
  await saveNote(app, 'First');
  await chooseFromMenu(page, 'Versions');
  const newer = (await readFile(NOTES, 'utf8')).replace('<h1>Notes', '<h1>Newer');
  await pick(page, 'Replace with a new version…', [file('newer.html', newer)]);
  await expect(app.heading).toHaveText('Newer');
  await saveNote(await notes(page), 'Second');

  await button(page, 'Reset to the original').click();
  await expect(page.getByText('This is now version 3')).toBeVisible();
  await expect(app.heading).toHaveText('Notes');
  await button(page, 'Use this one: version 2').click();
  await expect(app.heading).toHaveText('Newer');
  await expect(app.note).toHaveValue('Second');

  await page.getByRole('listitem').filter({ hasText: 'Of version 1' }).getByRole('button').click();
  await button(page, 'Restore').click();
  await expect(page.getByText('The data is restored.')).toBeVisible();
  await expect(app.note).toHaveValue('First');
  await button(page, 'Close').click();
  await expect(link(page, 'Versions')).toBeFocused();
});

test('a starter’s update is offered, and becomes its original @full', async ({ page, staticHub }) => {
  await page.goto(staticHub.url);
  await button(page, 'Install Flashcards').click();
  await link(page, '‹ Apps').click();
  await expect(link(page, 'Flashcards')).toBeVisible();
  await expect(page.getByText('Update ready')).toHaveCount(0);

  await page.route('**/starters/index.json', async (route) => {
    const starters = await (await route.fetch()).json();
    await route.fulfill({ json: starters.map((starter) => ({ ...starter, version: starter.version + 1 })) });
  });
  await page.route('**/starters/flashcards.html', (route) => route.fulfill({ body: '<h1>Better cards</h1>' }));
  await page.reload();
  await expect(page.getByText('Update ready')).toBeVisible();
  await button(page, 'Manage Flashcards').click();
  await button(page, 'Update').click();
  await expect(page.getByRole('listitem').first()).toContainText(/Version 2.*original/);
  await expect(button(page, 'Update')).toHaveCount(0);
  await link(page, 'Open').click();
  await expect(appFrame(page).getByRole('heading')).toHaveText('Better cards');
});

test('damaged data is set aside, and so is a damaged list of apps @full', async ({ page, staticHub }) => {
  await page.goto(staticHub.url);
  await saveNote(await addNotes(page), 'Doomed');
  const address = page.url();
  await damage(page, staticHub, /^app-/);
  await page.goto(address);
  await link(page, 'Restore or repair').click();
  await button(page, 'Start over').click();
  await expect(page.getByText('The app now starts with no data.')).toBeVisible();
  await link(page, 'Open').click();
  await expect((await notes(page)).note).toHaveValue('');

  await chooseFromMenu(page, 'Storage');
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Save the damaged data of Notes').click()]);
  expect(await readFile(await download.path(), 'latin1')).toMatch(/^spoiltspoilt/);
  await expectAccessible(page);
  await button(page, 'Delete the damaged data of Notes').click();
  await button(page, 'Delete').click();
  await expect(page.getByRole('heading', { name: 'Set aside' })).toHaveCount(0);

  await damage(page, staticHub, /^hub/);
  await page.goto(staticHub.url);
  await button(page, 'Set aside and continue').waitFor();
  await expectAccessible(page);
  await button(page, 'Set aside and continue').click();
  await expect(button(page, 'Restore from a file')).toBeVisible();
  await link(page, 'Storage').click();
  await expect(button(page, 'Save the damaged list of apps')).toBeVisible();
});

test('an app in an endless loop is closed, and the next one runs @full', async ({ page, staticHub }) => {
  await page.goto(staticHub.url);
  await pick(page, 'Add an app', [NOTES]);
  await link(page, 'Notes').waitFor();
  await pick(page, 'Add an app', [file('Loop.html', '<p>Busy</p>')]);
  await link(page, 'Loop').click();
  const body = await appFrame(page).getByText('Busy').elementHandle();
  await Promise.all([page.waitForEvent('console', (message) => message.text() === 'looping'), body.evaluate(() => void setTimeout(() => { console.log('looping'); for (;;); }))]);
  // At once, while the browser still has the process that is stuck.
  await link(page, '‹ Apps').click();
  await link(page, 'Notes').click();
  await saveNote(await notes(page), 'Alive');
});

test('an app whose start the page did not survive is not started again unasked', async ({ page, context, staticHub }) => {
  await page.goto(staticHub.url);
  // As in a browser where the app shares the page's thread, no timer of the page runs.
  await page.evaluate(() => (window.setTimeout = () => 0));
  await addNotes(page);
  const next = await context.newPage();
  await next.goto(page.url());
  await expect(next.getByRole('heading', { name: 'This app did not finish starting' })).toBeVisible();
  await expect(next.locator('iframe')).toHaveCount(0);
  await expectAccessible(next);
  await button(next, 'Open it anyway').click();
  await notes(next);
  await next.reload();
  await notes(next);

  // A new version starts within the same view, and is on trial too.
  await expect.poll(() => next.evaluate(() => localStorage.getItem('snug-hub:starting'))).toBe(null);
  await chooseFromMenu(next, 'Versions');
  await button(next, 'Replace with a new version…').waitFor();
  await next.evaluate(() => (window.setTimeout = () => 0));
  await pick(next, 'Replace with a new version…', [file('newer.html', '<h1>Newer</h1>')]);
  await expect(appFrame(next).getByRole('heading')).toHaveText('Newer');
  const last = await context.newPage();
  await last.goto(next.url());
  await expect(last.getByRole('heading', { name: 'This app did not finish starting' })).toBeVisible();
});

test('a start that goes on while the page is being left is not held against the app', async ({ page, staticHub }) => {
  const suspect = () => page.evaluate(() => localStorage.getItem('snug-hub:starting'));
  await page.goto(staticHub.url);
  await page.evaluate(() => (window.setTimeout = () => 0));
  await pick(page, 'Add an app', [NOTES]);
  for (const [event, expected] of [['pagehide', null], ['pageshow', expect.any(String)]]) {
    await page.evaluate((type) => dispatchEvent(new Event(type)), event);
    await link(page, 'Notes').click();
    await notes(page);
    expect(await suspect()).toEqual(expected);
    await link(page, '‹ Apps').click();
  }
});
