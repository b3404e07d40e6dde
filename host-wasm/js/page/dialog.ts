// The built-in way to put a question to the user.

import type { Question } from '../messages.ts';
import { PREVIEW_STYLE, previewChange } from './change-preview.ts';
import { element, isolated } from './dom.ts';
import type { Answer } from './questions.ts';

/** An app chooses when it asks, so it could ask just as a click or a key is on its way. */
const GUARD_MS = 400;

const STYLE = `
  dialog { width: min(32rem, 100vw - 32px); }
  dialog::backdrop { background: #0007; }
  pre { max-height: 30vh; overflow: auto; }
  select { font: inherit; width: 100%; min-height: 44px; margin-bottom: 12px; padding: 0 8px; border-radius: 8px; }
`;

type Wording = { title: string; note: string; details: (string | Node)[]; action: string };

/** The marks keep a name with right-to-left text from reordering the sentence around it. */
const quoted = (name: string): string => `“\u2068${name}\u2069”`;

function word(question: Question): Wording {
  const app = quoted(question.app.name);
  switch (question.kind) {
    case 'open-url':
      return { title: `Open ${new URL(question.url).host}?`, note: `${app} wants to open this address in a new tab.`, details: [question.url], action: 'Open' };
    case 'download':
      return { title: 'Download this file?', note: `${app} made a file of ${question.size.toLocaleString()} bytes.`, details: [question.name], action: 'Download' };
    case 'contract':
      return { title: 'Use these notes for the model?', note: `${app} came with notes that the model is given with each of its requests.`, details: [question.text], action: 'Use' };
    case 'endpoint':
      return { title: 'Use this model?', note: `This came from a file. Questions from ${question.app.id ? app : 'your apps'} would go to it.`, details: [`${question.model} at ${question.url}`], action: 'Use' };
    case 'data-write':
      return { title: 'Make this change?', note: `The chat of ${app} proposes it. Nothing has been written yet.`, details: previewChange(question.change), action: 'Apply' };
    case 'net-write': {
      if (question.eachTime) return { title: 'Send this message?', note: `${app} wants to send it in your name. It cannot be taken back.`, details: message(question), action: 'Send' };
      const details = [`${question.method} ${question.url}`, ...(question.body ? [question.body] : [])];
      return { title: `Send this to ${question.host}?`, note: `${question.fromChat ? 'The chat of ' : ''}${app} wants to make a request that can change things there.`, details, action: 'Allow' };
    }
  }
}

/** The chat that it goes to and its text, or else the request as it is. */
function message({ url, body, chatName }: { url: string; body: string | null; chatName?: string }): string[] {
  try {
    const [chat, { text }] = [/^\/chats\/([^/]+)\/messages$/.exec(new URL(url).pathname)?.[1], JSON.parse(body ?? '') as { text: unknown }];
    if (chat && typeof text === 'string') {
      const address = decodeURIComponent(chat).replace(/^(\d+)@s\.whatsapp\.net$/, '+$1');
      // Anyone can choose a name, so the address stays, and the name cannot pose as a line of its own.
      return [chatName ? `To ${quoted(chatName.replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, ' '))}\n${address}` : `To ${address}`, text];
    }
  } catch {
    // The helper will refuse it, and say why.
  }
  return [url, body ?? ''];
}

/** How far an allowance may go, the narrowest first. */
function reaches(question: Question): [string, Answer][] {
  if (question.kind !== 'net-write' || question.fromChat || question.eachTime) return [];
  const { method, url } = question;
  const segments = new URL(url).pathname.split('/');
  const prefixes = new Set(segments.map((_, dropped) => segments.slice(0, segments.length - dropped).join('/') || '/'));
  return [
    ['Only this once', true],
    [`For now: any ${method} to this host, until the app closes`, { remember: 'forNow' }],
    ...[...prefixes].map((under): [string, Answer] => [`Always: any ${method} under ${under}`, { remember: { under } }]),
  ];
}

export function confirmInDialog(question: Question, { signal }: { signal: AbortSignal }): Promise<Answer> {
  const { title, note, details, action } = word(question);
  const cancel = element('button', { autofocus: true }, 'Cancel');
  const allow = element('button', { className: 'main', disabled: true }, action);
  const choices = reaches(question);
  const reach = element('select', { ariaLabel: 'How long to allow it', hidden: choices.length === 0 }, ...choices.map(([text]) => element('option', {}, text)));
  const dialog = element(
    'dialog',
    { className: 'card', ariaLabel: title },
    element('h2', {}, title),
    element('p', { id: 'note' }, note),
    ...details.map((part) => (typeof part === 'string' ? element('pre', { tabIndex: 0 }, part) : part)),
    reach,
    element('div', { className: 'actions' }, cancel, allow),
  );
  dialog.setAttribute('aria-describedby', 'note');
  const root = isolated(STYLE + PREVIEW_STYLE);
  root.append(dialog);
  document.body.append(root.host);
  dialog.showModal();
  setTimeout(() => (allow.disabled = false), GUARD_MS);

  return new Promise((resolve) => {
    const finish = (allowed: boolean) => (): void => {
      dialog.close();
      root.host.remove();
      resolve(allowed && (choices[reach.selectedIndex]?.[1] ?? true));
    };
    allow.addEventListener('click', finish(true));
    cancel.addEventListener('click', finish(false));
    dialog.addEventListener('close', finish(false));
    signal.addEventListener('abort', finish(false));
  });
}
