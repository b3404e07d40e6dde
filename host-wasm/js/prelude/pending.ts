// The requests that are still owed an answer. The host answers each itself, unless its worker dies.

export type Frame = { v?: unknown; type?: unknown; requestId?: unknown; streaming?: unknown };

const ANSWERS = new Map<unknown, string>([
  ['snug:app-message', 'snug:app-response'],
  ['snug:db-request', 'snug:db-response'],
  ['snug:net-request', 'snug:net-response'],
  ['snug:open-url-request', 'snug:open-url-result'],
]);

/** The type of each answer, by its request's id. */
const owed = new Map<unknown, string>();
let failOwed: (() => void) | undefined;

export function noteRequest({ type, requestId }: Frame): void {
  const answer = ANSWERS.get(type);
  if (!answer || typeof requestId !== 'string') return;
  owed.set(requestId, answer);
  if (failOwed) setTimeout(failOwed);
}

export function noteAnswer({ requestId, streaming }: Frame): void {
  if (!streaming) owed.delete(requestId);
}

/** Fails what is owed, and every later request. */
export function failRequests(message: string, deliver: (frame: Frame) => void): void {
  const failure = { ok: false, error: { code: 'HOST_ERROR', message, retryable: false } };
  failOwed = (): void => {
    const failed = [...owed];
    owed.clear();
    for (const [requestId, type] of failed) {
      const outcome = type.endsWith('result') ? { status: 'refused', reason: 'the host stopped after an error' } : failure;
      deliver({ v: 1, type, requestId, ...outcome });
    }
  };
  failOwed();
}
