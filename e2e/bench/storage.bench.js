// An app's storage, timed from inside a sandboxed iframe, beside its peers.
// Usage: storage.bench.js [chromium|firefox] [ROUNDS]

import { headings, row, version } from './support.js';
import { inTurns, runJobs } from './undriven/server.js';

const [browserName = 'chromium', rounds = '5'] = process.argv.slice(2);

const HOSTS = { snug: 'Snug host', sqljs: 'A: sql.js', official: 'B: official wasm', officialPort: 'B on our transport', echo: 'Port echo', echoByPage: 'Echo by the page' };
const SIZES = [1, 50];
const WORK = {
  sequential: 'insert, awaited',
  read: 'point read',
  pipelined: '5,000 pipelined inserts',
  select: 'select 10,000 x 6',
  kv: '100 KB kvSet',
};

const names = Object.keys(HOSTS);
const { agent, typical } = await runJobs(browserName, '/bench/storage/measure.js', inTurns(Number(rounds), names, SIZES.map((megabytes) => ({ megabytes }))));

console.log(`\n${agent}\nsql.js ${version('sql.js')}, @sqlite.org/sqlite-wasm ${version('@sqlite.org/sqlite-wasm')}; milliseconds, median of ${rounds} rounds`);
for (const megabytes of SIZES) {
  headings(`${megabytes} MB of data`, ...Object.values(HOSTS), 'Against A', 'Against B');
  for (const [field, label] of Object.entries(WORK)) {
    const times = names.map((host) => typical(field, { host, megabytes }));
    row(label, ...times.map((ms) => Number(ms.toPrecision(3))), ...times.slice(1, 3).map((ms) => `${(ms / times[0]).toFixed(1)}x`));
  }
  row("longest stall of the page's thread", ...names.map((host) => Math.round(typical('stall', { host, megabytes }))), '', '');
}
