// Keeping the user file under a passphrase.

import type { ProtectionCommand, ProtectionStatus } from '../messages.ts';
import type { ViewContext } from './view.ts';

export interface ProtectOptions {
  /** Gets the share that is done, from 0 to 1. */
  onProgress?: (share: number) => void;
}

export interface ProtectionMethods {
  protection(): Promise<ProtectionStatus>;
  /** Whether a `signal` stops work on files. It cannot where that work shares a worker with the apps, as under protection. */
  canCancel(): boolean;
  /**
   * Encrypts all that is stored, and resolves to the recovery key, which is given only this once.
   * Warn the user first: without the passphrase or that key, nobody can ever read the data again.
   */
  protect(passphrase: string, options?: ProtectOptions): Promise<string>;
  unprotect(options?: ProtectOptions): Promise<void>;
  /** The recovery key stays as it is. Earlier exports keep the passphrase that they had. */
  changePassphrase(passphrase: string): Promise<void>;
}

/** `isShared` says that the host was opened with the full build as its main worker. */
export function protectionMethods({ workers, views }: ViewContext, isShared: boolean): ProtectionMethods {
  // A worker does not hear of a change of protection.
  const call = async <T>(protection: ProtectionCommand, options?: ProtectOptions): Promise<T> =>
    (await workers.full<T>({ protection }, { onProgress: options?.onProgress, isLast: protection !== 'status' })).answer;

  async function switchOver<T>(command: ProtectionCommand, passphrase: string | null, options?: ProtectOptions): Promise<T> {
    // Until the new worker is up, a listener that asked what has changed would hear LOCKED.
    const { onevent } = workers;
    workers.onevent = (event, from) => event !== 'changed' && onevent(event, from);
    await Promise.all([...views].map((view) => view.halt()));
    try {
      const answer = await call<T>(command, options);
      // The switch stands even if this fails, and the recovery key must still reach the user.
      await workers.reopen(passphrase).catch(reportError);
      isShared = passphrase !== null;
      return answer;
    } finally {
      workers.onevent = onevent;
      await Promise.all([...views].map((view) => view.restart()));
      onevent('changed', workers.main);
    }
  }

  // Each waits for the one before, which may be about to replace the worker.
  let last: Promise<unknown> = Promise.resolve();
  const inTurn = <T>(work: () => Promise<T>): Promise<T> => (last = last.then(work, work));

  return {
    protection: () => inTurn(() => call('status')),
    canCancel: () => !isShared && workers.status.storage !== 'memory',
    protect: (passphrase, options) => inTurn(() => switchOver({ protect: { passphrase } }, passphrase, options)),
    unprotect: (options) => inTurn(async () => void (await switchOver('unprotect', null, options))),
    changePassphrase: (passphrase) => inTurn(() => call({ changePassphrase: { passphrase } }).then(() => workers.rememberPassphrase(passphrase))),
  };
}
