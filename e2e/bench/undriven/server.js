// Runs jobs in a browser with no driver attached. A driver holds up each new frame and worker while it attaches.
//
// The page asks this server what to run next, and reports back.

import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { startBrowser } from '../../support/browsers.js';
import { TYPES, listen } from '../../support/site.js';
import { inFolder, median } from '../support.js';
import { slowDown } from './slow-down.js';

const ROOT = fileURLToPath(new URL('../../..', import.meta.url));
const FOLDERS = { host: 'dist/embed', modules: 'node_modules', bench: 'e2e/bench' };
const SILENCE_MS = 60_000;

/** @typedef {{ round: number, host: string, slowed?: number } & Record<string, unknown>} Job */

/** @type {(rounds: number, hosts: string[], cases: object[]) => Job[]} Round 0 only prepares. Each round starts at another host. */
export const inTurns = (rounds, hosts, cases) =>
  Array.from({ length: rounds + 1 }, (_, round) => cases.flatMap((it) => hosts.map((_host, index) => ({ ...it, round, host: hosts[(index + round) % hosts.length] })))).flat();

/**
 * Gives each job to `measure` in the module `script`, in a freshly loaded page. `typical` is the median of a field among the jobs that match.
 * @type {(browserName: 'chromium' | 'firefox', script: string, plan: Job[]) => Promise<{ agent: string, typical(field: string, match: object): number }>}
 */
export async function runJobs(browserName, script, plan) {
  const results = [];
  let [agent, browser, endSlowness] = [];
  const report = (/** @type {object} */ result) => {
    results.push({ ...plan[results.length], ...result });
    if (results.length === plan.length || results.at(-1).error) server.emit('finished');
  };
  const stuck = setTimeout(report, SILENCE_MS, { error: 'no result came' });

  const { server, url, close } = await listen(async (request, response) => {
    const [, folder, ...path] = new URL(request.url, url).pathname.split('/');
    if (folder === 'job') {
      const job = plan[results.length];
      if (job?.slowed > 1) endSlowness = slowDown(browser.group, job.slowed);
      return void response.end(JSON.stringify(job ? { script, job } : null));
    }
    if (folder === 'result') {
      agent = request.headers['user-agent'];
      const result = await json(request);
      await endSlowness?.();
      stuck.refresh();
      response.end();
      return report(result);
    }
    try {
      const body = readFileSync(join(ROOT, FOLDERS[folder], ...path));
      response.writeHead(200, { 'content-type': TYPES[extname(path.at(-1)).replace('.mjs', '.js')], 'cache-control': 'max-age=3600' }).end(body);
    } catch {
      response.writeHead(404).end();
    }
  });

  await inFolder(async (profile) => {
    browser = startBrowser(browserName, profile, `${url}/bench/undriven/page.html`, url);
    await Promise.race([once(server, 'finished'), browser.ended]).finally(() => clearTimeout(stuck));
    await endSlowness?.();
    await Promise.all([browser.stop(), close()]);
  });
  if (results.at(-1).error) throw new Error(`${results.at(-1).host}: ${results.at(-1).error}`);
  const matching = (/** @type {object} */ match) => results.filter((it) => it.round > 0 && Object.entries(match).every(([key, value]) => it[key] === value));
  return { agent, typical: (field, match) => median(matching(match).map((it) => it[field])) };
}
