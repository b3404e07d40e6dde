// Apps were written against sql.js 1.14, so it is the judge of what a statement should give.

import initSqlJs from 'sql.js-reference';
import { expect, test } from '../support/fixtures.js';
import { chain, runProbe } from '../support/probe.js';

const SQL = await initSqlJs();

/** What a host built on sql.js answers. */
function expected(db, sql, params) {
  let statement;
  try {
    statement = db.prepare(sql, params);
    const rows = [];
    while (statement.step()) rows.push(statement.get().map((cell) => (cell instanceof Uint8Array ? [...cell] : cell)));
    return { rows, columns: statement.getColumnNames() };
  } catch (error) {
    return { error: error.message ?? error };
  } finally {
    statement?.free();
  }
}

const answer = ({ ok, rows, columns, error }) => (ok ? { rows, columns } : { error: error.message });

/** The two C libraries may round the last digit differently. */
const rounded = (value) =>
  JSON.stringify(value, (_, cell) => (typeof cell === 'number' ? String(Number(cell.toPrecision(12))) : cell));

async function compare(app, cases, show = (value) => value) {
  const db = new SQL.Database();
  const answers = await app.frame.evaluate((all) => Promise.all(all.map((args) => window.exec(...args))), cases);
  const results = (give) => cases.map(([sql, params], index) => ({ sql, params, result: show(give(sql, params, index)) }));
  expect(results((_sql, _params, index) => answer(answers[index]))).toEqual(results((sql, params) => expected(db, sql, params)));
}

test('parameters and cells are converted as sql.js converts them', async ({ page }) => {
  const values = [
    0, -0, 1, -1, 2 ** 31 - 1, 2 ** 31, -(2 ** 31), -(2 ** 31) - 1, 1_700_000_000_000, 0.1, 1e21, 5e-324, 2 ** 53,
    NaN, Infinity, -Infinity, true, false, null, '', 'é😀"\\\n', 'cut\0here', '12', [1, 256, 257, -1, 2.9], new Uint8Array([0, 255]),
  ];
  await compare(await runProbe(page), [
    ['CREATE TABLE t (text TEXT, whole INTEGER, real REAL, any)'],
    ...values.flatMap((value) => [
      ['SELECT ?1 AS value, typeof(?1)', [value]],
      ['INSERT INTO t VALUES (?1, ?1, ?1, ?1) RETURNING typeof(text), whole, typeof(whole), real, any', [value]],
    ]),
    ['SELECT CAST(? AS TEXT), ? / 1000, ? / 2', [1_700_000_000_000, 1_700_000_000_500, 7]],
    ['SELECT :a, @b, $c, ?', [1, 'two']],
    ["SELECT 9007199254740993, x'00ff', x'', 1e308 * 10, \"no such column\""],
    ['SELECT * FROM t WHERE 0'],
    ['UPDATE t SET any = 1'],
    ['SELECT changes(), last_insert_rowid()'],
    ["SELECT json_extract('{\"a\":[1,2]}', '$.a[1]'), date('2024-02-29', '+1 year'), printf('%.2f', 2.5)"],
    ['PRAGMA foreign_keys'],
    ['PRAGMA table_info(t)'],
  ]);
});

test("errors are in SQLite's words", async ({ page }) => {
  const app = await runProbe(page);
  await compare(app, [
    ['CREATE TABLE t (a UNIQUE NOT NULL CHECK (a > 0))'],
    ['INSERT INTO t VALUES (1)'],
    ...['VALUES (1)', 'VALUES (NULL)', 'VALUES (0)', 'VALUES (1, 2)', 'NOTHING'].map((rest) => [`INSERT INTO t ${rest}`]),
    ...['CREATE TABLE t (a)', 'SELECT b FROM t', 'SELECT * FROM u', 'SELECT log(2, 8)', 'COMMIT', "SELECT json('{')"].map((sql) => [sql]),
  ]);
  const codes = await app.frame.evaluate(async () => {
    const refused = [[{}], [new Date()], [new ArrayBuffer(1)], [1, 2]].map((params) => window.exec('SELECT ?', params));
    return (await Promise.all(refused)).map(({ error }) => error.code);
  });
  expect(codes).toEqual(Array(4).fill('DB_SQL_ERROR'));
});

test('the functions that sql.js adds give its results', async ({ page }) => {
  const unary = 'acos acosh asin asinh atan atanh ceil cos cosh cot coth degrees exp floor log log10 radians sign sin sinh sqrt square tan tanh';
  const numbers = ['0', '1', '-3', '0.5', '-2.5', '7.0', '1000', 'NULL', "'0.25 kg'", "'x'"];
  const texts = ["'héllo wORLD\tx-y'", "'Robert'", "'Rupert'", "'l'", "''", '123', '1.5', 'NULL'];
  const samples = ['(1), (2), (3), (4)', '(1), (2), (2), (9), (NULL)', '(1.5), (2.5), (2.5), (7.25), (9.5)', '(5)', '(NULL)', '(3), (1), (3), (1)'];
  const calls = [
    'pi()',
    ...unary.split(' ').flatMap((name) => numbers.map((x) => `${name}(${x})`)),
    ...['power', 'atan2', 'atn2'].flatMap((name) => numbers.flatMap((x) => ['2', '-0.5'].map((y) => `${name}(${x}, ${y})`))),
    ...['proper', 'reverse'].flatMap((name) => texts.map((text) => `${name}(${text})`)),
    ...['leftstr', 'rightstr', 'padl', 'padr', 'padc'].flatMap((name) => texts.flatMap((text) => [0, 2, 20].map((n) => `${name}(${text}, ${n})`))),
    ...['charindex', 'strfilter', 'difference'].flatMap((name) => texts.flatMap((a) => texts.map((b) => `${name}(${a}, ${b})`))),
    ...[-1, 0, 4, 5, 99].map((start) => `charindex('l', 'héllo wORLD', ${start})`),
    "replicate('ab', 3)", "replicate('ab', -1)", "padl('a', -1)",
  ];
  const aggregates = ['median', 'mode', 'stdev', 'variance', 'lower_quartile', 'upper_quartile'].flatMap((name) =>
    samples.map((sample) => `(SELECT ${name}(column1) FROM (VALUES ${sample}))`),
  );
  const cases = [...calls, ...aggregates].map((call) => [`SELECT ${call} AS value, typeof(${call}) AS type`]);
  await compare(await runProbe(page), cases, rounded);
});

test('an exported database opens in sql.js, and one from sql.js imports', async ({ page }) => {
  const app = await runProbe(page);
  await app.rows("CREATE TABLE t AS SELECT 'ours' AS a");
  await app.db('kvSet', { key: 'k', value: { b: 1, a: [undefined] } });
  const db = new SQL.Database(Buffer.from((await app.db('export')).bytesBase64, 'base64'));
  expect(db.exec('SELECT a, value FROM t, snug_kv')[0].values).toEqual([['ours', '{"b":1,"a":[null]}']]);

  db.run("UPDATE t SET a = 'theirs'; UPDATE snug_kv SET value = '7'");
  expect(await app.db('import', { bytesBase64: Buffer.from(db.export()).toString('base64') })).toMatchObject({ ok: true });
  expect([await app.rows('SELECT a FROM t'), (await app.db('kvGet', { key: 'k' })).value]).toEqual([[['theirs']], 7]);
});

test('a long result arrives as one frame, and one that fails half way leaves nothing behind', async ({ page }) => {
  const app = await runProbe(page);
  const select = (last) => `WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n LIMIT 20000) SELECT i, json(iif(i < 20000, i, ${last})) FROM n`;
  expect((await app.exec(select("'x'"))).error.message).toBe('malformed JSON');
  const text = await app.frame.evaluate(async (sql) => JSON.stringify((await window.exec(sql)).rows), select('i'));
  expect(text).toBe(JSON.stringify(chain(20_000, (n) => [n, `${n}`])));
  expect(await app.frame.evaluate(() => window.seen.filter(({ type }) => type !== 'snug:host-ready' && type !== 'snug:host-event').length)).toBe(2);
});

test('SQL that is deep, huge or endless fails alone', async ({ page }) => {
  const [greedy, other] = [await runProbe(page), await runProbe(page)];
  await greedy.rows('CREATE TABLE t (a)');
  await greedy.rows('PRAGMA recursive_triggers = ON');
  await greedy.rows('CREATE TRIGGER again AFTER INSERT ON t BEGIN INSERT INTO t VALUES (1); END');
  const nested = (open, inner, close, depth) => open.repeat(depth) + inner + close.repeat(depth);
  const forever = 'WITH RECURSIVE n(a) AS (VALUES (1) UNION ALL SELECT a + 1 FROM n)';
  for (const sql of [
    'INSERT INTO t VALUES (1)',
    `SELECT ${nested('abs(', '1', ')', 5000)}`,
    `SELECT 1${' + 1'.repeat(5000)}`,
    nested('SELECT * FROM (', 'SELECT 1', ')', 5000),
    `WITH c0 AS (SELECT 1 a), ${chain(20_000, (n) => `c${n} AS (SELECT a FROM c${n - 1} LIMIT 1)`)} SELECT * FROM c20000`,
    `SELECT json('${nested('[', '1', ']', 5000)}')`,
    `SELECT replicate('a', 40000) LIKE replicate('%a', 20000)`,
    'SELECT zeroblob(1e9)',
    `${forever} SELECT zeroblob(1e6) || a FROM n ORDER BY 1`,
    `${forever} SELECT a FROM n`,
  ]) {
    expect((await greedy.exec(sql)).ok, sql.slice(0, 80)).toBe(false);
    expect(await other.rows('SELECT 1')).toEqual([[1]]);
  }

  // Each part is within SQLite's limits, but nested they would overflow the stack.
  const product = chain(60, () => 0).reduce((inner) => `SELECT * FROM (${inner} LIMIT 1)${' UNION ALL SELECT 1'.repeat(490)}`, 'SELECT 1');
  expect((await greedy.exec(product)).error).toMatchObject({ code: 'DB_SQL_ERROR', message: 'the statement is nested too deeply' });

  // The deepest that the limits let through has to fit on the stack.
  await greedy.rows(`SELECT 1${' UNION ALL SELECT 1'.repeat(499)}`);
  await greedy.rows(`WITH c0 AS (SELECT 1 a), ${chain(390, (n) => `c${n} AS (SELECT a FROM c${n - 1} LIMIT 1)`)} SELECT * FROM c390`);
  await greedy.rows(`SELECT replicate('a', 2000) LIKE replicate('%a', 1000), 1${' + 1'.repeat(390)}`);

  const stopped = greedy.exec(`${forever} SELECT max(a) FROM n`);
  expect((await stopped).error.message).toBe('the statement was stopped after 10 seconds');
  expect(await greedy.rows('SELECT count(*) FROM t')).toEqual([[0]]);
});
