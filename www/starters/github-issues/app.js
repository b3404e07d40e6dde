// GitHub Issues: those assigned to the user, and those of the repositories that they follow here.

import { connect, load, save, sql } from '../shared/snug.js';
import { attempt, button, card, counted, dialog, field, form, h, select, show, tabs } from '../shared/ui.js';
import * as api from './api.js';
import { labels, showIssue, when } from './issue.js';
import about from './starter.json';

/** An empty `repository` stands for the issues assigned to the user. */
const view = { repository: '', state: 'Open' };
/** @type {string[]} */
let repositories = [];
/** Counts screens, so that a slow answer cannot replace a later one. */
let turn = 0;

/** @param {Partial<typeof view>} [changed] */
async function change(changed = {}) {
  await save('view', Object.assign(view, changed));
  repositories = (await sql('SELECT name FROM repositories ORDER BY name')).map((row) => row.name);
  draw(h('progress', { 'aria-label': 'Loading issues' }));
  await loadPage([], 1);
}

/** @param {api.Issue[]} earlier @param {number} page */
async function loadPage(earlier, page) {
  const mine = ++turn;
  const found = await api.listIssues(view.repository, view.state.toLowerCase(), page).catch((error) => {
    if (mine !== turn) return null;
    if (page > 1) throw error;
    const isUnapproved = error.code === 'NET_NOT_APPROVED';
    const text = isUnapproved ? 'Approve this app’s connection to GitHub to see your issues.' : 'The issues could not be loaded.';
    draw(h('p', { class: 'muted' }, text), button('Try again', () => change(), { class: 'primary' }));
    if (isUnapproved) return null;
    throw error;
  });
  if (!found || mine !== turn) return;
  const issues = [...earlier, ...found.issues.filter((issue) => !earlier.some((it) => it.html_url === issue.html_url))];
  const none = found.hasMore ? 'Only pull requests so far.' : view.repository ? 'There are none.' : 'None is assigned to you. Add a repository to see all of its issues.';
  draw(issues.length ? h('ul', { class: 'list' }, issues.map(line)) : h('p', { class: 'muted' }, none), found.hasMore && button('Load more', () => loadPage(issues, page + 1)));
}

/** @param {api.Issue} issue */
function line(issue) {
  const facts = `${view.repository ? '' : `${api.repositoryOf(issue)} `}#${issue.number} · ${when(issue.updated_at)} · ${counted(issue.comments, 'comment')}`;
  const text = h('span', { class: 'grow' }, h('strong', {}, issue.title), h('span', { class: 'muted small' }, facts));
  return h('li', {}, button([text, h('span', { class: 'labels' }, labels(issue))], () => open(issue), { class: 'line' }));
}

/** @param {api.Issue} issue */
function open(issue) {
  turn++;
  return showIssue(issue, change);
}

/** @param {...import('../shared/ui.js').Child} list */
function draw(...list) {
  const source = select([['', 'Assigned to me'], ...repositories], view.repository, { 'aria-label': 'Repository', onchange: () => change({ repository: source.value }) });
  const forget = () => sql('DELETE FROM repositories WHERE name = ?', view.repository).then(() => change({ repository: '' }));
  show(about.title, [view.repository !== '' && button('New issue', newIssue, { class: 'primary' }), button('Add a repository', addRepository)],
    h('div', { class: 'row apart' }, source, tabs('State', ['Open', 'Closed'], view.state, (state) => change({ state }))),
    card(`${view.state} issues`, ...list),
    h('div', { class: 'row' }, button('Refresh', () => change()), view.repository !== '' && button('Take this repository off the list', forget, { class: 'quiet' })));
}

function addRepository() {
  const name = h('input', { required: true, placeholder: 'owner/name', autocapitalize: 'off', spellcheck: 'false' });
  dialog('Add a repository', (close) => [
    form('Add', async () => {
      const repository = await api.findRepository(api.repositoryName(name.value));
      await sql('INSERT OR IGNORE INTO repositories VALUES (?)', repository);
      close();
      await change({ repository, state: 'Open' });
    }, [field('Name or address', name)]),
  ]);
}

function newIssue() {
  const [title, body] = [h('input', { required: true, maxlength: 256, pattern: '.*\\S.*' }), h('textarea', { rows: 6 })];
  dialog(`New issue in ${view.repository}`, (close) => [
    form('Create', async () => {
      const issue = await api.addIssue(view.repository, title.value.trim(), body.value);
      close();
      await open(issue);
    }, [field('Title', title), field('Description', body)]),
  ]);
}

attempt(async () => {
  await connect('github-issues', about);
  await sql('CREATE TABLE IF NOT EXISTS repositories (name TEXT PRIMARY KEY NOT NULL)');
  await change(await load('view'));
});
