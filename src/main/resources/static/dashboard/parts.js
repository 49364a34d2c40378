// The pieces that pages share.
import { h } from './dom.js';
import { query } from './api.js';

export const PAGE_SIZE = 50;

export const STATES = {
  SETTLED: 'good', PROGRESSING: 'busy', UNHEALTHY: 'bad', FAILING: 'bad', UNPLACED: 'bad', UNKNOWN: 'warn', HELD: 'warn', DRIFTED: 'warn', WAITING: 'warn',
};

/** What each phase of a copy is called, and its tone. */
export const COPIES = {
  APPLIED: ['Applied', 'good'],
  PENDING: ['Not applied', 'busy'],
  FAILED: ['Refused', 'bad'],
  OUTDATED: ['Out of date', 'bad'],
  SUSPENDED: ['Suspended', 'warn'],
  HELD_BACK: ['Change held back', 'warn'],
  DELETING: ['Leaving', 'warn'],
  BRAKED: ['Deletion held', 'warn'],
  KEPT: ['Leftover', 'plain'],
};

export const SEARCH = ['search', 'Search'];
export const TEMPLATE_FIELDS = [SEARCH, ['namespace', 'Namespace'], ['kind', 'Kind']];

/** A text may as well start with a name, which must keep its case. */
const OPENING = /^(a|all|an|dispatch|every|it|its|no|none|not|nothing|only|outside|revision|scheduling|the|there|this|to)\b(?![-.\/])/;
const INSTANT = /\b\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ/g;

const capital = text => text.charAt(0).toUpperCase() + text.slice(1);

export const address = (page, parameters = {}) => `#/${page}${query(parameters)}`;
export const count = number => number.toLocaleString('en');
export const counted = (number, noun, plural = `${noun}s`) => `${count(number)} ${number === 1 ? noun : plural}`;
export const qualified = ({ namespace, name }) => (namespace ? `${namespace}/${name}` : name);
export const time = instant => new Date(instant).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'medium' });
export const sentence = text => text.replace(OPENING, capital).replace(INSTANT, time);

/** NEAR_MISS as "Near miss", and RolledBack as "Rolled back". */
export const words = constant => capital(constant.replace(/([a-z])([A-Z])/g, '$1_$2').toLowerCase().replaceAll('_', ' '));

export const badge = (text, tone = 'plain') => h(`span.badge.${tone}`, {}, text);
export const stateBadge = state => badge(words(state), STATES[state]);
export const empty = (title, advice) => h('div.card.empty', {}, h('h2', {}, title), h('p.muted', {}, advice));
export const section = (title, lead, ...content) => h('section.part', {}, title && h('div', {}, h('h2', {}, title), lead && h('p.lead', {}, lead)), content);

export const filtered = parameters => Object.entries(parameters).some(([name, value]) => name !== 'offset' && value);
export const noMatch = () => empty('Nothing matches', 'Try fewer words, or clear a filter.');

/** The query for a page of templates. Part of a namespace or a kind is enough. */
export function listQuery({ namespace, kind, ...rest }) {
  return { ...rest, namespacePart: namespace, kindPart: kind, limit: PAGE_SIZE };
}

/** The parameters by which routes and pages name a template. */
export function naming({ apiVersion, kind, namespace, name }) {
  const group = apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
  return { kind: group ? `${kind}.${group}` : kind, namespace, name };
}

export const templateLink = (id, text = id.name, page = 'workload') => h('a.name', { href: address(page, naming(id)) }, text);
export const fullName = id => `${id.kind} ${qualified(id)}`;
export const clusterLink = (name, { may }) => (may('clusters') ? h('a', { href: address('cluster', { name }) }, name) : name);

/** A copy's state and health. Neither is green while its cluster is away. */
export function copyBadges({ state, health, away }) {
  return away ? badge('Away', 'warn') : [state && badge(...COPIES[state]), health !== 'Unknown' && badge(health, health === 'Healthy' ? 'good' : 'bad')];
}

export function change(path, from, to) {
  return h('p.change', {}, h('span.muted', {}, path), from && h('del', {}, from), to && h('ins', {}, to));
}

export function facts(pairs) {
  return h('dl', {}, pairs.filter(([, value]) => value).map(([term, value]) => [h('dt', {}, term), h('dd', {}, value)]));
}

export function mistakes(found) {
  return h('div.card.lines', {}, found.map(({ severity, subject, message, cluster }) => h('div.line', {},
    severity === 'ERROR' ? badge('Mistake', 'bad') : badge('Warning', 'warn'),
    h('p', {}, h('b', {}, fullName(subject)), ` ${message}`, cluster && `; did you mean ${cluster}?`))));
}

/** On a narrow screen each row becomes a card, whose cells carry their headings. */
export function table(headings, rows) {
  return h('div.card.scroll', {}, h('table', {},
    h('thead', {}, h('tr', {}, headings.map(heading => h('th', { scope: 'col' }, heading)))),
    h('tbody', {}, rows.map(cells => h('tr', {}, cells.map((cell, index) => h('td', { 'data-heading': headings[index] }, h('div', {}, cell))))))));
}

/** A row of choices for one parameter, from [value, label, number]. */
export function facet(label, parameter, choices, { page, parameters }) {
  const chosen = parameters[parameter] ?? '';
  const option = (value, ...content) => h('a.chip', {
    href: address(page, { ...parameters, [parameter]: value, offset: 0 }),
    'data-key': `${parameter}=${value}`,
    'aria-current': value.toLowerCase() === chosen.toLowerCase() && 'true',
  }, content);
  const known = !chosen || choices.some(([value]) => value.toLowerCase() === chosen.toLowerCase());
  return h('div.chips', { role: 'group', 'aria-label': label },
    h('span.label', {}, label),
    option('', 'All'),
    [...choices, ...(known ? [] : [[chosen, chosen, 0]])].map(([value, text, number]) => option(value, text, h('b', {}, count(number)))));
}

/** A page of a list that came whole. */
export function slice(all, parameters) {
  const offset = Number(parameters.offset) || 0;
  return { total: all.length, offset, limit: PAGE_SIZE, items: all.slice(offset, offset + PAGE_SIZE) };
}

/** `parameter` tells the lists of one page apart. A step that is not possible can still hold the focus. */
export function pager({ total, offset, limit, items }, { page, parameters }, parameter = 'offset') {
  const step = (label, to, possible) => h('a.button', {
    'data-key': `${label} ${parameter}`,
    tabindex: 0,
    href: possible && address(page, { ...parameters, [parameter]: to }),
    'aria-disabled': !possible && 'true',
  }, label);
  const shown = items.length ? `${count(offset + 1)}–${count(offset + items.length)}` : 'None';
  const paged = total > items.length;
  return h(paged ? 'div.pager.paged' : 'div.pager', {},
    h('span.muted', {}, `${shown} of ${count(total)}`),
    paged && [step('Previous', Math.max(0, Math.min(offset, total) - limit), offset > 0), step('Next', offset + limit, offset + limit < total)]);
}

export function matches(search = '', ...texts) {
  const text = texts.join(' ').toLowerCase();
  return search.toLowerCase().split(/\s+/).every(word => text.includes(word));
}
