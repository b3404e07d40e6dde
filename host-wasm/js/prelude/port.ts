// The app's end of the port: lines out, batched per microtask, and frames in.

import type { Note } from '../messages.ts';
import type { Frame } from './pending.ts';

const NOTE_MARK = '!';
/** A burst goes out in pieces of this size, so that the worker starts while the app is still sending. */
const BATCH_UNITS = 64 * 1024;

let port: MessagePort | undefined;
let batch = '';
/** What was sent before the port came. */
const early: string[] = [];
/** Pieces of a long result, which come ahead of its frame. */
const ahead: unknown[][] = [];

export function attach(given: MessagePort, receive: (frame: Frame) => void): void {
  port = given;
  port.addEventListener('message', ({ data }: MessageEvent<string>) => {
    if (data === NOTE_MARK) return settle();
    for (const line of data.split('\n')) {
      const read = JSON.parse(line) as unknown[] | (Frame & { rows?: unknown[] });
      if (!Array.isArray(read)) {
        if (ahead.length && read.rows) read.rows = ([] as unknown[]).concat(...ahead.splice(0), read.rows);
        receive(read);
      } else if (read.length) ahead.push(read);
      else ahead.length = 0;
    }
  });
  port.start();
  for (const message of early.splice(0)) port.postMessage(message);
}

export function send(line: string): void {
  if (!batch) queueMicrotask(flush);
  batch = batch ? `${batch}\n${line}` : line;
  if (batch.length >= BATCH_UNITS) flush();
}

export function note(content: Note): void {
  send(NOTE_MARK + JSON.stringify(content));
}

/** Tells the host that it has all that it has to store before the app stops. */
export function settle(): void {
  note('settled');
  flush();
}

function flush(): void {
  if (!batch) return;
  if (port) port.postMessage(batch);
  else early.push(batch);
  batch = '';
}
