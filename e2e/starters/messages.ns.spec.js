// The messages starter as a person uses it: the hub, the relay, and the real helper process with WhatsApp's side scripted.

import { helperFixture } from '../devices/helper.js';
import { button } from '../hub/fixtures.js';
import { scripted } from '../mind/script.js';
import { expect, namespaceTest, storedText } from '../relay/fixtures.js';
import { inspect, lastTurn, press } from './helpers.js';
import { everythingTold, install, readInChat } from './in-hub.js';
import { ASHA, CHOIR, ME, MUM, NAMES, NOW, TOMAS, message, messages, paintPhoto } from './phone.js';

const test = namespaceTest.extend({ ...helperFixture, model: scripted }).extend({
  photo: async ({ page }, use) => use(await paintPhoto(page)),

  app: async ({ page, relay, helper, model, photo }, use) => {
    const app = await install(page, relay, model, 'Messages', 'Link your phone');
    await page.getByLabel('I have read this').check();
    await button(page, 'Approve').click();
    await page.getByRole('img', { name: 'QR code for your phone' }).waitFor();
    await helper.play('linked');
    await helper.play(
      { chat: { jid: CHOIR, isGroup: true, name: 'Choir', unread: 2, participants: [ME, ASHA, TOMAS] } },
      ...Object.entries(NAMES).map(([jid, name]) => ({ name: { jid, name } })),
      ...messages(photo).map((history) => ({ history })),
      { progress: 100 },
    );
    await page.getByText('Connected.').waitFor();
    await page.keyboard.press('Escape');
    await app.getByRole('button', { name: /Choir/ }).waitFor();
    await use(app);
  },
});

const bubbles = (app) => app.getByRole('list', { name: 'Messages' }).getByRole('listitem');
const question = (page) => page.getByRole('dialog', { name: 'Send this message?' });

test('a chat is live, the model learns of nobody, and each send asks', async ({ page, app, helper, model, photo }) => {
  await press(app, /Choir/);
  await expect(bubbles(app)).toHaveCount(5);
  // The app's own poll comes later than this waits, so only a doorbell can tell it. It has the second of the last message.
  await helper.play({ message: message(CHOIR, TOMAS, `Is Mum coming? Hers is ${MUM}, or 7700900103.`, 3600, { id: 'LIVE' }) });
  await expect(bubbles(app).last()).toContainText('Is Mum coming?');

  model.script('{"summary":"P2 asks YOU to come by six."}', '{"draft":"Six is fine, P2."}');
  await press(app, 'Sum it up');
  await app.getByText('Asha Rao asks you to come by six.').waitFor();
  expect(lastTurn(model).payload.messages.map(({ by, text }) => `${by}: ${text}`)).toEqual([
    'P2: The hall is booked for 2027-03-12. Park on level P1.',
    'P3: [photo] The view from the stage',
    'P3: P2, the caretaker is on [number] <img src=x onerror=alert(1)>',
    'YOU: Lovely. I can bring the music stands.',
    'P2: @P3 has the key. @YOU can you be there by six?',
    'P3: Is [contact] coming? Hers is [contact], or [number].',
  ]);
  expect(lastTurn(model).payload.now).toMatch(/^\d{4}\/\d\d\/\d\d, \d\d:\d\d, [a-z]+day$/);
  await press(app, 'Draft a reply');
  await press(app, 'Use it');
  expect(everythingTold(model)).not.toMatch(/asha|\brao\b|tomás|vidal|\bmum\b|7700 ?900|120363|whatsapp\.net|g\.us/i);
  expect(everythingTold(model)).not.toContain(photo.slice(0, 40));

  const field = app.getByLabel('Your message');
  for (const [text, choice] of [['Six is fine, Asha.', 'Cancel'], ['Six is fine, Asha.', 'Send'], ['And I will bring cake.', 'Send']]) {
    if (text.startsWith('And')) await field.fill(text);
    await press(app, 'Send');
    await expect(question(page).locator('pre')).toHaveText([`To “\u2068Choir\u2069” ${CHOIR}`, text]);
    await page.screenshot({ path: test.info().outputPath('question.png') });
    await expect(question(page).getByRole('combobox')).toBeHidden();
    await button(question(page), choice).click();
    if (choice === 'Cancel') await app.getByText('Not sent.').waitFor();
    else await expect(bubbles(app).last()).toContainText(text);
  }
  await expect(field).toHaveValue('');
  expect((await helper.seen()).filter(({ did }) => did === 'send').map(({ chat, text }) => [chat, text])).toEqual([[CHOIR, 'Six is fine, Asha.'], [CHOIR, 'And I will bring cake.']]);
});

test('history pages, edits and deletions show, a photo opens, and none of it is stored @full', async ({ page, relay, app, helper, model, photo }) => {
  await inspect(page, app, 'chats');
  await press(app, /Mum/);
  for (const count of [50, 100]) {
    await expect(bubbles(app)).toHaveCount(count);
    await press(app, 'Earlier messages');
  }
  await expect(bubbles(app).getByText(/^Crossword/)).toHaveText(Array.from({ length: 120 }, (_, index) => `Crossword clue ${index + 1}`));
  await expect(app.getByRole('button', { name: 'Earlier messages' })).toBeHidden();
  await expect(app.getByText('Crossword clue 21', { exact: true })).toBeInViewport();
  const [, second, third] = messages(photo);
  await helper.play({ edited: { chat: MUM, id: second.id, by: MUM, text: 'Seven letters' } }, { deleted: { chat: MUM, id: third.id } });
  await expect(bubbles(app)).toHaveCount(119);
  await expect(bubbles(app).nth(1)).toContainText('Seven letters');

  await press(app, /Choir/);
  await bubbles(app).first().waitFor();
  await inspect(page, app, 'chat');
  await press(app, /Open the photo/);
  await expect(app.getByRole('img', { name: 'The view from the stage' })).toHaveJSProperty('naturalWidth', 480);
  await inspect(page, app, 'photo');
  await press(app, 'Close');

  const told = await readInChat(page, model, `snug-connection://whatsapp/chats/${encodeURIComponent(ASHA)}/history`);
  expect(told).toContain('Thanks for the lift!');
  expect(told).not.toContain('7700900101');

  await page.goto(`${relay.url}/host/sandbox.html`);
  const stored = await storedText(page);
  expect(['Link your phone', 'Crossword', 'music stands', photo.slice(0, 40)].map((text) => stored.includes(text))).toEqual([true, false, false, false]);
});

test('the members of large groups have names, and the model learns none of them @full', async ({ app, helper, model }) => {
  const member = (group, number) => `44${7_000_000_000 + group * 1000 + number}@s.whatsapp.net`;
  const groups = Array.from({ length: 30 }, (_, group) => ({ jid: `${group}@g.us`, isGroup: true, name: `Club ${group}`, participants: Array.from({ length: 1000 }, (__, number) => member(group, number)) }));
  await helper.play(
    ...groups.map((chat, group) => ({ chat: { ...chat, activeAt: NOW - group } })),
    { name: { jid: member(29, 5), name: 'Odile Farrow' } },
    { name: { jid: member(29, 6), name: 'Priya Quill' } },
    { history: message('29@g.us', member(29, 5), 'Priya Quill has the list.', 100) },
  );
  await press(app, /Club 29/);
  await expect(bubbles(app)).toContainText('Odile Farrow');
  model.script('{"summary":"Someone has the list."}');
  await press(app, 'Sum it up');
  await app.getByText('Someone has the list.').waitFor();
  expect(lastTurn(model).payload.messages).toMatchObject([{ by: 'P1', text: '[contact] has the list.' }]);
});
