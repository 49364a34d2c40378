// The fleet at a glance, and one cluster's own page.
import { h } from './dom.js';
import { get } from './api.js';
import { clusterActions } from './drain.js';
import { searchButton } from './deletions.js';
import { workloadTable } from './lists.js';
import {
  PAGE_SIZE, STATES, address, badge, count, counted, empty, facts, fullName, pager, section, table, templateLink, time, words,
} from './parts.js';

const CLUSTERS_ON_A_PAGE = 24;
const GIB = 2 ** 30;
const RESOURCES = [['cpu', 'CPU', 1, 'cores'], ['memory', 'Memory', GIB, 'GiB'], ['pods', 'Pods', 1, '']];

export const fleet = {
  title: () => 'Fleet',
  needs: ['clusters', 'workloads'],

  load: ({ offset }, may) => Promise.all([
    may('clusters') && get('api/v1/clusters', { offset, limit: CLUSTERS_ON_A_PAGE }),
    may('workloads') && get('api/v1/workloads', { limit: 1 }),
    may('workloads') && get('api/v1/waitinglist', { limit: 1 }),
    may('deletions') && get('api/v1/deletions', { limit: 1 }),
  ]),

  draw([clusters, workloads, waiting, held], context) {
    return [
      workloads && tiles(workloads, {}),
      held.total > 0 && h('p', {},
        h('a', { href: address('deletions') }, `${counted(held.total, 'deletion is', 'deletions are')} held`),
        h('span.caution', {}, ', since a deletion budget has tripped.')),
      waiting.total > 0 && h('p', {},
        h('a', { href: address('waiting') }, `${counted(waiting.total, 'object is', 'objects are')} on the waiting list`),
        h('span.muted', {}, ', for want of a policy.')),
      clusterCards(clusters, context),
    ];
  },
};

export const cluster = {
  section: 'fleet',
  title: ({ name = '' }) => name,

  load: ({ name = '', offset }, may) => Promise.all([
    get(`api/v1/clusters/${encodeURIComponent(name || '-')}`),
    may('workloads') && get('api/v1/workloads', { cluster: name, offset, limit: PAGE_SIZE }),
  ]),

  draw([member, workloads], context) {
    const { name } = member;
    return [
      h('div.halves', {},
        card(member, context, h('h2', {}, 'Capacity')),
        h('section.card.about', {},
          h('h2', {}, 'About'),
          facts([
            ['Mode', member.syncMode === 'Pull' ? 'Pull: its agent fetches its Works' : 'Push: the hub writes to it'],
            ['Provider', member.provider],
            ['Region', member.region],
            ['Zones', member.zones.join(', ')],
            ['Kubernetes', member.kubernetesVersion]]),
          h('div.row.foot', {}, h('span'), context.may('search-members') && member.syncMode !== 'Pull' && searchButton(name)))),
      member.conditions.length > 0 && table(['Condition', 'Status', 'Since', 'Message'], member.conditions.map(condition => [
        condition.type,
        badge(condition.status, condition.status === 'True' ? 'good' : 'bad'),
        condition.lastTransitionTime && time(condition.lastTransitionTime),
        condition.message])),
      workloads && section('Workloads', null, workloads.total
        ? [tiles(workloads, { cluster: name }), workloadTable(workloads.items), pager(workloads, context)]
        : empty('No workload has a copy here', 'That is, none that you may see.')),
    ];
  },
};

/** Each workload has one state, so these add up to the first. */
function tiles({ total, byState }, filter) {
  const tile = (label, number, state) => h(`a.card.tile.${(number && STATES[state]) || 'plain'}`,
    { href: address('workloads', { ...filter, state }) }, h('strong', {}, count(number)), h('span', {}, label));
  return h('div.tiles', {}, tile('Workloads', total), Object.keys(STATES).map(state => tile(words(state), byState[state] ?? 0, state)));
}

function clusterCards(clusters, context) {
  if (!clusters) {
    return empty('You may not list clusters', 'The Workloads page shows where your own workloads run.');
  }
  if (!clusters.total) {
    return empty('No cluster has joined yet', 'Add one with: flotilla join NAME --cluster-kubeconfig=FILE');
  }
  return [
    h('div.clusters', {}, clusters.items.map(member =>
      card(member, context, h('h2', {}, h('a', { href: address('cluster', { name: member.name }) }, member.name))))),
    clusters.total > clusters.items.length && pager(clusters, context),
  ];
}

function card(member, context, heading) {
  const { name, holds } = member;
  const about = [member.provider, member.region, member.kubernetesVersion, `${member.readyNodes} of ${counted(member.nodes, 'node')} ready`];
  const leaving = member.draining || member.removing;
  const hold = member.conditions.find(condition => condition.type === 'DeliveryHeld');
  const restriction = member.removing ? 'Being removed' : member.draining ? (holds.copies === 0 ? 'Drained' : 'Draining') : member.cordoned && 'Cordoned';
  return h(member.ready ? 'section.card.cluster' : 'section.card.cluster.away', { 'aria-label': name },
    h('div.row', {}, heading, restriction && badge(restriction, 'warn'), member.ready ? badge('Ready', 'good') : badge('Not ready', 'bad')),
    h('p.muted', {}, about.filter(Boolean).join(' · ')),
    h('div.gauges', {},
      !member.ready && h('div.problem', {}, member.since && h('p', {}, `Away since ${time(member.since)}, so these figures are old.`), member.message),
      hold && h('p.problem', {}, hold.message),
      occupancy(member, leaving),
      holds.firstBlocked && h('p.caution', {},
        `${counted(holds.blocked, 'eviction is', 'evictions are')} blocked. `,
        templateLink(holds.firstBlocked.template, fullName(holds.firstBlocked.template)), `: ${holds.firstBlocked.message}`),
      RESOURCES.map(([key, ...display]) => member.capacity[key] && gauge(member.capacity[key], ...display))),
    h('div.chips', {},
      Object.entries(member.labels).map(([key, value]) => h('span.chip', {}, `${key}=${value}`)),
      member.taints.map(taint => h('span.chip.warn', {}, taint))),
    h('div.row.foot', {},
      h('span', {}, context.may('workloads') && h('a', { href: address('workloads', { cluster: name }) }, counted(holds.workloads, 'workload'))),
      clusterActions(member, context)));
}

/** Only someone who may count every copy is told that there is none. */
function occupancy({ ready, holds }, leaving) {
  const copies = holds.copies ?? holds.workloads;
  if (!ready && copies > 0) {
    return h('p.caution', {}, `It still has ${counted(copies, 'copy', 'copies')}, which may be running. None can be removed until it is back.`);
  }
  if (leaving && holds.copies === 0) {
    return h('p.told', {}, 'It is empty: no workload has a copy here.');
  }
  return leaving && copies > 0 && h('p', {}, `${counted(copies, 'copy is', 'copies are')} still here.`);
}

function gauge({ allocated, allocatable }, label, scale, unit) {
  const amount = value => count(Math.round((value / scale) * 10) / 10);
  return h('label.gauge', {},
    h('span', {}, label),
    h('span.muted', {}, `${amount(allocated)} of ${amount(allocatable)} ${unit}`),
    h(allocated > 0.9 * allocatable ? 'progress.full' : 'progress', { max: allocatable || 1, value: allocated }));
}
