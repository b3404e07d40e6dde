// Runs one job, reports it and reloads, so that each starts with nothing left over.

/** @type {(result: object) => Promise<Response>} */
const report = (result) => fetch('/result', { method: 'POST', body: JSON.stringify(result) });

addEventListener('error', ({ message }) => report({ error: message }));

const next = await (await fetch('/job')).json();
if (next) {
  await report(await import(next.script).then(({ measure }) => measure(next.job)).catch((error) => ({ error: String(error) })));
  location.reload();
}
