// The weather and GitHub starters through the relay. Their APIs are played by a test host, which has
// those names inside the namespace and answers in the shapes that the APIs document.

import { approve, expect, namespaceTest as test, pair } from '../relay/fixtures.js';
import { startModel } from '../support/scripted-model.js';
import { inspect, press, runStarter } from './helpers.js';

const count = (length, make) => Array.from({ length }, (_, index) => make(index));

const SERIES = {
  current: { temperature_2m: 11.6, apparent_temperature: 9.2, relative_humidity_2m: 81, wind_speed_10m: 16.1, weather_code: 61, is_day: 1 },
  hourly: {
    temperature_2m: count(24, (hour) => (hour === 20 ? null : 8 + 4 * Math.cos(hour / 4))),
    precipitation_probability: count(24, (hour) => Math.max(0, 90 - hour * 8)),
  },
  daily: {
    weather_code: [61, 3, 2, 0, 45, 73, 95],
    temperature_2m_min: [4, 3, 1, -0.4, 0, -3, 5],
    temperature_2m_max: [12, 10, 9, 8, 5, 1, 14],
    precipitation_probability_max: [90, 10, 0, 0, null, 70, 85],
    sunrise: count(7, (day) => `2026-12-0${day + 1}T07:55`),
    sunset: count(7, (day) => `2026-12-0${day + 1}T15:56`),
  },
};
const TIMES = {
  current: '2026-12-01T14:15',
  hourly: count(24, (hour) => new Date(Date.UTC(2026, 11, 1, 14 + hour)).toISOString().slice(0, 16)),
  daily: count(7, (day) => `2026-12-0${day + 1}`),
};
const BERLINS = [
  { id: 2950159, name: 'Berlin', latitude: 52.52437, longitude: 13.41053, admin1: 'Land Berlin', country: 'Germany' },
  { id: 5083330, name: 'Berlin', latitude: 44.46867, longitude: -71.18508, admin1: 'New Hampshire', country: 'United States' },
];

/** Gives only the variables that were asked for, and no `results` when nothing is found. */
function openMeteo({ url, headers }) {
  const { pathname, searchParams } = new URL(url, 'https://test');
  if (`${headers.host}${pathname}` === 'geocoding-api.open-meteo.com/v1/search') {
    return [200, JSON.stringify(searchParams.get('name') === 'Berlin' ? { results: BERLINS } : {})];
  }
  if (`${headers.host}${pathname}` !== 'api.open-meteo.com/v1/forecast') return [404, '{"error":true,"reason":"Not Found"}'];
  const part = (name) => [name, { time: TIMES[name], ...Object.fromEntries(searchParams.get(name).split(',').map((key) => [key, SERIES[name][key]])) }];
  return [200, JSON.stringify(Object.fromEntries(Object.keys(SERIES).map(part)))];
}

test('the weather finds a place with no key, and keeps its forecast when the service is down', async ({ page, site, relay, provider }) => {
  provider.answer = openMeteo;
  await pair(page, site, relay);
  const { app, id } = await runStarter(page, 'open-meteo-weather');
  await approve(relay, id, 'open-meteo', {});
  await press(app, 'Add a place');
  for (const [name, answer] of [['Nowhere&x=1', 'No place has that name'], ['Berlin, united', 'Pick one']]) {
    await app.getByLabel('Town or postal code').fill(name);
    await page.keyboard.press('Enter');
    await app.getByText(answer).waitFor();
  }
  await expect(app.getByRole('listitem')).toHaveText([/New Hampshire/, /Germany/]);
  await press(app, /Germany/);
  await app.getByText('Rain, feels like 49°').waitFor();
  await press(app, '°C');
  await app.getByText('Rain, feels like 9°').waitFor();
  expect(provider.received.map(({ url }) => url)).toEqual([expect.stringContaining('name=Nowhere%26x%3D1'), expect.anything(), expect.stringContaining('latitude=52.52437&longitude=13.41053')]);
  await expect(app.getByRole('listitem').nth(3)).toHaveText(/Clear from 0° to 8°/);
  await inspect(page, app, 'forecast');

  provider.answer = () => [429, '{"error":true,"reason":"Daily API request limit exceeded"}'];
  await press(app, 'Refresh');
  await expect(app.getByRole('alert')).toContainText('Daily API request limit exceeded');
  await expect(app.getByText('Rain, feels like 9°')).toBeVisible();
});

const TOKEN = 'github_pat_test_4f9a7c';

function github() {
  const post = (login, body) => ({ user: login && { login }, body, created_at: '2026-12-01T10:00:00Z' });
  const issue = (number, title, more) => ({
    ...post('ada', null), number, title, state: 'open', comments: 0, labels: [], updated_at: '2026-12-02T10:00:00Z',
    html_url: `https://github.com/Acme/kite/issues/${number}`, repository_url: 'https://api.github.com/repos/Acme/kite', ...more,
  });
  const issues = [
    issue(7, 'The string <b>tangles</b> in high wind', { body: 'It happens above 30 knots.\n<img src=x>', comments: 1, labels: [{ name: 'bug' }, { name: 'help wanted' }] }),
    issue(6, 'Add a tail', { pull_request: {} }),
    issue(5, 'Offer it in red'),
  ];
  const answer = (json, status = 200, headers = {}) => [status, JSON.stringify(json), headers];
  return ({ method, url, headers, body }) => {
    if (headers.authorization !== `Bearer ${TOKEN}` || !headers['user-agent']) return answer({ message: 'Bad credentials' }, 401);
    const { pathname, searchParams } = new URL(url, 'https://test');
    const listed = issues.filter(({ state }) => state === searchParams.get('state'));
    const next = { link: '<https://api.github.com/repositories/1/issues?page=2>; rel="next"' };
    const routes = {
      'GET /issues': () => answer([]),
      'GET /repos/acme/kite': () => answer({ full_name: 'Acme/kite' }),
      'GET /repos/acme/kite/issues': () => (searchParams.get('page') === '1' ? answer(listed.slice(0, 2), 200, listed.length > 2 ? next : {}) : answer(listed.slice(2))),
      'POST /repos/acme/kite/issues': () => answer(issue(8, '', JSON.parse(body)), 201),
      'GET /repos/acme/kite/issues/7/comments': () => answer([post(null, 'Same here.')]),
      'POST /repos/acme/kite/issues/7/comments': () => answer(post('me', JSON.parse(body).body), 201),
      'PATCH /repos/acme/kite/issues/7': () => answer(Object.assign(issues[0], JSON.parse(body))),
    };
    return routes[`${method} ${pathname.toLowerCase()}`]?.() ?? answer({ message: 'Not Found' }, 404);
  };
}

test('GitHub issues are listed, answered, closed and opened with a token that the app never has', async ({ page, site, relay, provider }) => {
  provider.answer = github();
  const model = await startModel('{"summary":"Two people have tangled strings."}');
  await pair(page, site, relay);
  await page.evaluate((endpoint) => window.host.setModel(endpoint), model.endpoint);
  const { app, id, frame } = await runStarter(page, 'github-issues');
  const allow = () => page.getByRole('dialog').getByRole('button', { name: 'Allow', exact: true }).click();
  await app.getByText('connection to GitHub to see your issues').click();
  await approve(relay, id, 'github', { token: TOKEN }, '--allow-writes');

  await press(app, 'Add a repository');
  await app.getByLabel('Name or address').fill('acme/secret');
  await press(app, 'Add');
  await expect(app.getByRole('dialog').getByRole('alert')).toContainText('nothing of that name');
  await app.getByLabel('Name or address').fill('https://github.com/acme/kite/issues?q=x');
  await press(app, 'Add');
  await press(app, 'Load more');
  await expect(app.getByRole('listitem')).toHaveText([/<b>tangles<\/b>/, /in red/]);
  await inspect(page, app, 'list');

  await press(app, /tangles/);
  await app.getByText('Same here.').waitFor();
  await app.getByLabel('Your comment').fill('Fixed, with a "swivel".');
  await press(app, 'Sum it up');
  await app.getByText('Two people have tangled strings.').waitFor();
  await press(app, 'Comment');
  await allow();
  await app.getByRole('paragraph').getByText('Fixed, with a "swivel".').waitFor();
  await press(app, 'Close the issue');
  await allow();
  await app.getByRole('button', { name: 'Reopen the issue' }).waitFor();
  await inspect(page, app, 'issue');

  await press(app, 'Back to the list');
  await expect(app.getByRole('listitem')).toHaveText([/in red/]);
  await press(app, 'New issue');
  await app.getByLabel('Title').fill('Make it glow');
  await press(app, 'Create');
  await allow();
  await expect(app.getByRole('heading', { level: 1 })).toHaveText('Make it glow');
  expect(await frame.content()).not.toContain(TOKEN);
  await model.close();
});
