// The window messages around sandbox.html. Frames never travel this way: they use the port.

import type { Launch } from '../messages.ts';

/** The least height that `<snug-app>` takes. */
export const LEAST_HEIGHT = 150;
/** What an app gets that is laid out against its frame. */
export const USUAL_HEIGHT = 480;

/** From sandbox.html to the page that frames it. */
export type FromSandbox =
  /** It waits for {@link ToSandbox}. */
  | { snug: 'ready' }
  /** Of the app's content, by its own word. */
  | { snug: 'height'; height: number }
  /** The app left its document, and its frame has been removed. */
  | { snug: 'navigated' };

/** From the page, once, with the app's `MessagePort`. */
export type ToSandbox = { snug: 'launch'; launch: Launch; title: string };

/** From the page, when the worker has died. */
export type Crashed = { snug: 'crashed'; message: string };

/**
 * From the prelude to sandbox.html, with a port of its own. The first is answered there.
 * The prelude writes to it its height, or `null` when its document is going.
 */
export type FromPrelude = { snug: 'hello' };

/** First the host's origin, with the app's port. */
export type ToPrelude = { origin: string } | { crash: string };
