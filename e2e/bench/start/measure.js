// Times one start of an app, which tells the page when it has first been committed.

/** What the page and the host still do after loading is not charged to the app. */
const REST_MS = 500;

/** @type {(html: string) => Promise<() => Promise<unknown>>} Gives the function that starts the app. */
async function hosted(html) {
  const host = await (await import('/host/snug.js')).openHost();
  const { id } = await host.provide('timed', { html });
  return () => host.mount(id, document.body);
}

/** @type {typeof hosted} */
const bare = async (srcdoc) => async () => document.body.append(Object.assign(document.createElement('iframe'), { sandbox: 'allow-scripts', srcdoc }));

/** @type {(job: { host: string, html: Record<string, string>, slowed: number }) => Promise<{ ms: number }>} */
export async function measure({ host, html, slowed }) {
  const start = await (host === 'snug' ? hosted : bare)(html[host]);
  await new Promise((resolve) => setTimeout(resolve, REST_MS * slowed));
  const started = new Promise((resolve) => addEventListener('message', ({ data }) => data === 'started' && resolve(performance.now())));
  const begun = performance.now();
  await start();
  return { ms: (await started) - begun };
}
