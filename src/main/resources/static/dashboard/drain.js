// Cordoning and draining a cluster, and the way back.
import { h } from './dom.js';
import { inquire } from './api.js';
import { act, action, ask } from './actions.js';
import { count, counted, fullName, sentence } from './parts.js';

const pathOf = (name, verb) => `api/v1/clusters/${encodeURIComponent(name)}/${verb}`;

export function clusterActions(member, { page, may }) {
  const { name, cordoned, draining } = member;
  const button = (label, onclick) => action(label, `${label} ${name}`, onclick);
  const mayReturn = may('reschedule-fleet');
  return !member.removing && [
    page === 'cluster' && mayReturn && member.ready && !cordoned && !draining && button('Bring replicas back', () => offerReturn(name)),
    member.mayChange && [
      cordoned || draining
        ? button('Uncordon', async () => (await act(pathOf(name, 'uncordon'))) && draining && mayReturn && offerReturn(name))
        : button('Cordon', () => act(pathOf(name, 'cordon'))),
      !draining && button('Drain', async () => (await ask(`Drain ${name}?`, forecast(member, may), 'Drain')) && act(pathOf(name, 'drain'))),
    ],
  ];
}

async function offerReturn(name) {
  const offer = h('p', {}, `Divided workloads that have left stay where they are until they are rescheduled. This places afresh every workload that may use ${name}.`);
  if (await ask(`Bring the replicas back to ${name}?`, offer, 'Bring them back')) await act('api/v1/reschedule', { cluster: name });
}

async function forecast({ name, ready, holds }, may) {
  if (!may('workloads')) {
    return h('p', {}, 'Its workloads will be evicted. You may not see which those are.');
  }
  const { move, stay, go } = await inquire(pathOf(name, 'drain'));
  const hidden = (holds.copies ?? 0) - holds.workloads;
  return [
    !ready && h('p.caution', {}, `The cluster ${name} is away, so its copies cannot be removed until it is back.`),
    group('Will move', 'busy', move),
    group('Will stay', 'warn', stay),
    group('Will go, with no replacement', 'bad', go),
    move.total + go.total > 0 && h('p.muted', {}, 'A healthy copy leaves only once the copies that carry on are healthy.'),
    hidden > 0 && h('p.muted', {}, `It also holds ${counted(hidden, 'workload')} that you may not see.`),
  ];
}

function group(title, tone, { total, items }) {
  return h('section', { 'aria-label': title },
    h('h3', {}, title, ' ', h(`span.badge.${total ? tone : 'plain'}`, {}, count(total))),
    h('ul', {}, items.map(({ template, replicas, detail }) => h('li', {},
      h('b', {}, fullName(template)), replicas > 0 && `, ${counted(replicas, 'replica')}`, h('p.muted', {}, sentence(detail))))),
    total > items.length && h('p.muted', {}, `And ${count(total - items.length)} more.`));
}
