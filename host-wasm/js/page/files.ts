// The host's methods for user files, bundles, snapshots and damaged data.

import type * as api from '../messages.ts';
import type { FullOptions } from './channel.ts';
import { SnugError } from './error.ts';
import type { ViewContext } from './view.ts';

type Progress = Pick<FullOptions, 'onProgress' | 'signal'>;
type ReadOptions = Progress & {
  /** For a protected file. The recovery key works too. */
  passphrase?: string;
};
type ImportOptions = ReadOptions & {
  /** With `false`, the file's contracts and endpoint are not asked about until `reviewImported`. */
  review?: boolean;
};

export interface FileMethods {
  /** The user file without secrets. `damaged` names the apps whose data `skipDamaged` left out. */
  exportFile(options?: Progress & { skipDamaged?: boolean }): Promise<Blob & { damaged: api.AppName[] }>;
  /** Replaces everything, or nothing. A bundle only adds its app. */
  importFile(file: Blob, options?: ImportOptions): Promise<api.ImportReport>;
  /** Changes nothing. */
  appsInFile(file: Blob, options?: ReadOptions): Promise<api.AppInFile[]>;
  /** Adds the apps with `ids`, or all, under new ids. */
  addApps(file: Blob, options?: ImportOptions & { ids?: string[] }): Promise<api.ImportReport>;

  /** The time of the import that can be undone, if there is one. */
  undoableImport(): Promise<string | null>;
  /** Goes back to before the last import. Calling it again goes forward. */
  undoImport(): Promise<void>;
  /** Deletes what was kept for the undo. */
  forgetUndo(): Promise<void>;

  /** The imported contracts and endpoint that nobody has said yes to. */
  awaitingReview(): Promise<api.Question[]>;
  /** Asks about them, or about one app's. Resolves to all that still wait. */
  reviewImported(id?: string): Promise<api.Question[]>;

  /** One app's data as a SQLite database. */
  exportApp(id: string, options?: Progress): Promise<Blob>;
  /** The app without its data, to give away. `docs` are the slugs of the docs to include. */
  exportBundle(id: string, options?: { docs?: string[] }): Promise<Blob>;

  /** Makes the factory version the current one. The data stays. */
  reset(id: string): Promise<api.App>;
  snapshots(id: string): Promise<api.Snapshot[]>;
  restoreSnapshot(id: string, snapshot: number): Promise<void>;

  /** Sets an app's damaged data aside, so that the app starts with none. */
  startOver(id: string): Promise<void>;
  filesSetAside(): Promise<api.SetAside[]>;
  exportSetAside(name: string, options?: { wal?: boolean }): Promise<Blob>;
  removeSetAside(name: string): Promise<void>;
}

export function fileMethods({ workers }: ViewContext): FileMethods {
  const ask = async <T>(file: api.FileCommand, options?: FullOptions): Promise<T> =>
    (await workers.full<T>({ file }, options)).answer;
  const tell = async (file: api.FileCommand): Promise<void> => void (await ask(file));
  const make = async (file: api.FileCommand, options?: FullOptions): Promise<Blob> =>
    (await workers.full({ file }, options)).output;
  const read = async <T>(file: api.FileCommand, input: Blob, { onProgress, signal }: Progress = {}): Promise<T> => {
    if (!(input instanceof Blob)) throw new SnugError('INVALID', 'the file must be a Blob or a File');
    // The worker keeps the key of a protected file that it has read.
    return ask(file, { input, onProgress, signal, isLast: true });
  };
  const passphrase = (options?: ReadOptions): string | null => options?.passphrase ?? null;

  return {
    async exportFile({ onProgress, signal, skipDamaged = false } = {}) {
      const { answer, output } = await workers.full<api.AppName[]>({ file: { export: { skipDamaged } } }, { onProgress, signal });
      return Object.assign(output, { damaged: answer });
    },
    importFile: (file, options) => read({ import: { passphrase: passphrase(options), review: options?.review ?? true } }, file, options),
    appsInFile: (file, options) => read({ list: { passphrase: passphrase(options) } }, file, options),
    addApps: (file, options) =>
      read({ add: { ids: options?.ids ?? null, passphrase: passphrase(options), review: options?.review ?? true } }, file, options),
    undoableImport: () => ask('undoSince'),
    undoImport: () => tell('undo'),
    forgetUndo: () => tell('forgetUndo'),
    awaitingReview: () => ask('waiting'),
    reviewImported: (id) => ask({ review: { id: id ?? null } }),
    exportApp: (id, { onProgress, signal } = {}) => make({ exportApp: { id } }, { onProgress, signal }),
    exportBundle: (id, { docs = [] } = {}) => make({ exportBundle: { id, docs } }),
    reset: (id) => ask({ reset: { id } }),
    snapshots: (id) => ask({ snapshots: { id } }),
    restoreSnapshot: (id, snapshot) => tell({ restore: { id, snapshot } }),
    startOver: (id) => tell({ startOver: { id } }),
    filesSetAside: () => ask('setAside'),
    exportSetAside: (name, { wal = false } = {}) => make({ exportSetAside: { name, wal } }),
    removeSetAside: (name) => tell({ removeSetAside: { name } }),
  };
}
