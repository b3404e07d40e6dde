// The page's side of sandbox.html.

import type { Crashed, FromSandbox, ToSandbox } from '../sandbox/protocol.ts';
import { element } from './dom.ts';
import { SnugError } from './error.ts';

/** The sandbox page speaks before it has loaded, so silence for this long after means never. */
const SILENCE_MS = 5000;

export class SandboxFrame {
  readonly element: HTMLIFrameElement;
  /** Resolves once the frame is in the document and waits for an app, or has been removed. */
  readonly ready: Promise<void>;
  readonly #removed = new AbortController();
  #isLaunched = false;

  /** `reloaded` is what moving the element in the document does to a frame. */
  constructor(url: URL, onLost: (how: 'navigated' | 'reloaded') => void, onHeight: (height: number) => void) {
    this.element = element('iframe', { src: url.href, title: 'App' });
    const { signal } = this.#removed;
    this.ready = new Promise((resolve, reject) => {
      let isReady = false;
      const hear = ({ source, origin, data }: MessageEvent<FromSandbox | null>): void => {
        if (source !== this.element.contentWindow || origin !== location.origin) return;
        if (data?.snug === 'navigated') onLost('navigated');
        if (data?.snug === 'height') onHeight(data.height);
        if (data?.snug !== 'ready') return;
        if (isReady) onLost('reloaded');
        isReady = true;
        resolve();
      };
      const advice = "serve it as text/html from the page's own origin, with no Content-Security-Policy or X-Frame-Options: DENY header";
      const giveUp = (): void => reject(new SnugError('SETUP', `${url} did not start; ${advice}`));
      addEventListener('message', hear, { signal });
      this.element.addEventListener('load', () => setTimeout(giveUp, SILENCE_MS), { signal });
      // A file that the browser takes for a download never loads.
      const checkType = async (): Promise<unknown> => isReady || signal.aborted || (await fetch(url)).headers.get('content-type')?.includes('html') || giveUp();
      setTimeout(() => checkType().catch(giveUp), SILENCE_MS);
      signal.addEventListener('abort', () => resolve());
    });
  }

  launch(message: ToSandbox, port: MessagePort): void {
    this.#isLaunched = true;
    this.element.title = message.title;
    this.element.contentWindow?.postMessage(message, '/', [port]);
  }

  tellCrash(message: string): void {
    if (!this.#isLaunched) return this.remove();
    this.element.contentWindow?.postMessage({ snug: 'crashed', message } satisfies Crashed, '/');
  }

  remove(): void {
    this.#removed.abort();
    this.element.remove();
  }
}
