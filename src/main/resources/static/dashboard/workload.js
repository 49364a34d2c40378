// One template's explanation, drawn from its policy, through scheduling, to each member.
import { h } from './dom.js';
import { get } from './api.js';
import { STATES, badge, counted, qualified, sentence, stateBadge, words } from './parts.js';

const MOST_OTHER_CLUSTERS = 4;
const STANDINGS = { WON: 'good', LOST: 'plain', NEAR_MISS: 'warn' };
const COPIES = { APPLIED: 'good', PENDING: 'busy', FAILED: 'bad', SUSPENDED: 'warn', DELETING: 'warn' };
const HEALTH = { Healthy: 'good', Unhealthy: 'bad' };

export const workload = {
  section: 'workloads',
  title: ({ namespace, name = '' }) => qualified({ namespace, name }),
  load: ({ kind, namespace, name }) => get('api/v1/explain', { kind, namespace, name }),

  draw(explanation, { act, parameters }) {
    const { template, state, summary, next, scheduling, clusters } = explanation;
    const [holders, others] = [true, false].map(wanted => clusters.filter(member => Boolean(member.copy) === wanted));
    const replicas = holders.reduce((sum, member) => sum + member.replicas, 0);
    return [
      h('p.lead', {}, `${template.kind} · ${template.apiVersion}`),
      h(`section.card.verdict.${STATES[state] ?? 'plain'}`, {},
        stateBadge(state),
        h('div', {}, h('strong', {}, sentence(summary)), next && h('p', {}, 'Next: ', next)),
        scheduling && h('button', { type: 'button', onclick: () => act('api/v1/reschedule', parameters) }, 'Reschedule')),
      h('div.flow', {},
        stage('Policy', policies(explanation)),
        stage('Scheduling', placement(explanation), interpreters(explanation.interpreters)),
        h('section.stage', {}, h('h2', {}, 'Members'), h('div.members', {},
          holders.map(member => memberCard(member, replicas)),
          others.length > MOST_OTHER_CLUSTERS
            ? h('details.card.idle', {}, h('summary', {}, `${others.length} clusters without a copy`),
              others.map(member => h('p', {}, h('b', {}, member.name), ': ', member.detail)))
            : others.map(member => memberCard(member, replicas)),
          !clusters.length && h('div.card.idle', {}, 'No cluster has a copy.')))),
    ];
  },
};

const stage = (title, ...cards) => h('section.stage.onward', {}, h('h2', {}, title), cards);

function policies({ policies: verdicts, requiredBy }) {
  const cards = verdicts.map(verdict => h(verdict.standing === 'WON' ? 'div.card' : 'div.card.idle', {},
    h('div.row', {}, h('h3', {}, qualified(verdict.policy)), badge(words(verdict.standing), STANDINGS[verdict.standing])),
    h('p.muted', {}, verdict.kind),
    h('p', {}, sentence(verdict.reason))));
  if (requiredBy.length) {
    cards.push(h('div.card', {}, h('h3', {}, 'A dependency of'), requiredBy.map(parent => h('p', {}, qualified(parent)))));
  }
  return cards.length ? cards : h('div.card.idle', {}, 'No policy selects it, and none comes close.');
}

function placement({ scheduling, binding }) {
  if (!scheduling) {
    return h('div.card.idle', {}, binding ? 'Flotilla does not schedule its binding.' : 'It has no binding to schedule.');
  }
  return h('div.card', {},
    h('div.row', {}, h('h3', {}, binding.name), scheduling.placed ? badge('Placed', 'good') : badge('Not placed', 'bad')),
    !scheduling.placed && h('p.problem', {}, scheduling.message),
    facts([
      ['Strategy', scheduling.strategy],
      ['Trigger', sentence(scheduling.trigger)],
      ['Affinity term', scheduling.affinityTerm],
      ...scheduling.failedTerms.map(term => ['Tried in vain', term])]));
}

function interpreters(answerers) {
  const custom = answerers.filter(each => each.origin !== 'BUILT_IN').length;
  return answerers.length > 0 && h('details.card.idle', {},
    h('summary', {}, `Interpreters: ${custom ? counted(custom, 'customized operation') : 'all built in'}`),
    facts(answerers.map(each => [each.operation, `${words(each.origin)} ${each.name}`])));
}

function facts(pairs) {
  return h('dl', {}, pairs.filter(([, value]) => value).map(([term, value]) => [h('dt', {}, term), h('dd', {}, value)]));
}

function memberCard({ name, verdict, filter, replicas, detail, overrides, problem, copy, fate, eviction }, allReplicas) {
  return h(copy ? 'div.card' : 'div.card.idle', {},
    h('div.row', {},
      h('h3', {}, name),
      replicas > 0 && h('strong', {}, counted(replicas, 'replica')),
      copy ? badge(words(copy.state), COPIES[copy.state]) : badge(words(verdict) + (filter ? `: ${words(filter).toLowerCase()}` : '')),
      HEALTH[copy?.health] && badge(copy.health, HEALTH[copy.health])),
    replicas > 0 && h('progress', { max: allReplicas, value: replicas, 'aria-label': `${name}'s share of the replicas` }),
    h('p.muted', {}, sentence(detail)),
    fate && fate.action !== 'WRITE' && !problem && h('p.muted', {}, `The copy ${fate.message}.`),
    [problem, copy?.message, eviction && `Being evicted: ${eviction.reason}`].filter(Boolean).map(text => h('p.problem', {}, text)),
    overrides.map(override => h('div.override', {},
      h('p', {}, `${override.kind} `, h('b', {}, qualified(override.policy))),
      override.changes.map(change => h('p.change', {},
        h('span.muted', {}, change.path), change.from && h('del', {}, change.from), change.to && h('ins', {}, change.to))))));
}
