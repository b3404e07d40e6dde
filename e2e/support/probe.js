// Starts e2e/apps/probe.html. Inside it, `frame.evaluate` finds `seen`, `post`, `request`, `db`,
// `exec`, `ask` and `announce`.

import { readFileSync } from 'node:fs';
import { mountApp, runApp } from './fixtures.js';

export const PROBE = readFileSync(new URL('../apps/probe.html', import.meta.url), 'utf8');

/** For SQL in which each part names the one before. It counts from 1. */
export const chain = (length, link) => Array.from({ length }, (_, n) => link(n + 1));

export const runProbe = async (page, extras) => whenReady(await runApp(page, PROBE, extras));

export const mountProbe = async (page, id, options) => whenReady(await mountApp(page, id, options));

async function whenReady(app) {
  const ready = await app.frame.evaluate(() => window.ready);
  const exec = (sql, params) => app.frame.evaluate((args) => window.exec(...args), [sql, params]);
  const db = (op, fields) => app.frame.evaluate((args) => window.db(...args), [op, fields]);
  const ask = (action, fields) => app.frame.evaluate((args) => window.ask(...args), [action, fields]);
  const seen = (type) => app.frame.evaluate((name) => window.seen.filter((frame) => frame.type === `snug:${name}`), type);
  /** The rows of a statement that has to succeed. */
  const rows = async (sql, params) => {
    const response = await exec(sql, params);
    if (!response.ok) throw new Error(`${sql}: ${response.error.message}`);
    return response.rows;
  };
  return { ...app, ready, exec, db, ask, seen, rows };
}
