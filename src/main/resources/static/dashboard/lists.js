// The pages that are one table each.
import { h } from './dom.js';
import { get } from './api.js';
import {
  PAGE_SIZE, STATES, address, badge, count, empty, matches, pager, sentence, slice, stateBadge, table, templateLink, words,
} from './parts.js';

const MOST_SHARES = 6;
const SEARCH = ['search', 'Search'];
const TEMPLATE_FIELDS = [SEARCH, ['namespace', 'Namespace'], ['kind', 'Kind']];

const filtered = parameters => Object.entries(parameters).some(([name, value]) => name !== 'offset' && value);
const noMatch = () => empty('Nothing matches', 'Try fewer words, or clear a filter.');

export const workloads = {
  title: () => 'Workloads',
  fields: TEMPLATE_FIELDS,
  load: parameters => get('api/v1/workloads', { ...parameters, limit: PAGE_SIZE }),

  draw(list, context) {
    const { parameters } = context;
    const states = Object.keys(STATES).filter(state => list.byState[state]).map(state => [state, list.byState[state]]);
    return [
      h('div.facets', {},
        facet('State', 'state', states, words, parameters),
        facet('Cluster', 'cluster', Object.entries(list.byCluster), name => name, parameters)),
      list.total
        ? [table(['Name', 'Namespace', 'Kind', 'State', 'Clusters', 'Policy'], list.items.map(item => [
          templateLink(item), item.namespace, item.kind, stateBadge(item.state), shares(item.clusters),
          h('span.muted', {}, item.policy)])), pager(list, context)]
        : filtered(parameters) ? noMatch()
          : empty('No workloads yet', 'Apply an object and a PropagationPolicy that selects it to the hub.'),
    ];
  },
};

function facet(label, parameter, counts, show, parameters) {
  const chosen = parameters[parameter] ?? '';
  const option = (value, ...content) => h('a.chip', {
    href: address('workloads', { ...parameters, [parameter]: value, offset: 0 }),
    'aria-current': value === chosen && 'true',
  }, content);
  const options = chosen && !counts.some(([value]) => value === chosen) ? [...counts, [chosen, 0]] : counts;
  return h('div.chips', { role: 'group', 'aria-label': label },
    h('span.label', {}, label),
    option('', 'All'),
    options.map(([value, number]) => option(value, show(value), h('b', {}, count(number)))));
}

function shares(clusters) {
  return h('div.chips', {},
    clusters.slice(0, MOST_SHARES).map(share => {
      const doubt = share.evicting ? 'leaving' : !share.applied ? 'not applied' : share.health === 'Unhealthy' && 'unhealthy';
      return h(doubt ? 'span.chip.warn' : 'span.chip', {}, share.name, share.replicas > 0 && h('b', {}, share.replicas), doubt && ` · ${doubt}`);
    }),
    clusters.length > MOST_SHARES && h('span.muted', {}, `and ${clusters.length - MOST_SHARES} more`));
}

export const waiting = {
  title: () => 'Waiting list',
  lead: 'Objects on the hub that no policy holds. Open one to see which policies nearly select it.',
  fields: TEMPLATE_FIELDS,
  load: parameters => get('api/v1/waitinglist', { ...parameters, limit: PAGE_SIZE }),

  draw(list, context) {
    if (!list.total) {
      return filtered(context.parameters) ? noMatch() : empty('Nothing is waiting', 'Every object that you may see has a policy.');
    }
    return [
      table(['Name', 'Namespace', 'Kind', 'Reason'],
        list.items.map(item => [templateLink(item), item.namespace, item.kind, sentence(item.reason)])),
      pager(list, context)];
  },
};

export const informers = {
  title: () => 'Informers',
  lead: 'The caches that this replica keeps of the hub and the members. Those in trouble come first.',
  fields: [SEARCH],
  load: () => get('actuator/informers'),

  draw(report, context) {
    const well = informer => informer.synced && informer.watching && !informer.lastError;
    const list = slice(report.informers
      .filter(informer => matches(context.parameters.search, informer.cluster, informer.resource))
      .sort((one, other) => well(one) - well(other)), context.parameters);
    return !list.total ? noMatch() : [
      table(['Cluster', 'Resource', 'State', 'Objects', 'Last error'], list.items.map(informer => [
        informer.cluster,
        informer.resource,
        !informer.synced ? badge('Not synced', 'bad') : informer.watching ? badge('Watching', 'good') : badge('Stale', 'warn'),
        count(informer.objects),
        h('span.problem', {}, informer.lastError)])),
      pager(list, context)];
  },
};

export const customizations = {
  title: () => 'Customizations',
  lead: 'Which interpreter answers each question about a kind. Those with errors come first.',
  fields: [SEARCH],
  load: () => get('actuator/customizations'),

  draw(report, context) {
    if (!report.synced) {
      return empty('Not synced yet', 'The customizations are still being read from the hub.');
    }
    if (!report.operations.length) {
      return empty('No interpreter has been asked yet', 'A kind appears here once it is customized or propagated.');
    }
    const list = slice(report.operations
      .filter(each => matches(context.parameters.search, each.kind, each.apiVersion, each.operation, each.name))
      .sort((one, other) => other.errors - one.errors), context.parameters);
    return !list.total ? noMatch() : [
      table(['Kind', 'Operation', 'Source', 'Calls', 'Errors', 'Last error'], list.items.map(each => [
        [each.kind, ' ', h('span.muted', {}, each.apiVersion)],
        each.operation,
        [badge(words(each.source), each.name ? 'busy' : 'plain'), ' ', each.name],
        count(each.calls),
        count(each.errors),
        h('span.problem', {}, each.lastError)])),
      pager(list, context)];
  },
};
