// What a replica's caches and interpreters are doing.
import { h } from './dom.js';
import { get } from './api.js';
import { SEARCH, badge, count, empty, facet, matches, noMatch, pager, sentence, slice, table, time, words } from './parts.js';

const SOURCES = { LUA: ['Your script', 'busy'], WEBHOOK: ['Webhook', 'busy'], SHIPPED: ['Shipped script', 'plain'], BUILT_IN: ['Built in', 'plain'] };
const STANDINGS = { DOES_NOT_COMPILE: 'bad', SHADOWED: 'warn', FAILING: 'bad', IN_FORCE: 'good' };

export const informers = {
  title: () => 'Informers',
  lead: 'The caches that this replica keeps of the hub and the members. Those in trouble come first.',
  needs: ['informers'],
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
        informer.lastError && h('p.problem.error', {}, sentence(informer.lastError))])),
      pager(list, context)];
  },
};

export const customizations = {
  title: () => 'Customizations',
  lead: 'Which interpreter answers each question about a kind. Those in trouble come first.',
  needs: ['customizations'],
  fields: [SEARCH],
  load: () => get('actuator/customizations'),

  draw(report, context) {
    if (!report.synced) {
      return empty('Not synced yet', 'The customizations are still being read from the hub.');
    }
    if (!report.operations.length) {
      return empty('No interpreter has been asked yet', 'A kind appears here once it is customized or propagated.');
    }
    const { search, source } = context.parameters;
    const found = report.operations.filter(each => matches(search, each.kind, each.apiVersion, each.operation, each.name));
    const sources = Object.entries(SOURCES).map(([key, [label]]) => [key, label, found.filter(each => each.source === key).length]);
    const list = slice(found.filter(each => !source || each.source === source.toUpperCase()), context.parameters);
    return [
      h('div.facets', {}, facet('Source', 'source', sources, context)),
      !list.total ? noMatch() : [
        table(['Kind', 'Operation', 'Source', 'State', 'Calls', 'Errors'], list.items.map(each => [
          [each.kind, ' ', h('span.muted', {}, each.apiVersion)],
          each.operation,
          [badge(...SOURCES[each.source]), ' ', each.name],
          standing(each),
          count(each.calls),
          count(each.errors)])),
        pager(list, context)],
    ];
  },
};

function standing({ standing: state, shadowedBy, lastError, lastErrorTime, line, code }) {
  return [
    badge(words(state), STANDINGS[state]),
    lastErrorTime && h('span.muted', {}, ` ${time(lastErrorTime)}`),
    shadowedBy && h('p.cause', {}, `It is never asked: ${shadowedBy} answers, since its name comes first.`),
    lastError && h('p.problem.error', {}, lastError),
    code && h('p.change.override', {}, h('span.muted', {}, `Line ${line}`), code),
  ];
}
