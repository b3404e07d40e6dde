// Slows every thread of a process group, by pausing it for part of each few milliseconds.
// Chromium's own throttling slows one page's main thread, and would spare the host's worker.

import { Worker, isMainThread, workerData } from 'node:worker_threads';

const RUN_MS = 2;

/** @type {(group: number, factor: number) => () => Promise<void>} Gives the function that ends it. */
export function slowDown(group, factor) {
  const isOver = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(new URL(import.meta.url), { workerData: { group, factor, isOver } });
  const ended = new Promise((resolve) => worker.once('exit', resolve));
  return async () => {
    Atomics.store(isOver, 0, 1);
    await ended;
  };
}

if (!isMainThread) {
  const { group, factor, isOver } = workerData;
  while (!Atomics.load(isOver, 0)) {
    const paused = performance.now();
    process.kill(-group, 'SIGSTOP');
    Atomics.wait(isOver, 0, 0, RUN_MS * (factor - 1));
    process.kill(-group, 'SIGCONT');
    Atomics.wait(isOver, 0, 0, (performance.now() - paused) / (factor - 1));
  }
}
