// Which build of the host a command goes to.
//
// Apps run in the main worker, which is the lean build unless the user file is protected or only
// in memory. A command that needs the full build gets a second worker, which waits a little for the next.

import type * as api from '../messages.ts';
import { Channel, type FullOptions, type FullResult } from './channel.ts';
import { SnugError } from './error.ts';
import { watch } from './watchdog.ts';
import { wasOnDisk, watchForWipe } from './wipe.ts';

type Started = { channel: Channel; status: api.HostStatus; isFull: boolean };

/** An import commits only after it has reported this much progress, so one that is cancelled has changed nothing. */
const COMMITTING = 0.85;
/** How long a worker may be silent. No app waits for a second one, so it gets longer. */
const MAIN_SECONDS = 30;
const EXTRA_SECONDS = 120;
/** Wasm memory never shrinks, so ending the worker is how it is given back. */
const SPARE_MS = 10_000;

export class Workers {
  onevent: (event: api.Event, from: Channel) => void = () => {};
  oncrash: (error: SnugError) => void = () => {};

  #release!: () => void;
  /** Resolves on `close`, which a wipe in any tab calls too. */
  readonly closed = new Promise<void>((resolve) => (this.#release = resolve));

  readonly #assets: URL | string;
  readonly #options: api.OpenOptions;
  /** All that run, from their first moment. */
  readonly #channels = new Set<Channel>();
  /** The second worker that is idle. */
  #spare: { channel: Channel; timer: number } | undefined;
  #main!: Started;
  #isClosed = false;
  /** Unlocks the worker that follows a crash. */
  #passphrase: string | null = null;

  static async open(assets: URL | string, options: api.OpenOptions): Promise<Workers> {
    // Kept for later workers, without what is needed only once.
    const relay = options.relay && { url: options.relay.url };
    const workers = new Workers(assets, { ...options, relay, passphrase: null, recover: false });
    await watchForWipe(options.name, workers.closed, () => workers.close());
    try {
      await workers.#startMain(options);
      if (!wasOnDisk.get(options.name)) wasOnDisk.set(options.name, workers.status.storage === 'opfs');
      if (workers.#isClosed) throw new SnugError('CLOSED', 'the user file was wiped');
      return workers;
    } catch (error) {
      workers.close();
      throw error;
    }
  }

  private constructor(assets: URL | string, options: api.OpenOptions) {
    this.#assets = assets;
    this.#options = options;
  }

  get main(): Channel {
    return this.#main.channel;
  }

  get status(): api.HostStatus {
    return this.#main.status;
  }

  async full<T = null>(command: api.FullCommand | api.ChatCommand, options: FullOptions = {}): Promise<FullResult<T>> {
    const { signal, onProgress } = options;
    const cancelled = new SnugError('CANCELLED', 'it was cancelled');
    if (signal?.aborted) throw cancelled;
    if (this.#main.isFull || this.#isClosed) return this.main.callFull(command, options);
    const channel = this.#takeSpare() ?? (await this.#startExtra());
    let [share, isSound] = [0, false];
    // The delay lets progress that is on its way arrive first.
    const cancel = (): void => void setTimeout(() => share < COMMITTING && channel.end(cancelled));
    signal?.addEventListener('abort', cancel);
    try {
      if (signal?.aborted) throw cancelled;
      const result = await channel.callFull<T>(command, { ...options, onProgress: (done) => ((share = done), onProgress?.(done)) });
      isSound = !signal?.aborted && !options.isLast;
      return result;
    } finally {
      signal?.removeEventListener('abort', cancel);
      this.#retire(isSound ? this.#takeSpare() : channel);
      if (isSound) this.#spare = { channel, timer: setTimeout(() => this.#retire(this.#takeSpare()), SPARE_MS) };
    }
  }

  async #startExtra(): Promise<Channel> {
    const { channel } = await this.#start(true, this.#options);
    watch(channel, EXTRA_SECONDS);
    return channel;
  }

  #takeSpare(): Channel | undefined {
    const { channel, timer } = this.#spare ?? {};
    clearTimeout(timer);
    this.#spare = undefined;
    return channel?.ended.aborted ? undefined : channel;
  }

  #retire(channel: Channel | undefined): void {
    channel?.end(new SnugError('CLOSED', 'the command is done'));
  }

  /** Replaces the main worker, after the way that the user file rests has changed. */
  async reopen(passphrase: string | null): Promise<void> {
    if (this.status.storage === 'memory') return;
    const old = this.main;
    this.#retire(this.#takeSpare());
    await this.#startMain({ ...this.#options, passphrase });
    old.end(new SnugError('CLOSED', 'the user file was opened again'));
  }

  rememberPassphrase(passphrase: string | null): void {
    this.#passphrase = passphrase;
  }

  close(): void {
    this.#isClosed = true;
    this.#passphrase = null;
    for (const channel of this.#channels) channel.end(new SnugError('CLOSED', 'the host is closed'));
    this.#release();
  }

  async #startMain(options: api.OpenOptions): Promise<void> {
    const needsFull = options.passphrase !== null || options.recover;
    const main = await this.#start(needsFull, options).catch((error: SnugError) => {
      // No second worker could reach the first one's memory, so there the full build does it all.
      if (error.code === 'NEEDS_FULL') return this.#start(true, options);
      throw error;
    });
    main.channel.oncrash = (error) => {
      main.channel.successor = this.#replaceDead(error);
      main.channel.successor.catch(() => {});
      this.oncrash(error);
    };
    watch(main.channel, MAIN_SECONDS);
    this.#main = main;
    this.#passphrase = options.passphrase;
    if (this.#isClosed) this.close();
  }

  /** All that was acknowledged is stored, so a new worker can carry on. If it cannot, the host closes. */
  async #replaceDead(error: SnugError): Promise<Channel> {
    const dead = this.main;
    await this.reopen(this.#passphrase).catch(() => {});
    if (this.main !== dead) return this.main;
    // What was only in memory is lost, and an empty shelf in its place would hide that.
    if (this.status.storage === 'opfs') this.close();
    throw error;
  }

  async #start(isFull: boolean, open: api.OpenOptions): Promise<Started> {
    const channel = new Channel(new URL(isFull ? 'worker-full.js' : 'worker.js', this.#assets));
    // An idle one only repeats what the main worker hears from other tabs.
    channel.onevent = (event) => channel !== this.#spare?.channel && this.onevent(event, channel);
    this.#channels.add(channel);
    channel.ended.addEventListener('abort', () => this.#channels.delete(channel));
    try {
      const status = await channel.call<api.HostStatus>({ open });
      // Safari can refuse one worker the storage that it gave another. That is not an empty user file.
      if (status.storage === 'memory' && wasOnDisk.get(open.name)) throw new SnugError('STORAGE', "the browser refused this site's storage; try again");
      return { channel, status, isFull };
    } catch (error) {
      channel.end(error as SnugError);
      throw error;
    }
  }
}
