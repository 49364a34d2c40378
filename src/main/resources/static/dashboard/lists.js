// The lists of templates.
import { h } from './dom.js';
import { get } from './api.js';
import {
  COPIES, STATES, TEMPLATE_FIELDS, change, clusterLink, empty, facet, filtered, listQuery, mistakes, noMatch, pager, section, sentence,
  stateBadge, table, templateLink, words,
} from './parts.js';

const MOST_SHARES = 6;

export const workloads = {
  title: () => 'Workloads',
  needs: ['workloads'],
  fields: TEMPLATE_FIELDS,
  load: parameters => get('api/v1/workloads', listQuery(parameters)),

  draw(list, context) {
    const chosen = context.parameters.state?.toUpperCase();
    const states = Object.keys(STATES).filter(state => list.byState[state] || state === chosen);
    return [
      h('div.facets', {},
        facet('State', 'state', states.map(state => [state, words(state), list.byState[state] ?? 0]), context),
        facet('Cluster', 'cluster', Object.entries(list.byCluster).map(([name, number]) => [name, name, number]), context)),
      list.total ? [workloadTable(list.items), pager(list, context)]
        : filtered(context.parameters) ? noMatch()
          : empty('No workloads yet', 'Apply an object and a PropagationPolicy that selects it to the hub.'),
    ];
  },
};

export function workloadTable(items) {
  return table(['Name', 'Namespace', 'Kind', 'State', 'Clusters', 'Policy'], items.map(item => [
    templateLink(item),
    item.namespace,
    item.kind,
    [stateBadge(item.state), item.state !== 'SETTLED' && h('p.cause', { title: item.cause }, sentence(item.cause)),
      item.furtherCauses > 0 && h('p.cause', {}, `And ${item.furtherCauses} more.`)],
    shares(item.clusters),
    item.policy && h('span.muted', {}, item.policy)]));
}

function doubtAbout({ away, evicting, health, applied, state }) {
  if (away) return 'away';
  if (evicting) return 'leaving';
  return applied ? health === 'Unhealthy' && 'unhealthy' : COPIES[state][0].toLowerCase();
}

/** Those in doubt come first, so that none is among the rest. */
function shares(clusters) {
  const shown = clusters.length > MOST_SHARES ? clusters.toSorted((one, other) => !doubtAbout(one) - !doubtAbout(other)) : clusters;
  return clusters.length > 0 && h('div.chips', {},
    shown.slice(0, MOST_SHARES).map(share => {
      const doubt = doubtAbout(share);
      return h(doubt ? 'span.chip.warn' : 'span.chip', {}, share.name, share.replicas > 0 && h('b', {}, share.replicas), doubt && ` · ${doubt}`);
    }),
    clusters.length > MOST_SHARES && h('span.muted', {}, `and ${clusters.length - MOST_SHARES} more`));
}

export const waiting = {
  title: () => 'Waiting list',
  lead: 'Objects on the hub on which no policy acts. Open one to see which policies nearly select it.',
  needs: ['workloads'],
  fields: TEMPLATE_FIELDS,

  load: ({ mistake, ...parameters }) => Promise.all([
    get('api/v1/waitinglist', listQuery(parameters)),
    get('api/v1/mistakes', listQuery({ ...parameters, offset: mistake })),
  ]),

  draw([list, found], context) {
    return [
      list.total
        ? section(null, null, table(['Name', 'Namespace', 'Kind', 'Reason'],
          list.items.map(item => [templateLink(item), item.namespace, item.kind, sentence(item.reason)])), pager(list, context))
        : filtered(context.parameters) ? noMatch() : empty('Nothing is waiting', 'Every object that you may see has a policy.'),
      found.total > 0 && section('Mistakes', 'What is valid, and very likely not what was meant.', mistakes(found.items), pager(found, context, 'mistake')),
    ];
  },
};

export const drift = {
  title: () => 'Drift',
  lead: 'Copies that a member has changed, where a drift policy only reports that or a repair has to wait.',
  needs: ['workloads'],
  fields: TEMPLATE_FIELDS,
  load: parameters => get('api/v1/drift', listQuery(parameters)),

  draw(list, context) {
    if (!list.total) {
      return filtered(context.parameters) ? noMatch() : empty('Nothing has drifted', 'Drift that is put back at once is not listed.');
    }
    return [
      table(['Name', 'Namespace', 'Kind', 'Cluster', 'Found, and wanted'], list.items.map(({ template, cluster, fields }) => [
        templateLink(template), template.namespace, template.kind, clusterLink(cluster, context), fields.map(driftedField)])),
      pager(list, context)];
  },
};

export function driftedField({ path, manager, wanted, found }) {
  return path ? change(manager ? `${path}, by ${manager}` : path, found, wanted) : h('p.problem', {}, 'The copy has been deleted.');
}
