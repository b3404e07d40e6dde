// Keeps an app in step with a device behind one of its connections.

import { attempt, button, empty, h, show } from './ui.js';

/** @typedef {{ kind: string, ts: number, id?: string, jid?: string }} Hint what changed, and never how */
/** @typedef {Error & { code?: string }} Failure */

/** A doorbell can be lost, and some hosts ring none. */
const POLL_MS = 30_000;
/** Only the user can mend these, so asking again by the clock would only nag. */
const UNCONNECTED = ['NO_NET', 'NET_NOT_APPROVED', 'NET_IMPORTED_UNAPPROVED', 'NET_INVALID_REQUEST', 'NET_AMBIGUOUS_CONNECTION', 'NET_AUTH_FAILED'];

/** @param {Failure} error */
export const isUnconnected = (error) => UNCONNECTED.includes(error.code ?? '');

/**
 * Calls `refetch` at each doorbell and now and then, never twice at once. It is given the hints
 * since its last call, or `null` if anything may have changed. The function that this returns rings by hand.
 * @param {string} slot @param {(hints: Hint[] | null) => Promise<void>} refetch @param {(error: Failure) => void} onFailure
 * @returns {(hints?: Hint[] | null) => Promise<void>}
 */
export function follow(slot, refetch, onFailure) {
  /** @type {{ hints: Hint[] | null, done: Promise<void> } | null} */
  let waiting = null;
  let last = Promise.resolve();
  let [timer, hasMissed, isPolling] = [0, true, true];

  async function run() {
    const hints = hasMissed ? null : (waiting?.hints ?? null);
    waiting = null;
    try {
      await refetch(hints);
      [hasMissed, isPolling] = [false, true];
    } catch (error) {
      [hasMissed, isPolling] = [true, !isUnconnected(/** @type {Failure} */ (error))];
      await attempt(() => onFailure(/** @type {Failure} */ (error)));
    }
    // Only reading everything makes up for a lost doorbell, so others do not put that off.
    if (hints) return;
    clearTimeout(timer);
    timer = setTimeout(poll, POLL_MS);
  }

  /** @param {Hint[] | null} [hints] */
  function ring(hints = null) {
    if (waiting) waiting.hints = waiting.hints && hints && [...waiting.hints, ...hints];
    else waiting = { hints, done: (last = last.then(run)) };
    return waiting.done;
  }

  const poll = () => isPolling && !document.hidden && ring();
  document.addEventListener('visibilitychange', poll);
  addEventListener('message', ({ source, data: frame }) => {
    if (source !== parent || frame?.type !== 'snug:host-event' || frame.event !== 'connection-event' || frame.data?.slot !== slot) return;
    ring(frame.data.resync ? null : frame.data.hints);
  });
  return ring;
}

/**
 * The screen of an app that has nothing to show without its device.
 * @param {import('./snug.js').About} about @param {{ title: string, text: string }} invitation for when it is not connected
 * @param {Failure} error @param {() => unknown} retry
 */
export function showUnreached(about, invitation, error, retry) {
  const again = button('Try again', retry, { class: 'primary' });
  if (!isUnconnected(error)) return show(about.title, null, empty(about.iconEmoji, 'No answer', error.message, again));
  // The invitation already says that it is not approved.
  const cause = error.code !== 'NET_NOT_APPROVED' && h('p', { class: 'muted small', style: 'text-align: center' }, error.message);
  show(about.title, null, empty(about.iconEmoji, invitation.title, invitation.text, again), cause);
}
