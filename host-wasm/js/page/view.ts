// One place in the page where an app runs.

import type { Event as HostEvent, Mounted, Problem, ProblemCode, StopReason, Theme } from '../messages.ts';
import { untilConnected } from './connection-watch.ts';
import { isolated } from './dom.ts';
import { PANEL_STYLE, Panel } from './panel.ts';
import { SandboxFrame } from './sandbox-frame.ts';
import type { Workers } from './workers.ts';

export interface MountOptions {
  /** Left out, the app follows the system's theme. */
  theme?: Theme;
  /** `resize` also fires with the measured height of an app that reports none. */
  fit?: boolean;
  /** The problems that the page shows itself. They still fire `problem`. */
  quiet?: ProblemCode[];
}

export interface StorageStatus extends StorageEstimate {
  /** False in a window with no storage, and when a write has just failed. */
  saving: boolean;
  /** The browser has promised not to evict the data. */
  persisted: boolean;
}

/** The `detail` of each event. */
export interface ViewEvents {
  problem: Problem;
  connected: null;
  stopped: { reason: StopReason; message: string };
  resize: { height: number };
  storage: StorageStatus;
  'app-event': { event: string; data: unknown };
}

export interface View extends EventTarget {
  addEventListener<Type extends keyof ViewEvents>(type: Type, listener: (event: CustomEvent<ViewEvents[Type]>) => void, options?: AddEventListenerOptions): void;
  addEventListener(type: string, listener: EventListenerOrEventListenerObject | null, options?: boolean | AddEventListenerOptions): void;
  /** Removes the app at once, and resolves when its last writes are stored. */
  unmount(): Promise<void>;
  /** With no argument, the app follows the system's theme again. */
  setTheme(theme?: Theme): void;
}

export interface ViewContext {
  workers: Workers;
  sandboxUrl: URL;
  views: Set<AppView>;
  /** Where a problem is shown when its view is gone. */
  onLateProblem?: (problem: Problem) => void;
}

const STYLE = `
  :host { display: block !important; position: relative !important; height: 100% !important; min-height: 150px !important; visibility: inherit !important; }
  iframe { position: absolute; width: 100%; height: 100%; border: 0; color-scheme: light; }
  ${PANEL_STYLE}
`;

const IN_MEMORY = 'This window gives the site no storage, so nothing is being saved. Your changes last until it closes.';

let lastRun = 0;

/** WebKitGTK passes on a system locale such as `C.UTF-8`, which would make `Intl` throw in the app. */
function locale(): string {
  try {
    return String(new Intl.Locale(navigator.language));
  } catch {
    return 'en-US';
  }
}

export class AppView extends EventTarget {
  readonly #context: ViewContext;
  readonly #appId: string;
  readonly #root = isolated(STYLE);
  readonly #panel: Panel;
  readonly #prefersDark = matchMedia('(prefers-color-scheme: dark)');
  readonly #unmounted = new AbortController();
  #theme: Theme | undefined;
  #isMeasured: boolean | undefined;
  #quiet: ProblemCode[] | undefined;
  #height: number | undefined;
  /** The worker's name for the present start of the app. */
  #run = 0;
  #frame: SandboxFrame | undefined;
  /** The last start in which the user worked in the app, and the one that waits for a connection. */
  #usedRun = 0;
  #unconnectedRun = 0;
  #mounting: Promise<unknown> = Promise.resolve();
  /** Events from before the caller had the view to listen to. */
  #early: CustomEvent[] | undefined = [];

  static async mount(context: ViewContext, appId: string, parent: Element | ShadowRoot, options: MountOptions): Promise<View> {
    const view = new AppView(context, appId, options.theme);
    view.#isMeasured = options.fit;
    view.#quiet = options.quiet;
    parent.append(view.#root.host);
    try {
      await view.#start();
    } catch (error) {
      await view.unmount();
      throw error;
    }
    setTimeout(() => {
      const early = view.#early ?? [];
      view.#early = undefined;
      for (const event of early) view.dispatchEvent(event);
    });
    return view as View;
  }

  private constructor(context: ViewContext, appId: string, theme: Theme | undefined) {
    super();
    this.#context = context;
    this.#appId = appId;
    this.#theme = theme;
    const relay = context.workers.status.relay?.url;
    // The relay's own hub opens the review over the app.
    const connect = relay && relay !== location.origin ? () => void open(`${relay}/#/connections`, '_blank', 'noopener') : undefined;
    this.#panel = new Panel(() => context.workers.main.tell({ resetStrikes: { view: this.#run } }), connect);
    this.#root.append(this.#panel.element);
    context.views.add(this);
    const { signal } = this.#unmounted;
    this.#prefersDark.addEventListener('change', () => this.setTheme(this.#theme), { signal });
    addEventListener('blur', () => this.#noteUse(), { signal });
    document.addEventListener('visibilitychange', () => this.#tellVisibility(), { signal });
  }

  async unmount(): Promise<void> {
    this.#unmounted.abort();
    const halted = this.halt();
    this.#root.host.remove();
    await halted;
    this.#context.views.delete(this);
  }

  setTheme(theme?: Theme): void {
    this.#theme = theme;
    this.#context.workers.main.tell({ setTheme: { view: this.#run, theme: this.#currentTheme() } });
  }

  modelChanged(): void {
    this.#panel.dropModelProblems();
  }

  /** Takes any event of the worker's, and acts on those that are about this view. */
  receive(event: Exclude<HostEvent, string>): void {
    if ('problem' in event && event.problem.view === this.#run) this.#report(event.problem.problem);
    if ('stopped' in event && event.stopped.view === this.#run) this.stop(event.stopped.reason, event.stopped.message);
    if ('app' in event && event.app.view === this.#run) {
      const { event: name, data } = event.app;
      const { height } = Object(data) as { height?: unknown };
      this.#emit('app-event', { event: name, data });
      if (name === 'resize' && this.#resize(height)) this.#isMeasured = false;
    }
  }

  stop(reason: StopReason, message: string): void {
    if (this.#unmounted.signal.aborted) return;
    this.#showStop(reason, message);
    void (reason === 'changed' ? this.restart() : this.halt());
  }

  /** The app stays in sight, so its user can still copy what was not saved. It can reach nothing. */
  loseWorker(message: string): void {
    if (this.#unmounted.signal.aborted) return;
    // Ends whatever still waits on that start.
    this.#run = ++lastRun;
    this.#frame?.tellCrash(message);
    this.#showStop('failed', message);
  }

  #showStop(reason: StopReason, message: string): void {
    this.#emit('stopped', { reason, message });
    if (reason === 'changed') return;
    const label = reason === 'takenOver' ? 'Use here' : 'Restart';
    this.#panel.showStop(message, reason === 'removed' ? undefined : { label, run: () => void this.restart() });
  }

  async #start(): Promise<void> {
    const { workers, sandboxUrl } = this.#context;
    const view = (this.#run = ++lastRun);
    const onLost = (how: string): void => (how === 'reloaded' ? void this.restart() : this.stop('failed', 'The app tried to leave its page or to reload it.'));
    const frame = (this.#frame = new SandboxFrame(sandboxUrl, onLost, (height) => this.#isMeasured && this.#resize(height)));
    this.#root.prepend(frame.element);

    const { port1, port2 } = new MessageChannel();
    const mount = { view, id: this.#appId, theme: this.#currentTheme(), locale: locale() };
    const mounting = (this.#mounting = workers.main.call<Mounted>({ mount }, port1));
    const [{ name, launch }] = await Promise.all([mounting, frame.ready]);
    // Either may have changed while the app was being prepared.
    this.setTheme(this.#theme);
    this.#tellVisibility();
    if (workers.status.storage === 'memory') this.#report({ code: 'NOT_SAVED', message: IN_MEMORY });
    else void this.#tellStorage(true);
    frame.launch({ snug: 'launch', launch, title: name }, port2);
  }

  /** Starts the app again, from what is stored. */
  async restart(): Promise<void> {
    const run = this.#run;
    this.#panel.restart();
    await this.halt();
    if (this.#unmounted.signal.aborted || run !== this.#run) return;
    await this.#start().catch((error: Error) => this.stop('failed', error.message));
  }

  /** Stops the app, and resolves when its last writes are stored. */
  async halt(): Promise<void> {
    const view = this.#run;
    this.#frame?.remove();
    // Neither a start that failed nor a host that is closed has anything left to stop.
    await this.#mounting.then(() => this.#context.workers.main.call({ unmount: { view } })).catch(() => {});
  }

  #report(problem: Problem): void {
    if (this.#unmounted.signal.aborted) this.#context.onLateProblem?.(problem);
    if (!this.#quiet?.includes(problem.code)) this.#panel.add(problem);
    this.#emit('problem', problem);
    if (problem.code === 'NOT_SAVED') void this.#tellStorage(false);
    if (problem.code === 'NOT_CONNECTED' && this.#context.workers.status.relay) void this.#carryOnWhenConnected();
  }

  async #carryOnWhenConnected(): Promise<void> {
    const run = this.#run;
    this.#noteUse();
    if (this.#unconnectedRun === run) return;
    this.#unconnectedRun = run;
    const isCurrent = (): boolean => run === this.#run && Boolean(this.#frame?.element.isConnected);
    const outcome = await untilConnected(this.#context.workers, run, isCurrent);
    if (outcome === 'gone') return;
    this.#unconnectedRun = 0;
    this.#noteUse();
    this.#panel.remove('NOT_CONNECTED');
    this.#emit('connected', null);
    // An app that asked as it started asks again only if it starts again. One in use has state to lose.
    if (outcome === 'idle' && this.#usedRun !== run) await this.restart();
  }

  /** The focus is all that a page can see of what happens in the app. */
  #noteUse(): void {
    if (this.#root.activeElement === this.#frame?.element) this.#usedRun = this.#run;
  }

  #resize(height: unknown): boolean {
    const isValid = typeof height === 'number' && height >= 0 && height < Infinity;
    if (isValid && height !== this.#height) this.#emit('resize', { height: (this.#height = height) });
    return isValid;
  }

  async #tellStorage(saving: boolean): Promise<void> {
    const { storage } = navigator;
    const [persisted, estimate] = await Promise.all([storage?.persisted?.(), storage?.estimate?.()]).catch(() => []);
    this.#emit('storage', { ...estimate, saving, persisted: Boolean(persisted) });
  }

  #emit<Type extends keyof ViewEvents>(type: Type, detail: ViewEvents[Type]): void {
    const event = new CustomEvent(type, { detail });
    if (this.#early) this.#early.push(event);
    else this.dispatchEvent(event);
  }

  #tellVisibility(): void {
    this.#context.workers.main.tell({ setVisible: { view: this.#run, visible: !document.hidden } });
  }

  #currentTheme(): Theme {
    return this.#theme ?? (this.#prefersDark.matches ? 'dark' : 'light');
  }
}
