// Signs in, and keeps the page that the address names up to date.
// A page has title(parameters), load(parameters) and draw(data, context), and may have a lead and filter fields.
import { h, update } from './dom.js';
import { get, post, token } from './api.js';
import { address, empty, notify } from './parts.js';
import { fleet } from './fleet.js';
import { customizations, informers, waiting, workloads } from './lists.js';
import { workload } from './workload.js';

const REFRESH_MILLIS = 3000;
const TYPING_MILLIS = 200;
const THEME = 'flotilla.theme';
const PAGES = new Map(Object.entries({ fleet, workloads, workload, waiting, informers, customizations }));
const FINAL = { 400: 'That cannot be asked', 403: 'You may not see this', 404: 'Not found' };

const main = document.querySelector('main');
const nav = document.querySelector('nav');
const [trouble, user, signOutButton, themeButton] = ['trouble', 'user', 'sign-out', 'theme'].map(id => document.getElementById(id));

let shown = null; // The page on screen: its name, its content element, and whether that holds data.
let round = 0; // Answers to any earlier round are dropped.
let timer;

function route() {
  const [, name, search] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  return { page: PAGES.has(name) ? name : 'fleet', parameters: Object.fromEntries(new URLSearchParams(search)) };
}

function navigate() {
  if (location.hash.startsWith('#token=')) {
    token.set(new URLSearchParams(location.hash.slice(1).replaceAll('+', '%2B')).get('token'));
    history.replaceState(null, '', location.pathname);
    shown = null;
    user.textContent = '';
  }
  if (!token.get()) {
    signOut();
    return;
  }
  const { page, parameters } = route();
  const { title, lead, fields = [], section = page } = PAGES.get(page);
  const name = `${page} ${title(parameters)}`;
  if (shown?.name !== name) {
    shown = { name, content: h('div.content', {}, h('p.muted', {}, 'Loading…')), filled: false };
    document.title = `${title(parameters)} · Flotilla`;
    main.replaceChildren(
      h('div.heading', {}, h('div', {}, h('h1', {}, title(parameters)), lead && h('p.lead', {}, lead)), fields.length > 0 && filters(fields)),
      shown.content);
    main.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  main.querySelectorAll('input').forEach(input => { input.value = parameters[input.name] ?? ''; });
  nav.querySelectorAll('a').forEach(link => { link.ariaCurrent = link.hash === address(section) ? 'page' : null; });
  nav.hidden = signOutButton.hidden = false;
  refresh();
}

function filters(fields) {
  const oninput = ({ target }) => {
    const { page, parameters } = route();
    history.replaceState(null, '', address(page, { ...parameters, [target.name]: target.value.trim(), offset: 0 }));
    refreshAfter(TYPING_MILLIS);
  };
  return h('div.filters', { role: 'search' }, fields.map(([name, label]) => h('input', {
    type: 'search', name, 'aria-label': label, placeholder: name === 'search' ? `${label} (press /)` : label, spellcheck: 'false', oninput,
  })));
}

function refreshAfter(millis) {
  round++;
  clearTimeout(timer);
  timer = setTimeout(() => document.hidden || refresh(), millis);
}

async function refresh() {
  if (!shown) return;
  const mine = ++round;
  const { page, parameters } = route();
  const { load, draw } = PAGES.get(page);
  clearTimeout(timer);
  try {
    const identity = user.textContent || (await get('api/v1/whoami').catch(() => null))?.username;
    const data = await load(parameters);
    if (mine !== round) return;
    user.textContent = identity ?? '';
    update(shown.content, draw(data, { page, parameters, act }));
    update(trouble);
    shown.filled = true;
  } catch (problem) {
    if (mine !== round) return;
    if (problem.status === 401) {
      signOut('The hub does not accept this token. It may have expired.');
      return;
    }
    report(problem);
  }
  refreshAfter(REFRESH_MILLIS);
}

/** A passing fault leaves the last answer on screen, and says that it is old. */
function report(problem) {
  shown.filled &&= !FINAL[problem.status];
  update(trouble, shown.filled && `${problem.message} This is the last answer; the page keeps trying.`);
  if (!shown.filled) {
    update(shown.content, empty(FINAL[problem.status] ?? 'Cannot load this page yet', problem.message));
  }
}

async function act(path, parameters, question) {
  if (question && !confirm(question)) return;
  try {
    notify((await post(path, parameters)).message, 'good');
  } catch (problem) {
    notify(problem.message, 'bad');
  }
  if (shown) refreshAfter(TYPING_MILLIS);
}

function signOut(why) {
  token.forget();
  round++;
  shown = null;
  user.textContent = '';
  nav.hidden = signOutButton.hidden = true;
  update(trouble);
  document.title = 'Sign in · Flotilla';
  const input = h('input', { type: 'password', required: true, autocomplete: 'off' });
  const onsubmit = event => {
    event.preventDefault();
    token.set(input.value);
    navigate();
  };
  main.replaceChildren(h('form.card.sign-in', { onsubmit },
    h('h1', {}, 'Sign in'),
    h('p.muted', {}, 'Paste a token that the hub accepts. Your own rights there decide what you see.'),
    why && h('p.problem', { role: 'alert' }, why),
    h('label', {}, 'Hub token', input),
    h('button.primary', {}, 'Sign in'),
    h('p.muted', {}, 'For a service account: ', h('code', {}, 'kubectl create token NAME'))));
  input.focus();
}

function setTheme(theme) {
  document.documentElement.dataset.theme = theme;
  themeButton.textContent = theme === 'dark' ? 'Light theme' : 'Dark theme';
}

setTheme(localStorage.getItem(THEME) ?? (matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light'));
themeButton.onclick = () => {
  localStorage.setItem(THEME, document.documentElement.dataset.theme === 'dark' ? 'light' : 'dark');
  setTheme(localStorage.getItem(THEME));
};
signOutButton.onclick = () => signOut();
addEventListener('hashchange', navigate);
addEventListener('visibilitychange', () => document.hidden || refresh());
addEventListener('keydown', event => {
  const search = main.querySelector('input[name=search]');
  if (event.key === '/' && search && !(event.target instanceof HTMLInputElement)) {
    event.preventDefault();
    search.focus();
  }
});
navigate();
