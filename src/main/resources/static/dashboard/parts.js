// The pieces that pages share.
import { h, update } from './dom.js';
import { query } from './api.js';

export const PAGE_SIZE = 50;

export const STATES = {
  SETTLED: 'good', PROGRESSING: 'busy', FAILING: 'bad', UNPLACED: 'bad', WAITING: 'warn',
};

export const address = (page, parameters = {}) => `#/${page}${query(parameters)}`;
export const count = number => number.toLocaleString('en');
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? '' : 's'}`;
export const qualified = ({ namespace, name }) => (namespace ? `${namespace}/${name}` : name);
export const sentence = text => text.charAt(0).toUpperCase() + text.slice(1);

/** NEAR_MISS as "Near miss". */
export const words = constant => sentence(constant.toLowerCase().replaceAll('_', ' '));

export const badge = (text, tone = 'plain') => h(`span.badge.${tone}`, {}, text);
export const stateBadge = state => badge(words(state), STATES[state]);
export const empty = (title, advice) => h('div.card.empty', {}, h('h2', {}, title), h('p.muted', {}, advice));

export function templateLink({ apiVersion, kind, namespace, name }) {
  const group = apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
  return h('a.name', { href: address('workload', { kind: group ? `${kind}.${group}` : kind, namespace, name }) }, name);
}

export function table(headings, rows) {
  return h('div.card.scroll', {}, h('table', {},
    h('thead', {}, h('tr', {}, headings.map(heading => h('th', { scope: 'col' }, heading)))),
    h('tbody', {}, rows.map(cells => h('tr', {}, cells.map(cell => h('td', {}, cell)))))));
}

/** A page of a list that came whole. */
export function slice(all, parameters) {
  const offset = Number(parameters.offset) || 0;
  return { total: all.length, offset, limit: PAGE_SIZE, items: all.slice(offset, offset + PAGE_SIZE) };
}

export function pager({ total, offset, limit, items }, { page, parameters }) {
  const step = (label, to, possible) => h('a.button',
    possible ? { href: address(page, { ...parameters, offset: to }) } : { 'aria-disabled': true }, label);
  const shown = items.length ? `${count(offset + 1)}–${count(offset + items.length)}` : 'None';
  return h('div.pager', {},
    h('span.muted', {}, `${shown} of ${count(total)}`),
    total > items.length && [
      step('Previous', Math.max(0, Math.min(offset, total) - limit), offset > 0),
      step('Next', offset + limit, offset + limit < total)]);
}

export function matches(search = '', ...texts) {
  const text = texts.join(' ').toLowerCase();
  return search.toLowerCase().split(/\s+/).every(word => text.includes(word));
}

let noticeTimer;

export function notify(text, tone) {
  const notice = document.getElementById('notice');
  update(notice, h(`p.${tone}`, {}, text));
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => update(notice), 8000);
}
