// A note that an app is starting, which only a page that still runs its timers and events can take away.

const KEY = 'snug-hub:starting';
/** An app that leaves the page responsive for this long leaves time to close it. */
const PROBATION_MS = 3000;

/** Leaving a page fails what it was waiting for, and so can let a start go on after `pagehide`. */
let isLeaving = false;
addEventListener('pagehide', () => (isLeaving = true));
addEventListener('pageshow', () => (isLeaving = false));

/** The app whose last start never came to an end. */
export function suspect(): string | null {
  try {
    return localStorage.getItem(KEY);
  } catch {
    return null;
  }
}

export class Probation {
  readonly #id: string;
  readonly #ended = new AbortController();
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(id: string) {
    this.#id = id;
    this.#accuse();
    addEventListener('pagehide', () => this.#acquit(), { signal: this.#ended.signal });
  }

  /** Times this start of the app, and each later one. */
  follow(view: EventTarget): void {
    const renew = (): void => {
      this.#accuse();
      this.#timer = setTimeout(() => this.#acquit(), PROBATION_MS);
    };
    const { signal } = this.#ended;
    // `stopped` is sure to come before the new code runs. `storage` comes with every start, however slow.
    view.addEventListener('stopped', (event) => (event as CustomEvent).detail.reason === 'changed' && renew(), { signal });
    view.addEventListener('storage', renew, { signal });
    renew();
  }

  end(): void {
    this.#ended.abort();
    this.#acquit();
  }

  #accuse(): void {
    clearTimeout(this.#timer);
    try {
      if (!isLeaving) localStorage.setItem(KEY, this.#id);
    } catch {
      // A window with no storage has no app left after a reload.
    }
  }

  #acquit(): void {
    clearTimeout(this.#timer);
    if (suspect() === this.#id) localStorage.removeItem(KEY);
  }
}
