// How fast a JSX app starts beside Babel at each start, and how the hub starts when it is full.
// Usage: start.bench.js [ROUNDS]

import { readFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import Babel from '@babel/standalone';
import { HUB } from '../hub/static-server.js';
import { mountApp } from '../support/fixtures.js';
import { PROBE } from '../support/probe.js';
import { TYPES, listen } from '../support/site.js';
import { jsxApp } from './start/jsx-app.js';
import { headings, inChromium, median, row } from './support.js';
import { inTurns, runJobs } from './undriven/server.js';

/** @typedef {import('@playwright/test').Page} Page */

const rounds = Number(process.argv[2] ?? 7);
const CDN = 'https://cdn.jsdelivr.net/npm';

/** @type {() => ReturnType<typeof listen>} An origin has one user file, so each case gets a server. */
const serve = () =>
  listen((request, response) => {
    const { pathname } = new URL(request.url, 'http://localhost');
    const name = pathname === '/' ? '/index.html' : pathname;
    const headers = { 'content-type': TYPES[extname(name)] ?? 'image/svg+xml', 'cache-control': 'max-age=3600' };
    try {
      const body = name === '/blank.html' ? '<!doctype html><title>Blank</title><div style="height: 600px"></div>' : readFileSync(join(HUB, name));
      response.writeHead(200, headers).end(body);
    } catch {
      response.writeHead(404).end();
    }
  });

/** @type {(...measures: (() => Promise<number>)[]) => Promise<number[]>} They take turns, and a first round that warms the caches is left out. */
async function medians(...measures) {
  const times = measures.map(() => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [index, measure] of measures.entries()) times[index].push(await measure());
  }
  return times.map((all) => median(all.slice(1)));
}

/** @type {(page: Page, url: string) => Promise<void>} */
async function openBlank(page, url) {
  await page.goto(`${url}/blank.html`);
  await page.evaluate(async () => void (window.host = await (await import('/host/snug.js')).openHost()));
}

/** @type {() => Promise<void>} */
async function jsxStart() {
  const snug = jsxApp(`${CDN}/react@18/umd/react.production.min.js`, `${CDN}/react-dom@18/umd/react-dom.production.min.js`, `${CDN}/@babel/standalone@7/babel.min.js`);
  // The same files from loopback, so the network costs it next to nothing.
  const babel = jsxApp(...['react.production.min.js', 'react-dom.production.min.js', 'babel.min.js'].map((name) => `/host/${name}`));
  const floor = babel
    .replace(/<script src="[^"]+\/([^/"]+)">/g, (_, name) => `<script>${name.startsWith('react') ? readFileSync(join(HUB, 'host', name), 'utf8') : ''}`)
    .replace(/<script type="text\/babel">([^]+)<\/script>$/, (_, code) => `<script>${Babel.transform(code, { presets: ['react'] }).code}</script>`);
  const html = { snug, babel, floor };
  const { agent, typical } = await runJobs('chromium', '/bench/start/measure.js', inTurns(rounds, Object.keys(html), [1, 4].map((slowed) => ({ slowed, html }))));

  console.log(`\n${agent}; milliseconds, median of ${rounds} rounds`);
  headings('A 30 KB JSX app, to its first commit', 'Snug host', 'Babel at each start', 'Floor', 'Against Babel');
  for (const slowed of [1, 4]) {
    const times = Object.keys(html).map((host) => typical('ms', { host, slowed }));
    row(slowed > 1 ? `CPU slowed ${slowed}x` : 'Full speed', ...times.map(Math.round), `${(times[1] / times[0]).toFixed(1)}x`);
  }
}

/** @type {(page: Page, url: string, count: number, megabytes: number) => Promise<void>} Installs `count` apps. The newest is the one that is timed, and has half of the data. */
async function fill(page, url, count, megabytes) {
  await openBlank(page, url);
  const html = `${PROBE}<script>ready.then(() => exec('SELECT count(*) FROM sqlite_master')).then(() => top.postMessage('started', '*'))</script>`;
  for (let left = count - 1; left >= 0; left--) {
    const { id } = await page.evaluate((source) => window.host.install(source), { html });
    const kilobytes = megabytes * (left === 0 ? 500 : left <= 10 ? 50 : 0);
    if (kilobytes === 0) continue;
    const { frame, view } = await mountApp(page, id);
    const sql = `CREATE TABLE filler AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${kilobytes / 20}) SELECT randomblob(20000) FROM n`;
    const answer = await frame.evaluate((text) => window.ready.then(() => window.exec(text)), sql);
    if (answer.error) throw new Error(answer.error.message);
    await view.evaluate((it) => it.unmount());
  }
  await page.goto(url);
  await page.getByText('Works offline').waitFor();
}

/** @type {(page: Page, small: string, large: string) => Promise<void>} */
async function hubStart(page, small, large) {
  await fill(page, small, 1, 0);
  await fill(page, large, 200, 60);
  await page.addInitScript(() => {
    window.shelved = new Promise((resolve) => {
      new MutationObserver(() => document.querySelector('.shelf a') && resolve(performance.now())).observe(document, { childList: true, subtree: true });
    });
  });
  const shelf = (url) => async () => {
    await page.goto('about:blank');
    await page.goto(url);
    return page.evaluate(() => window.shelved);
  };
  const open = () =>
    page.evaluate(async () => {
      const begun = performance.now();
      document.querySelector('.shelf a').click();
      return (await window.started) - begun;
    });
  const [shelfSmall, openSmall, shelfLarge, openLarge] = await medians(shelf(small), open, shelf(large), open);
  headings('The hub, from its service worker', '1 app', '200 apps, 60 MB', 'Ratio');
  row('From navigation to the shelf', Math.round(shelfSmall), Math.round(shelfLarge), `${(shelfLarge / shelfSmall).toFixed(2)}x`);
  row("From a tap to the app's first query", Math.round(openSmall), Math.round(openLarge), `${(openLarge / openSmall).toFixed(2)}x`);
}

await jsxStart();
const servers = await Promise.all([serve(), serve()]);
await inChromium(async (context) => {
  const [[page], [small, large]] = [context.pages(), servers.map(({ url }) => url)];
  await page.addInitScript(() => {
    window.started = new Promise((resolve) => addEventListener('message', ({ data }) => data === 'started' && resolve(performance.now())));
  });
  await hubStart(page, small, large);
}).finally(() => Promise.all(servers.map(({ close }) => close())));
