import { h } from './dom.js';
import { get } from './api.js';
import { STATES, address, badge, count, counted, empty, pager, words } from './parts.js';

const CLUSTERS_ON_A_PAGE = 24;
const GIB = 2 ** 30;
const RESOURCES = [['cpu', 'CPU', 1, 'cores'], ['memory', 'Memory', GIB, 'GiB'], ['pods', 'Pods', 1, '']];

/** A user may have the right to some parts of this page only. */
const ifAllowed = call => call.catch(problem => (problem.status === 403 ? null : Promise.reject(problem)));

export const fleet = {
  title: () => 'Fleet',

  async load({ offset }) {
    const [clusters, workloads, waiting] = await Promise.all([
      get('api/v1/clusters', { offset, limit: CLUSTERS_ON_A_PAGE }),
      get('api/v1/workloads', { limit: 1 }),
      get('api/v1/waitinglist', { limit: 1 }),
    ].map(ifAllowed));
    return { clusters, workloads, waiting };
  },

  draw({ clusters, workloads, waiting }, context) {
    return [
      workloads && h('div.tiles', {},
        tile('Workloads', workloads.total, address('workloads'), 'plain'),
        ['SETTLED', 'PROGRESSING', 'FAILING', 'UNPLACED'].map(state =>
          tile(words(state), workloads.byState[state] ?? 0, address('workloads', { state }), STATES[state])),
        waiting && tile('Without a policy', waiting.total, address('waiting'), 'plain')),
      clusterCards(clusters, workloads, context),
    ];
  },
};

function tile(label, number, href, tone) {
  return h(`a.card.tile.${number ? tone : 'plain'}`, { href }, h('strong', {}, count(number)), h('span', {}, label));
}

function clusterCards(clusters, workloads, context) {
  if (!clusters) {
    return empty('You may not list clusters', 'The Workloads page shows where your own workloads run.');
  }
  if (!clusters.total) {
    return empty('No cluster has joined yet', 'Add one with: flotilla join NAME --cluster-kubeconfig=FILE');
  }
  return [
    h('div.clusters', {}, clusters.items.map(cluster => card(cluster, workloads, context))),
    clusters.total > clusters.items.length && pager(clusters, context),
  ];
}

function card(cluster, workloads, { act }) {
  const { name } = cluster;
  const action = (verb, question) => h('button', {
    type: 'button',
    'aria-label': `${words(verb)} ${name}`,
    onclick: () => act(`api/v1/clusters/${encodeURIComponent(name)}/${verb}`, {}, question),
  }, words(verb));
  const facts = [cluster.provider, cluster.region, cluster.kubernetesVersion, `${cluster.readyNodes} of ${counted(cluster.nodes, 'node')} ready`];
  return h('section.card.cluster', { 'aria-label': name },
    h('div.row', {},
      h('h2', {}, name),
      cluster.cordoned && badge(cluster.draining ? 'Draining' : 'Cordoned', 'warn'),
      cluster.ready ? badge('Ready', 'good') : badge('Not ready', 'bad')),
    h('p.muted', {}, facts.filter(Boolean).join(' · ')),
    h('div.gauges', {}, !cluster.ready && h('p.problem', {}, cluster.message),
      RESOURCES.map(([key, ...display]) => cluster.capacity[key] && gauge(cluster.capacity[key], ...display))),
    h('div.chips', {},
      Object.entries(cluster.labels).map(([key, value]) => h('span.chip', {}, `${key}=${value}`)),
      cluster.taints.map(taint => h('span.chip.warn', {}, taint))),
    h('div.row.foot', {},
      h('span', {}, workloads && h('a', { href: address('workloads', { cluster: name }) },
        counted(Object.hasOwn(workloads.byCluster, name) ? workloads.byCluster[name] : 0, 'workload'))),
      action(cluster.cordoned ? 'uncordon' : 'cordon'),
      !cluster.draining && action('drain', `Evict the workloads of ${name}?`)));
}

function gauge({ allocated, allocatable }, label, scale, unit) {
  const amount = value => count(Math.round((value / scale) * 10) / 10);
  return h('label.gauge', {},
    h('span', {}, label),
    h('span.muted', {}, `${amount(allocated)} of ${amount(allocatable)} ${unit}`),
    h(allocated > 0.9 * allocatable ? 'progress.full' : 'progress', { max: allocatable || 1, value: allocated }));
}
