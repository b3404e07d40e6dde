// The `openHost` API. Each method is one command to the worker, where the logic is.

import type * as api from '../messages.ts';
import { type ChatMethods, chatMethods } from './chat.ts';
import { handOverCredentials } from './connection-watch.ts';
import { type DataMethods, dataMethods } from './data.ts';
import { Errands } from './errands.ts';
import { SnugError } from './error.ts';
import { type FileMethods, fileMethods } from './files.ts';
import { Inspector } from './inspector.ts';
import { LocalModel } from './local-model.ts';
import { type ModelCallback, pageModel } from './model.ts';
import { type ModelMethods, modelMethods } from './models.ts';
import { type ProtectionMethods, protectionMethods } from './protection.ts';
import { type Confirm, builtInConfirm } from './questions.ts';
import { type SyncMethods, syncMethods } from './sync.ts';
import { AppView, type MountOptions, type View, type ViewContext } from './view.ts';
import { Workers } from './workers.ts';

export type Host = HostCore & ChatMethods & DataMethods & FileMethods & ModelMethods & ProtectionMethods & SyncMethods;

export interface HostOptions {
  /** Which user file of this origin. The default is `default`. */
  name?: string;
  /** Left out, the model that the user set with `setModel` is used. */
  model?: api.Endpoint | ModelCallback;
  relay?: api.RelayOptions;
  /** Replaces the built-in dialogs. */
  confirm?: Confirm;
  /** Unlocks a protected user file. The recovery key does too. */
  passphrase?: string;
  /** After a `CORRUPT` failure: sets the damaged list of apps aside, so that a backup can be imported. */
  recover?: boolean;
  /** The folder that holds worker.js, sandbox.html and the rest. The default is that of snug.js. */
  assets?: string | URL;
}

export async function openHost(options: HostOptions = {}): Promise<Host> {
  if (!globalThis.isSecureContext) throw new SnugError('SETUP', 'the host needs a page on https or on localhost');
  const { name = 'default', model, relay = null, passphrase = null, recover = false } = options;
  const assets = options.assets ? new URL(`${options.assets}/`.replace(/\/+$/, '/'), document.baseURI) : import.meta.url;
  const choice = typeof model === 'function' ? 'callback' : model ? { endpoint: model } : null;
  const workers = await Workers.open(assets, { name, model: choice, relay, passphrase, recover });
  const context: ViewContext = { workers, sandboxUrl: new URL('sandbox.html', assets), views: new Set() };
  const host = new HostCore(context, options) as HostCore & ModelMethods;
  return Object.assign(host, chatMethods(context), dataMethods(context), fileMethods(context), protectionMethods(context, passphrase !== null || recover), syncMethods(context, host, name));
}

/** Fires `change` when apps, settings or connections change, in this tab or another, and `close` at its end. */
class HostCore extends EventTarget {
  readonly #context: ViewContext;

  constructor(context: ViewContext, options: HostOptions) {
    super();
    this.#context = context;
    const emit = (type: string, detail: unknown): void => void this.dispatchEvent(new CustomEvent(type, { detail }));
    const inspector = new Inspector(emit);
    const local = new LocalModel(new URL('local-model.js', context.sandboxUrl), (download) => emit('model-progress', download));
    Object.assign(this, modelMethods(context, local, inspector));
    const errands = new Errands(options.confirm ?? builtInConfirm(new URL('dialog.js', context.sandboxUrl)), options.model as ModelCallback, pageModel(local));
    context.workers.onevent = (event, from) => {
      if (event === 'changed') return void this.dispatchEvent(new Event('change'));
      errands.receive(event, from);
      inspector.receive(event, from);
      for (const view of context.views) view.receive(event);
    };
    context.onLateProblem = (detail) => emit('problem', detail);
    void context.workers.closed.then(() => {
      for (const view of context.views) void view.unmount();
      local.end(new SnugError('CLOSED', 'the host is closed'));
      emit('close', null);
    });
    context.workers.oncrash = (error) => {
      for (const view of context.views) view.loseWorker(error.message);
    };
  }

  get status(): api.HostStatus {
    return this.#context.workers.status;
  }

  get #channel(): Workers['main'] {
    return this.#context.workers.main;
  }

  install(source: api.AppSource): Promise<api.App> {
    return this.#channel.call({ install: source });
  }

  /** Adds a version and keeps the data. Where the app is running, it starts again. */
  update(id: string, source: api.AppSource): Promise<api.App> {
    return this.#channel.call({ update: { id, source } });
  }

  /** Installs the app the first time that `key` is given, and updates it whenever `source` differs from last time. */
  provide(key: string, source: api.AppSource): Promise<api.App> {
    return this.#channel.call({ provide: { key, source } });
  }

  revert(id: string, version: number): Promise<api.App> {
    return this.#channel.call({ revert: { id, version } });
  }

  /** Deletes the app with its data and its connections. */
  async remove(id: string): Promise<void> {
    await this.#channel.call({ remove: { id } });
  }

  apps(): Promise<api.App[]> {
    return this.#channel.call('apps');
  }

  versions(id: string): Promise<api.AppVersion[]> {
    return this.#channel.call({ versions: { id } });
  }

  /** Gets what one app, or each, takes from CDNs now instead of at its first start. False if something could not be had. */
  async fetchLibraries(id?: string): Promise<boolean> {
    if (id) return this.#channel.call({ fetchLibraries: { id } });
    let hasAll = true;
    for (const app of await this.apps()) hasAll = (await this.fetchLibraries(app.id)) && hasAll;
    return hasAll;
  }

  /** Runs the app so that it fills `element`, taking it over from wherever it runs now. */
  async mount(id: string, element: Element | ShadowRoot, options: MountOptions = {}): Promise<View> {
    if (!element?.isConnected) throw new SnugError('INVALID', 'an app needs an element that is in the document');
    return AppView.mount(this.#context, id, element, options);
  }

  async connections(): Promise<api.Connection[]> {
    // Credentials that the relay turns down stay here, and the review offers other ways on.
    await handOverCredentials(this.#context.workers).catch(() => {});
    return this.#channel.call('connections');
  }

  /** Proposes a connection. Only the relay's owner can approve it. */
  async declareConnection(id: string, requirement: unknown): Promise<void> {
    await this.#channel.call({ declare: { id, requirement } });
  }

  async revokeConnection(id: string, slot: string): Promise<void> {
    await this.#channel.call({ revoke: { id, slot } });
  }

  /** Unmounts every app, and resolves when their last writes are stored. */
  async close(): Promise<void> {
    await Promise.all([...this.#context.views].map((view) => view.unmount()));
    this.#context.workers.close();
  }
}
