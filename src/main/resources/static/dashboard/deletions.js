// The deletions that a budget holds, and what was left in members because it was not safe to delete.
import { h } from './dom.js';
import { get, inquire } from './api.js';
import { act, action, ask } from './actions.js';
import { PAGE_SIZE, badge, clusterLink, count, counted, empty, pager, qualified, section, sentence, table, time } from './parts.js';

const REASONS = {
  'holds-data': 'It holds data.',
  parked: 'It has disks there, and stays with no replicas.',
  protected: 'Its template is protected from deletion.',
  stranded: 'It could not be moved from a removed cluster.',
  'in-use': 'Other objects would go with it.',
};

export const deletions = {
  title: () => 'Deletions',
  needs: ['deletions'],

  load: ({ offset, leftover }) => Promise.all([
    get('api/v1/deletions', { offset, limit: PAGE_SIZE }),
    get('api/v1/leftovers', { offset: leftover, limit: PAGE_SIZE }),
  ]),

  draw([held, leftovers], context) {
    return [
      section('Held', 'A deletion budget has tripped, and keeps these copies. Take the change back, or approve it.',
        held.total ? heldTable(held, context) : empty('No deletion is held', 'No deletion budget has tripped.')),
      section('Leftovers', 'No longer wanted, and not safe to delete. Those that are no longer managed are found from their cluster\'s page.',
        leftovers.total
          ? [leftoverTable(leftovers.items, context), pager(leftovers, context, 'leftover')]
          : empty('No leftover is managed', 'A claim that holds data would be listed here once its workload had moved.')),
    ];
  },
};

function heldTable(held, context) {
  const mayApprove = context.may('approve-deletions');
  const scopeOf = ({ cluster, object }) => ({ cluster, namespace: object.kind === 'Namespace' ? object.name : object.namespace });
  const label = ({ cluster, namespace }) => `${namespace || 'everything'} in ${cluster}`;
  return [
    mayApprove && h('div', {}, action('Approve all', 'Approve all', () => approve({ all: true }))),
    table(['Copy', 'Kind', 'Cluster', 'Was to go because', 'Budget', 'Since', ''], held.items.map(entry => [
      h('span.name', {}, qualified(entry.object)),
      entry.object.kind,
      clusterLink(entry.cluster, context),
      sentence(entry.cause),
      entry.budget,
      time(entry.since),
      mayApprove && action(`Approve ${label(scopeOf(entry))}`, `Approve ${label(scopeOf(entry))}`, () => approve(scopeOf(entry)))])),
    pager(held, context)];
}

/** An approval is for more than one row, so the dialog counts what it covers. */
async function approve(scope) {
  const covered = get('api/v1/deletions', { cluster: scope.cluster, namespace: scope.namespace, limit: PAGE_SIZE }).then(({ total, items }) => [
    h('p', {}, `${counted(total, 'copy is', 'copies are')} deleted from the members. That cannot be undone.`),
    h('ul', {}, items.map(({ object, cluster }) => h('li', {}, `${object.kind} ${qualified(object)} in ${cluster}`))),
    total > items.length && h('p.muted', {}, `And ${count(total - items.length)} more.`)]);
  if (await ask('Approve these deletions?', covered, 'Delete them')) await act('api/v1/deletions/approve', scope);
}

function leftoverTable(items, context) {
  return table(['Leftover', 'Kind', 'Cluster', 'Why', 'To delete it, with its data'], items.map(({ cluster, object, reason, managed }) => [
    h('span.name', {}, qualified(object)),
    object.kind,
    clusterLink(cluster, context),
    [Object.hasOwn(REASONS, reason) ? REASONS[reason] : reason, ' ', !managed && badge('Not managed')],
    managed && reason === 'protected' ? 'Take the deletion-protected label off its template.' : h('code', {}, command(cluster, object))]));
}

function command(cluster, { kind, namespace, name }) {
  const reference = `${kind.toLowerCase()}/${name}`;
  return ['flotilla', 'leftovers', 'delete', '--cluster', cluster, ...(namespace ? ['-n', namespace] : []), reference].map(quoted).join(' ');
}

/** For a shell. The name of a role may hold any character. */
const quoted = word => (/^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** Asks the member itself, which takes a while. */
export function searchButton(cluster) {
  const found = () => inquire(`api/v1/clusters/${encodeURIComponent(cluster)}/leftovers`).then(({ total, items }) => [
    total ? leftoverTable(items, { may: () => false }) : h('p', {}, 'Nothing is left behind.'),
    total > items.length && h('p.muted', {}, `And ${count(total - items.length)} more, which flotilla leftovers list shows.`)]);
  return action('Search for leftovers', `Search ${cluster} for leftovers`, () => ask(`Leftovers in ${cluster}`, found()));
}
