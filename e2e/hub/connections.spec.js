// Pairing, and the review of connections. The app's request is a write, so an approved one stops at
// the host's question and nothing is dialled.

import { APP, KEY, TIDES, pair } from '../relay/fixtures.js';
import { runApp } from '../support/fixtures.js';
import { CONNECTION, addNotes, button, chooseFromMenu, expect, link, test } from './fixtures.js';

async function expectGranted(page, app, host) {
  const declined = app.press('Call', 'NET_CONFIRM_DENIED');
  await button(page.getByRole('dialog', { name: `Send this to ${host}?` }), 'Cancel').click();
  await declined;
}

test('a connection is reviewed in full, approved and revoked over the running app', async ({ page, context, relay }) => {
  const carriers = [];
  context.on('request', (request) => request.postData()?.includes(KEY) && carriers.push(request.url()));
  await page.goto(relay.link);
  const app = await addNotes(page, CONNECTION);
  await app.note.fill('Not saved');
  await app.press('Call', 'NET_NOT_APPROVED');
  await expect(page.getByText('Not connected')).toHaveText('Not connected: the connection tides is not approved yet');
  await page.screenshot({ path: test.info().outputPath('refused.png') });

  await link(page, 'Review connections').click();
  const card = page.getByRole('article', { name: 'Tide Tables for Notes' });
  for (const text of ['api.tides.example', 'X-Tides-Key: {{api_key}}', 'Sign in to <b>Tide Tables</b>.', 'freezes the hosts', 'The app’s own files']) {
    await expect(card).toContainText(text);
  }
  await expect(card.getByLabel('Tides key')).toHaveAttribute('type', 'password');
  await card.getByLabel('Tides key').fill(KEY);
  await page.keyboard.press('Enter');
  await expect(card.getByText('Approved', { exact: true })).toBeVisible();
  expect(carriers).toEqual([`${relay.url}/v1/owner/approve`]);
  await button(page, 'Close').click();
  await expectGranted(page, app, 'api.tides.example');
  await expect(app.note).toHaveValue('Not saved');

  await page.goForward();
  await button(card, 'Revoke').click();
  await expect(card).toContainText('Revoked');
  await button(card, 'Review again').click();
  await expect(card).toContainText('You revoked this before: Tide Tables for Notes, on 2');
  await card.screenshot({ path: test.info().outputPath('revoked-before.png') });
  await button(page, 'Close').click();
  await app.press('Call', 'NET_NOT_APPROVED');
});

test('a connection is declared by hand, and a wider one waits for approval and its key', async ({ page, relay }) => {
  await page.goto(relay.link);
  const app = await addNotes(page);
  await chooseFromMenu(page, 'Connections');
  const declare = async (host) => {
    await page.getByLabel('Host', { exact: true }).fill(host);
    await button(page, 'Continue to review').click();
  };
  const begin = async () => {
    await button(page, 'Add a connection').click();
    await page.getByLabel('Service name').fill(' Tides ');
    await page.getByLabel('Signs in with').selectOption('An API key in the query');
    await page.getByLabel('Query parameter').fill('appid');
  };
  await begin();
  await declare('*.tides.example');
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('is not a bare host name');
  await declare(' https://API.Tides.example/v2/ ');
  const card = page.getByRole('article');
  await expect(card).toContainText('appid');
  await card.getByLabel('API key').fill(KEY);
  await button(card, 'Approve').click();
  await expect(card.getByText('Approved', { exact: true })).toBeVisible();

  await begin();
  await declare('other.tides.example');
  await expect(card).toContainText(/Change needs approval.*What changes.*Was .*api\.tides\.example.*Now .*other\.tides\.example/);
  await expect(card.getByLabel('API key')).toHaveAttribute('required');
  await button(page, 'Close').click();
  await expectGranted(page, app, 'api.tides.example');
});

test('a known provider is picked from the list, and a browser with side channels says so', async ({ page, relay }, info) => {
  await page.addInitScript(() => Object.defineProperty(navigator, 'userAgent', { value: 'Firefox/153.0' }));
  await page.goto(relay.link);
  await addNotes(page);
  await chooseFromMenu(page, 'Connections');
  await button(page, 'Add a connection').click();
  await page.getByLabel('Signs in with').selectOption('Your account (OAuth)');
  await page.screenshot({ path: info.outputPath('declare.png') });
  await page.getByLabel('Provider', { exact: true }).selectOption('Spotify: Your account (OAuth)');
  await button(page, 'Continue to review').click();
  for (const text of ['api.spotify.com', 'list of known providers', `${relay.url}/callback`, 'This browser cannot close every side channel']) {
    await expect(page.getByRole('article')).toContainText(text);
  }
  await page.screenshot({ path: info.outputPath('known.png') });
});

test('a proposal that reaches the relay late still gets its review', async ({ page, context, relay }) => {
  await page.goto(relay.link);
  await context.route('**/v1/connections/change', (route) => route.abort());
  await addNotes(page, CONNECTION);
  await chooseFromMenu(page, 'Connections');
  await expect(page.getByText('No connections yet.')).toBeVisible();
  await context.unroute('**/v1/connections/change');
  await expect(page.getByRole('article')).toContainText('api.tides.example');
});

test('another site’s proposal is shown with its origin, and only what was shown is approved', async ({ page, context, site, relay }) => {
  const embedder = await context.newPage();
  await pair(embedder, site, relay);
  const { id } = await runApp(embedder, APP, { connections: [TIDES] });
  await expect.poll(() => relay.run(['list'])).toContain('api.tides.test');

  await page.bringToFront();
  await page.goto(relay.link);
  await link(page, 'Connections').click();
  const card = page.getByRole('article');
  await expect(card).toContainText(site.url);
  await expect(card.getByRole('checkbox')).not.toBeChecked();
  await card.getByLabel('Tides key').fill(KEY);

  // The site changes its proposal while the approval is on its way.
  await page.route('**/v1/owner/approve', async (route) => {
    const wider = { ...TIDES, declaredApiHosts: ['other.tides.test'] };
    await embedder.evaluate((given) => window.host.declareConnection(...given), [id, wider]);
    await expect.poll(() => relay.run(['list'])).toContain('other.tides.test');
    await route.continue();
  }, { times: 1 });
  await button(card, 'Approve').click();
  await expect(page.getByRole('alert')).toContainText(/changed/);
  await expect(card).toContainText(/Needs approval.*other\.tides\.test/);
  await expect(card.getByLabel('Tides key')).toHaveValue('');

  await card.getByLabel('Tides key').fill(KEY);
  await card.getByRole('checkbox').check();
  await button(card, 'Approve').click();
  await expect(card.getByText('Approved', { exact: true })).toBeVisible();
  await button(card, 'Review or change key').click();
  await expect(card.getByRole('checkbox')).toBeChecked();
  await expect(card).toContainText('A value is saved.');
});

test('a wrong code is explained, the right one pairs the open tab, and a spent one does no harm', async ({ page, relay }) => {
  await page.goto(`${relay.url}/#pair=wrong`);
  await expect(page.getByRole('alert')).toContainText('Not paired with the relay.');
  await expect(page.getByText('No apps yet')).toBeVisible();

  for (const _time of ['first', 'second']) {
    await Promise.all([page.waitForEvent('load'), page.evaluate((address) => location.assign(address), relay.link)]);
    await expect(page).toHaveURL(`${relay.url}/#/`);
    await link(page, 'Connections').click();
    await expect(page.getByText('No connections yet.')).toBeVisible();
    await expect(page.getByRole('alert')).toHaveCount(0);
  }
});
