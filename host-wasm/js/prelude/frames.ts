// Writes a frame as JSON with the meaning that it would have had after a structured clone.

import { noteRequest } from './pending.ts';
import { note, send } from './port.ts';

/** Past every size class, so the host would only parse it to refuse it. */
const FRAME_UNITS = 9_000_000;

type Frame = { type?: unknown; requestId?: unknown; op?: unknown; params?: unknown; value?: unknown };

export function sendFrame(frame: Frame | null | undefined): void {
  if (typeof frame?.type !== 'string') return;
  noteRequest(frame);
  const line = tryEncode(frame);
  if (line !== undefined && line.length <= FRAME_UNITS) return send(line);
  // One unit more than an id may have, so that cutting never makes a bad id good.
  const requestId = typeof frame.requestId === 'string' ? frame.requestId.slice(0, 257) : '';
  note({ unsendable: { type: frame.type.slice(0, 64), requestId } });
}

function tryEncode(frame: Frame): string | undefined {
  try {
    return encode(frame);
  } catch {
    // A BigInt, a cycle, or nesting too deep for the engine.
    return undefined;
  }
}

function encode(frame: Frame): string {
  if (frame.type === 'snug:db-request') {
    const { op, params } = frame;
    if (op === 'kvSet' && frame.value === undefined && 'value' in frame) {
      return JSON.stringify({ ...frame, value: null });
    }
    if (op === 'exec' && Array.isArray(params) && params.some(differsInJson)) {
      const rest = JSON.stringify({ ...frame, params: undefined });
      return `${rest.slice(0, -1)},"params":[${Array.from(params, encodeParameter).join(',')}]}`;
    }
  }
  return JSON.stringify(frame);
}

function differsInJson(value: unknown): boolean {
  return (typeof value === 'object' && value !== null) || value === Infinity || value === -Infinity;
}

function encodeParameter(value: unknown): string {
  if (!differsInJson(value)) return JSON.stringify(value) ?? 'null';
  if (typeof value === 'number') return value > 0 ? '1e999' : '-1e999';
  if (Array.isArray(value)) return JSON.stringify(value);
  if (ArrayBuffer.isView(value) && !(value instanceof DataView)) return JSON.stringify(Array.from(value as Uint8Array));
  // The host refuses an object. A Date must not get past it as a string.
  return '{}';
}
