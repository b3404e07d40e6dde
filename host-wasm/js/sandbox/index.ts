// The script of sandbox.html. This page shares the host's origin, so app text goes nowhere but into
// the `srcdoc` of a frame whose flags are fixed here.

import { withPrelude } from './document.ts';
import type { Crashed, FromPrelude, FromSandbox, ToPrelude, ToSandbox } from './protocol.ts';

const PATIENCE_MS = 5000;
/** How long Chromium may keep a process that has no frame left. */
const RELEASE_MS = 3000;

// `frameElement` is null at top level and under a parent of another origin.
if (frameElement) {
  addEventListener('message', awaitLaunch);
  tell({ snug: 'ready' });
}

function tell(message: FromSandbox): void {
  parent.postMessage(message, '/');
}

function isFromPage(event: MessageEvent): boolean {
  return event.source === parent && event.origin === origin;
}

function awaitLaunch(event: MessageEvent<ToSandbox | null>): void {
  const [port] = event.ports;
  if (!isFromPage(event) || event.data?.snug !== 'launch' || !port) return;
  removeEventListener('message', awaitLaunch);
  run(event.data, port);
}

function run({ launch, title }: ToSandbox, port: MessagePort): void {
  const frame = document.createElement('iframe');
  frame.setAttribute('sandbox', 'allow-scripts');
  frame.title = title;
  frame.srcdoc = withPrelude(launch);

  let greeted: MessagePort | undefined;
  let hasCrashed = false;
  let loaded = false;
  const stop = (): void => {
    if (!frame.isConnected) return;
    frame.remove();
    tell({ snug: 'navigated' });
  };

  addEventListener('message', (event: MessageEvent<FromPrelude | null>) => {
    const [prelude] = event.ports;
    if (!event.source || event.source !== frame.contentWindow || event.data?.snug !== 'hello' || !prelude) return;
    if (greeted) return stop();
    greeted = prelude;
    prelude.addEventListener('message', ({ data: height }) => (typeof height === 'number' ? tell({ snug: 'height', height }) : stop()));
    prelude.start();
    prelude.postMessage({ origin } satisfies ToPrelude, [port]);
  });
  addEventListener('message', (event: MessageEvent<Crashed | null>) => {
    if (!isFromPage(event) || event.data?.snug !== 'crashed') return;
    hasCrashed = true;
    // An app that has not begun has nothing to show.
    if (greeted) greeted.postMessage({ crash: event.data.message } satisfies ToPrelude);
    else frame.remove();
  });
  frame.addEventListener('load', () => {
    if (loaded) stop();
    loaded = true;
    // An app that paints no background expects white, as in a tab. Any earlier, a dark one would flash.
    frame.style.background = '#fff';
  });
  // An app that navigates before its first load causes no second one.
  addEventListener('securitypolicyviolation', stop);
  addEventListener('focus', () => frame.contentWindow?.focus());

  // Chromium gives the frame the process of an app that has just been closed, even if that is stuck in a loop.
  const load = (patienceMs: number): void => {
    if (hasCrashed) return;
    loaded = false;
    document.body.append(frame);
    setTimeout(() => {
      if (greeted || !frame.isConnected) return;
      frame.remove();
      setTimeout(load, RELEASE_MS, 2 * patienceMs);
    }, patienceMs);
  };
  load(PATIENCE_MS);
}
