// The contestants. Each starts the app and gives a function that closes it with all saved.

/** @typedef {(event: { event: string, data: object }) => void} OnEvent */
/** @typedef {(html: string, name: string, onEvent: OnEvent) => Promise<() => unknown>} Contestant */

const FIRST = { v: 1, type: 'snug:host-ready', instanceId: 'bench' };

/** @type {Contestant} */
export async function snug(html, name, onEvent) {
  const host = await (await import('/host/snug.js')).openHost({ name });
  if (host.status.storage !== 'opfs') throw new Error('this browser has no OPFS');
  const [installed] = await host.apps();
  const { id } = installed ?? (await host.install({ html }));
  const view = await host.mount(id, document.body);
  view.addEventListener('app-event', ({ detail }) => onEvent(detail));
  return () => host.close();
}

/** @type {(html: string) => Promise<Window>} */
function frame(html) {
  const element = Object.assign(document.createElement('iframe'), { sandbox: 'allow-scripts', srcdoc: html });
  document.body.append(element);
  return new Promise((resolve) => element.addEventListener('load', () => resolve(element.contentWindow)));
}

/**
 * The transport of the protocol's text: frames by `window.postMessage`.
 * @type {(html: string, onEvent: OnEvent, onRequest: (request: any) => void) => Promise<(response: object) => void>}
 */
async function byWindow(html, onEvent, onRequest) {
  const app = await frame(html);
  addEventListener('message', ({ source, data }) => source === app && (data.op ? onRequest(data) : onEvent(data)));
  app.postMessage(FIRST, '*');
  return (response) => app.postMessage(response, '*');
}

/** @type {Contestant} The reference's design: sql.js in the page, and the whole image saved 250 ms after a change. */
export async function sqljs(html, name, onEvent) {
  await new Promise((onload) => document.head.append(Object.assign(document.createElement('script'), { src: '/modules/sql.js/dist/sql-wasm.js', onload })));
  const SQL = await window.initSqlJs({ locateFile: (file) => `/modules/sql.js/dist/${file}` });
  const file = await (await navigator.storage.getDirectory()).getFileHandle(name, { create: true });
  const db = new SQL.Database(new Uint8Array(await (await file.getFile()).arrayBuffer()));
  db.run('CREATE TABLE IF NOT EXISTS snug_kv (key TEXT PRIMARY KEY, value TEXT)');

  let [timer, saving] = [];
  const save = () => {
    timer = undefined;
    const image = db.export();
    saving = Promise.resolve(saving).then(async () => {
      const stream = await file.createWritable();
      await stream.write(image);
      await stream.close();
    });
    return saving;
  };
  const reply = await byWindow(html, onEvent, ({ requestId, op, sql, params, key, value }) => {
    const statement = op === 'exec' ? db.prepare(sql, params) : db.prepare('INSERT OR REPLACE INTO snug_kv VALUES (?, ?)', [key, JSON.stringify(value)]);
    const rows = [];
    while (statement.step()) rows.push(statement.get());
    const columns = statement.getColumnNames();
    statement.free();
    // Kinder than the reference, which saves after a read too.
    if (columns.length === 0) timer ??= setTimeout(save, 250);
    reply({ v: 1, type: 'snug:db-response', requestId, ok: true, rows, columns });
  });
  return save;
}

/** @type {(name: string) => Promise<Worker>} */
async function startWorker(name) {
  const worker = new Worker(new URL(`worker.js?${name}`, import.meta.url), { type: 'module' });
  await new Promise((resolve, reject) => Object.assign(worker, { onmessage: resolve, onerror: ({ message }) => reject(new Error(message)) }));
  return worker;
}

/** @type {Contestant} */
export async function official(html, name, onEvent) {
  const worker = await startWorker(name);
  const reply = await byWindow(html, onEvent, (request) => worker.postMessage(request));
  worker.onmessage = ({ data }) => reply(data);
  return () => worker.terminate();
}

/** @type {Contestant} Our transport: JSON lines, batched per microtask, over a port that ends in the worker. */
async function byPort(html, name, onEvent) {
  const prelude = await (await fetch(new URL('prelude.js', import.meta.url))).text();
  const [worker, app] = await Promise.all([startWorker(name), frame(`<script>${prelude}</script>${html}`)]);
  const { port1, port2 } = new MessageChannel();
  addEventListener('message', ({ source, data }) => source === app && onEvent(data));
  if (name.startsWith('echoByPage')) {
    port1.onmessage = ({ data }) => worker.postMessage(data);
    worker.onmessage = ({ data }) => port1.postMessage(data);
  } else {
    worker.postMessage(null, [port1]);
  }
  app.postMessage(FIRST, '*', [port2]);
  return () => worker.terminate();
}

export { byPort as echo, byPort as echoByPage, byPort as officialPort };
