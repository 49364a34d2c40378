// Signs in, and keeps the page that the address names up to date.
// A page has title(parameters), load(parameters, may) and draw(data, context). It may have a lead, filter fields, the
// section that it belongs to, the rights of which it needs one, and a forget() for what it holds of a session.
import { h, update } from './dom.js';
import { get, ifAllowed, token } from './api.js';
import { dismissAll, setStale } from './actions.js';
import { arrive, goTo, keepingFocus } from './place.js';
import { address, empty } from './parts.js';
import { cluster, fleet } from './fleet.js';
import { drift, waiting, workloads } from './lists.js';
import { workload } from './workload.js';
import { rollout, rollouts } from './rollouts.js';
import { deletions } from './deletions.js';
import { whatIf } from './whatif.js';
import { customizations, informers } from './internals.js';

const REFRESH_MILLIS = 3000;
const TYPING_MILLIS = 200;
const RIGHTS_MILLIS = 30000;
const THEME = 'flotilla.theme';
const PAGES = new Map(Object.entries({
  fleet, cluster, workloads, workload, waiting, rollouts, rollout, deletions, drift, 'what-if': whatIf, informers, customizations,
}));
const FINAL = { 400: 'That cannot be asked', 403: 'You may not see this', 404: 'Not found' };
const NO_RIGHTS = 'The hub accepts this token, but gives it no right to anything here. Ask for the view role in your namespace.';

const main = document.querySelector('main');
const nav = document.querySelector('nav');
const [trouble, user, signOutButton, themeButton] = ['trouble', 'user', 'sign-out', 'theme'].map(id => document.getElementById(id));

let identity = null; // The caller, their rights, and when those were asked for.
let shown = null; // The page on screen: its name, its content element, when that was filled, and the place to go to next.
let round = 0; // Answers to any earlier round are dropped.
let timer;

const may = right => identity?.may.includes(right) ?? false;
const allowed = name => PAGES.get(name).needs.some(may);

function route() {
  const [, name, search] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  return { page: PAGES.has(name) ? name : 'fleet', parameters: Object.fromEntries(new URLSearchParams(search)) };
}

function navigate() {
  if (location.hash.startsWith('#token=')) {
    const pasted = new URLSearchParams(location.hash.slice(1).replaceAll('+', '%2B')).get('token');
    history.replaceState(null, '', location.pathname);
    endSession();
    signIn(pasted);
    return;
  }
  if (!token.get()) {
    askForToken();
    return;
  }
  const place = arrive();
  const { page, parameters } = route();
  const { title, lead, fields = [], section = page } = PAGES.get(page);
  const name = `${page} ${title(parameters)}`;
  if (shown?.name !== name) {
    shown = { name, content: h('div.content', {}, h('p.muted', {}, 'Loading…')) };
    document.title = `${title(parameters)} · Flotilla`;
    main.replaceChildren(
      h('div.heading', {}, h('div', {}, h('h1', {}, title(parameters)), lead && h('p.lead', {}, lead)), fields.length > 0 && filters(fields)),
      shown.content);
    main.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  // The next page of a list is read from its top.
  shown.place = place ?? (parameters.offset === shown.offset ? null : { top: 0 });
  shown.offset = parameters.offset;
  main.querySelectorAll('.filters input').forEach(input => { input.value = parameters[input.name] ?? ''; });
  nav.querySelectorAll('a').forEach(link => { link.ariaCurrent = link.hash === address(section) ? 'page' : null; });
  signOutButton.hidden = false;
  refresh();
}

function filters(fields) {
  const oninput = ({ target }) => {
    const { page, parameters } = route();
    history.replaceState(history.state, '', address(page, { ...parameters, [target.name]: target.value.trim(), offset: 0 }));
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
    if (!identity || Date.now() - identity.time > RIGHTS_MILLIS) {
      const answer = await ifAllowed(get('api/v1/whoami'));
      if (mine !== round || !adopt(answer, page)) return;
    }
    const data = await load(parameters, may);
    if (mine !== round) return;
    setStale(false);
    keepingFocus(() => update(shown.content, draw(data, { page, parameters, may })));
    update(trouble);
    if (shown.place) goTo(shown.place);
    Object.assign(shown, { filledAt: new Date(), place: null });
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

/** Offers the pages that the caller's rights allow. Returns whether this one is still to be drawn. */
function adopt(answer, page) {
  if (!answer) {
    signOut(NO_RIGHTS);
    return false;
  }
  identity = { ...answer, time: Date.now() };
  user.textContent = user.title = identity.username;
  nav.querySelectorAll('a').forEach(link => { link.hidden = !allowed(link.hash.slice(2)); });
  nav.hidden = false;
  if (page === 'fleet' && !allowed(page)) {
    location.replace(nav.querySelector('a:not([hidden])').hash);
    return false;
  }
  return true;
}

/** A passing fault leaves the last answer on screen, and says how old it is. */
function report(problem) {
  if (FINAL[problem.status]) shown.filledAt = null;
  update(trouble, shown.filledAt
    && `${problem.message} This is the answer of ${shown.filledAt.toLocaleTimeString()}. Actions are off until there is a new one.`);
  setStale(Boolean(shown.filledAt));
  if (!shown.filledAt) {
    update(shown.content, empty(FINAL[problem.status] ?? 'Cannot load this page yet', problem.message));
  }
}

function signIn(pasted) {
  const objection = token.set(pasted);
  if (objection) askForToken(objection);
  else navigate();
}

function signOut(why, tone) {
  endSession();
  askForToken(why, tone);
}

function endSession() {
  token.forget();
  round++;
  shown = identity = null;
  user.textContent = user.title = '';
  nav.hidden = signOutButton.hidden = true;
  update(trouble);
  dismissAll();
  PAGES.forEach(page => page.forget?.());
}

function askForToken(why, tone = 'problem') {
  document.title = 'Sign in · Flotilla';
  const input = h('input', { type: 'password', autocomplete: 'off' });
  const onsubmit = event => {
    event.preventDefault();
    signIn(input.value);
  };
  main.replaceChildren(h('form.card.sign-in', { onsubmit },
    h('h1', {}, 'Sign in'),
    h('p.muted', {}, 'Paste a token that the hub accepts. Your own rights there decide what you see.'),
    why && h(`p.${tone}`, { role: 'alert' }, why),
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
signOutButton.onclick = () => signOut('You are signed out. This tab has forgotten the token, which the hub accepts until it expires.', 'told');
addEventListener('hashchange', navigate);
addEventListener('changed', () => shown && refreshAfter(TYPING_MILLIS));
addEventListener('visibilitychange', () => document.hidden || refresh());
addEventListener('keydown', event => {
  const search = main.querySelector('input[name=search]');
  if (event.key === '/' && search && !event.target.matches('input, textarea')) {
    event.preventDefault();
    search.focus();
  }
});
navigate();
