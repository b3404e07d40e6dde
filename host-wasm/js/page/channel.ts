// Commands to the worker, and its answers and events.

import type { ChatCommand, Command, Event as HostEvent, Failure, FullCommand } from '../messages.ts';
import { startWorker } from '../start-worker.ts';
import type { FromWorker, ToWorker } from '../worker-messages.ts';
import { SnugError } from './error.ts';

export interface FullOptions {
  input?: Blob;
  /** Comes with a `ChatCommand`, and only with one. */
  port?: MessagePort;
  /** Gets the share that is done, from 0 to 1. */
  onProgress?: (share: number) => void;
  /** Rejects the call with `CANCELLED`, unless it is nearly done or shares its worker with the apps. */
  signal?: AbortSignal;
  /** A second worker takes no command after this one. */
  isLast?: boolean;
}

export type FullResult<T> = { answer: T; output: Blob };

type Pending = FullOptions & { resolve(reply: { answer: string; output?: Blob }): void; reject(error: Error): void };

export class Channel {
  onevent: (event: HostEvent) => void = () => {};
  /** The worker died by itself. */
  oncrash: (error: SnugError) => void = () => {};
  /** A command has got further, however long the worker has been busy with it. */
  onprogress: () => void = () => {};
  /** Takes the calls that come after a crash. */
  successor: Promise<Channel> | undefined;

  readonly #worker: Worker;
  readonly #pending = new Map<number, Pending>();
  #lastId = 0;
  readonly #ending = new AbortController();
  /** Aborts, with a `SnugError` as its reason, when the worker ends. */
  readonly ended = this.#ending.signal;

  constructor(url: URL) {
    try {
      this.#worker = startWorker(url);
    } catch (cause) {
      throw new SnugError('SETUP', `${url} could not be started (${cause}); serve the host's files from the page's own origin, give their folder as \`assets\`, and allow snug-host in any trusted-types`);
    }
    this.#worker.addEventListener('message', ({ data }: MessageEvent<FromWorker>) => this.#receive(data));
    this.#worker.addEventListener('error', (event: Event) => {
      if (event instanceof ErrorEvent) this.crash(event.message);
      else this.end(new SnugError('SETUP', `${url} did not load; serve it as JavaScript beside snug.js, or give the folder of the host's files as \`assets\`, and allow it in any worker-src`));
    });
  }

  async call<T = void>(command: Command, port?: MessagePort): Promise<T> {
    return JSON.parse((await this.#send({ command: encode(command) }, port ? [port] : [])).answer) as T;
  }

  async callFull<T>(command: FullCommand | ChatCommand, options: FullOptions): Promise<FullResult<T>> {
    const { answer, output } = await this.#send({ command: encode(command), isFull: true, input: options.input }, options.port ? [options.port] : [], options);
    return { answer: JSON.parse(answer) as T, output: output ?? new Blob() };
  }

  /** For a command that no longer matters once this worker has ended. */
  tell(command: Command): void {
    if (this.ended.aborted) return;
    this.call(command).catch((error: unknown) => error !== this.ended.reason && reportError(error));
  }

  crash(cause: string): void {
    const error = new SnugError('CLOSED', `The host stopped after an error (${cause}).`);
    if (this.end(error)) this.oncrash(error);
  }

  /** Fails every call under way and, without a successor, every later one. Says whether the worker was still running. */
  end(error: SnugError): boolean {
    if (this.ended.aborted) return false;
    this.#ending.abort(error);
    this.#worker.terminate();
    for (const { reject } of this.#pending.values()) reject(error);
    this.#pending.clear();
    return true;
  }

  #send(message: Omit<ToWorker, 'id'>, ports: MessagePort[], options?: FullOptions): Promise<{ answer: string; output?: Blob }> {
    if (this.successor) return this.successor.then((next) => next.#send(message, ports, options));
    this.ended.throwIfAborted();
    const id = ++this.#lastId;
    return new Promise((resolve, reject) => {
      this.#worker.postMessage({ id, ...message }, ports);
      this.#pending.set(id, { resolve, reject, onProgress: options?.onProgress });
    });
  }

  #receive(message: FromWorker): void {
    if ('event' in message) return this.onevent(JSON.parse(message.event) as HostEvent);
    const pending = this.#pending.get(message.id);
    if ('progress' in message) return this.onprogress(), pending?.onProgress?.(message.progress);
    this.#pending.delete(message.id);
    if ('answer' in message) return pending?.resolve(message);
    const failure = JSON.parse(message.failure) as Failure;
    pending?.reject(new SnugError(failure.code, failure.message));
  }
}

function encode(command: Command | FullCommand | ChatCommand): string {
  try {
    // Rust's strings cannot hold half a surrogate pair.
    return JSON.stringify(command, (_, value: unknown) => (typeof value === 'string' ? value.toWellFormed() : value));
  } catch (cause) {
    throw new SnugError('INVALID', `an argument is not plain data: ${cause}`);
  }
}
