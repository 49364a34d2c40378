// One template's explanation, drawn from its policy, through scheduling, to each member.
import { h } from './dom.js';
import { get } from './api.js';
import { act, action } from './actions.js';
import { driftedField } from './lists.js';
import {
  STATES, address, badge, change, clusterLink, copyBadges, counted, facts, mistakes, qualified, sentence, stateBadge, time, words,
} from './parts.js';

const MOST_OTHER_CLUSTERS = 4;
const STANDINGS = { WON: 'good', LOST: 'plain', NEAR_MISS: 'warn' };

export const workload = {
  section: 'workloads',
  title: ({ namespace, name = '' }) => qualified({ namespace, name }),
  load: ({ kind, namespace, name }) => Promise.all(['explain', 'actions'].map(route => get(`api/v1/${route}`, { kind, namespace, name }))),

  draw([explanation, offer], context) {
    const { template, state, summary, next, causes, clusters } = explanation;
    const { kind, namespace, name } = context.parameters;
    const [holders, others] = [true, false].map(wanted => clusters.filter(member => Boolean(member.copy) === wanted));
    const replicas = holders.reduce((sum, member) => sum + member.replicas, 0);
    return [
      h('p.lead', {}, `${template.kind} · ${template.apiVersion}`),
      h(`section.card.verdict.${STATES[state] ?? 'plain'}`, {},
        stateBadge(state),
        h('div.headline', {},
          h('strong', {}, sentence(summary)),
          next && h('p', {}, 'Next: ', next),
          causes.slice(1).map(cause => h('p.further', {}, stateBadge(cause.state), ' ', sentence(cause.text)))),
        h('div.row', {},
          explanation.rollout?.reason && offer.rollout && h('a.button', { href: address('rollout', { kind, namespace, name }) }, 'Rollout'),
          offer.reschedule && action('Reschedule', 'Reschedule', () => act('api/v1/reschedule', { kind, namespace, name })))),
      explanation.mistakes.length > 0 && mistakes(explanation.mistakes),
      h('div.flow', {},
        stage('Policy', policies(explanation)),
        stage('Scheduling', placement(explanation), interpreters(explanation.interpreters)),
        h('section.stage', {}, h('h2', {}, 'Members'), h('div.members', {},
          holders.map(member => memberCard(member, replicas, context)),
          others.length > MOST_OTHER_CLUSTERS
            ? h('details.card.idle', {}, h('summary', {}, `${others.length} clusters without a copy`),
              others.map(member => h('p', {}, h('b', {}, member.name), ': ', member.detail)))
            : others.map(member => memberCard(member, replicas, context)),
          !clusters.length && h('div.card.idle', {}, 'No cluster has a copy.')))),
    ];
  },
};

const stage = (title, ...cards) => h('section.stage.onward', {}, h('h2', {}, title), cards);

function policies({ policies: verdicts, requiredBy, failback, autoscaling, driftPolicy }) {
  const cards = verdicts.map(verdict => h(verdict.standing === 'WON' ? 'div.card' : 'div.card.idle', {},
    h('div.row', {}, h('h3', {}, qualified(verdict.policy)), badge(words(verdict.standing), STANDINGS[verdict.standing])),
    h('p.muted', {}, verdict.kind),
    h('p', {}, sentence(verdict.reason))));
  if (requiredBy.length) {
    cards.push(h('div.card', {}, h('h3', {}, 'A dependency of'), requiredBy.map(parent => h('p', {}, qualified(parent)))));
  }
  return [
    cards.length ? cards : h('div.card.idle', {}, 'No policy selects it, and none comes close.'),
    (failback.length > 0 || autoscaling.length > 0 || driftPolicy) && h('div.card.idle', {},
      facts([['Failback', failback.join('; ')], ['Autoscaling', autoscaling.join('; ')], ['Drift', driftPolicy]])),
  ];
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

function memberCard({ name, verdict, filter, replicas, detail, overrides, problem, copy, fate, eviction }, allReplicas, context) {
  const troubles = [problem, copy?.message, ...(copy?.reasons ?? []), eviction && `Being evicted: ${eviction.reason}`];
  return h(copy ? (copy.away ? 'div.card.away' : 'div.card') : 'div.card.idle', {},
    h('div.row', {},
      h('h3', {}, clusterLink(name, context)),
      (copy?.readiness || replicas > 0) && h('strong', {}, copy?.readiness || counted(replicas, 'replica')),
      copy ? copyBadges(copy) : badge(words(verdict) + (filter ? `: ${words(filter).toLowerCase()}` : ''))),
    replicas > 0 && h('progress', { max: allReplicas, value: replicas, 'aria-label': `${name}'s share of the replicas` }),
    h('p.muted', {}, sentence(detail)),
    copy?.away && h('p.caution', {}, `${copy.awaySince ? `Away since ${time(copy.awaySince)}` : 'Away'}, so these figures are old.`),
    fate && fate.action !== 'WRITE' && !problem && h('p.muted', {}, `The copy ${fate.message}.`),
    troubles.filter(Boolean).map(text => h('p.problem', {}, text)),
    copy?.drift.length > 0 && h('div.override', {}, h('p', {}, h('b', {}, 'Drift'), ': found, and wanted'), copy.drift.map(driftedField)),
    overrides.map(override => h('div.override', {},
      h('p', {}, `${override.kind} `, h('b', {}, qualified(override.policy)), ' ', copy?.state !== 'APPLIED' && badge('Not confirmed by the member', 'warn')),
      override.changes.map(({ path, from, to }) => change(path, from, to)))));
}
