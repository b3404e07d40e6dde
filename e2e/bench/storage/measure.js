// Times one host, with one size of data.

import * as hosts from './hosts.js';

/**
 * Runs the app, and meanwhile notes the longest time that this thread could not run a timer.
 * @type {(job: { host: string, megabytes: number }) => Promise<Record<string, number>>}
 */
export async function measure({ host, megabytes }) {
  const code = await (await fetch(new URL('app.js', import.meta.url))).text();
  const html = `<body>Benchmark<script>const JOB = ${JSON.stringify({ megabytes, isEcho: host.startsWith('echo') })};\n${code}</script>`;
  let [stall, last, timer] = [0, 0];
  const { promise, resolve } = Promise.withResolvers();
  const close = await hosts[host](html, `${host}-${megabytes}`, ({ event, data }) => {
    if (event === 'result') resolve(data);
    if (event !== 'start') return;
    last = performance.now();
    timer = setInterval(() => {
      stall = Math.max(stall, performance.now() - last - 4);
      last = performance.now();
    }, 4);
  });
  const result = await promise;
  clearInterval(timer);
  await close();
  return { ...result, stall };
}
