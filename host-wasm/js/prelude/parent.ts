// Makes the port look like `window.parent`.

import type { FromPrelude, ToPrelude } from '../sandbox/protocol.ts';
import { sendFrame } from './frames.ts';
import { watchHeight } from './height.ts';
import { type Frame, failRequests, noteAnswer } from './pending.ts';
import { attach, settle } from './port.ts';

export function connectParent(): void {
  const { port1: wrapper, port2 } = new MessageChannel();
  window.parent.postMessage({ snug: 'hello' } satisfies FromPrelude, '*', [port2]);
  // A persisted page only rests in the back/forward cache.
  const leave = (event: PageTransitionEvent): void => {
    if (!event.isTrusted || event.persisted) return;
    wrapper.postMessage(null);
    // Added only now, so that it runs after the app's own listeners have saved.
    addEventListener('pagehide', settle);
  };
  addEventListener('pagehide', leave, true);
  watchHeight((height) => wrapper.postMessage(height));

  // An event's source has to be a window or a port, so the stand-in is a port that leads nowhere.
  const source = Object.assign(new MessageChannel().port1, { postMessage: sendFrame });
  Object.defineProperty(window, 'parent', { value: source, writable: true });
  let origin = '';
  // With these three in its constructor, an event takes Chromium twice as long to deliver.
  class FrameEvent extends MessageEvent<Frame> {
    readonly #frame: Frame;
    constructor(frame: Frame) {
      super('message');
      this.#frame = frame;
    }
    override get data(): Frame {
      return this.#frame;
    }
    override get origin(): string {
      return origin;
    }
    override get source(): MessagePort {
      return source;
    }
  }
  const deliver = (frame: Frame): void => {
    noteAnswer(frame);
    dispatchEvent(new FrameEvent(frame));
  };
  wrapper.addEventListener('message', ({ data, ports: [port] }: MessageEvent<ToPrelude>) => {
    if ('crash' in data) return failRequests(data.crash, deliver);
    ({ origin } = data);
    attach(port, deliver);
  });
  wrapper.start();

  // Another app that gets hold of this window could otherwise pose as the host.
  addEventListener('message', (event) => event.isTrusted && event.source !== window && event.stopImmediatePropagation(), true);
}
