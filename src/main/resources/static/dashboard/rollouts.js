// Staged rollouts: the list, and one rollout's stages, revisions and actions.
import { h } from './dom.js';
import { get } from './api.js';
import { act, action, ask } from './actions.js';
import {
  TEMPLATE_FIELDS, address, badge, change, clusterLink, copyBadges, empty, filtered, listQuery, noMatch, pager, qualified, section, table,
  templateLink, time, words,
} from './parts.js';

const REASONS = { Complete: 'good', Progressing: 'busy', AwaitingApproval: 'warn', Paused: 'warn', Halted: 'bad', RolledBack: 'bad' };
const STAGES = { PASSED: 'good', CURRENT: 'busy', FAILED: 'bad', AHEAD: 'plain' };
const QUESTIONS = {
  approve: ({ stage }) => `The stage ${stage} starts.`,
  abort: ({ stable }) => `Every copy returns to revision ${stable}. The template stays as it is.`,
  retry: () => 'It starts again at the first stage.',
};

const reasonBadge = reason => badge(words(reason), REASONS[reason]);

export const rollouts = {
  title: () => 'Rollouts',
  lead: 'Templates whose changes go out stage by stage. Those that are unfinished come first.',
  needs: ['rollouts'],
  fields: TEMPLATE_FIELDS,
  load: parameters => get('api/v1/rollouts', listQuery(parameters)),

  draw(list, context) {
    if (!list.total) {
      return filtered(context.parameters) ? noMatch() : empty('No rollouts', 'Apply a RolloutPolicy to have changes go out in stages.');
    }
    return [
      table(['Name', 'Namespace', 'Kind', 'State', 'Revision', 'Policy'], list.items.map(({ template, reason, message, stable, target, policy }) => [
        templateLink(template, template.name, 'rollout'),
        template.namespace,
        template.kind,
        [reasonBadge(reason), reason !== 'Complete' && h('p.cause', {}, message)],
        stable === target ? `${stable}` : `${stable} → ${target}`,
        h('span.muted', {}, qualified(policy))])),
      pager(list, context)];
  },
};

export const rollout = {
  section: 'rollouts',
  title: ({ namespace, name = '' }) => `Rollout of ${qualified({ namespace, name })}`,

  load: ({ kind, namespace, name, revision }) => Promise.all([
    get('api/v1/rollout/overview', { kind, namespace, name }),
    get('api/v1/rollout/diff', { kind, namespace, name, to: revision }).catch(problem => (problem.status === 404 ? problem : Promise.reject(problem))),
  ]),

  draw([{ rollout: state, stages, revisions, actions }, diff], context) {
    const { kind, namespace, name } = context.parameters;
    const id = { kind, namespace, name };
    return [
      h('p.lead', {}, `${state.template.kind} · under ${qualified(state.policy)}`),
      h(`section.card.verdict.${REASONS[state.reason]}`, {},
        reasonBadge(state.reason),
        h('div.headline', {}, h('strong', {}, state.message || `Revision ${state.target}`)),
        h('div.row', {},
          context.may('workloads') && h('a.button', { href: address('workload', id) }, 'Workload'),
          actions.filter(verb => verb !== 'undo').map(verb => action(words(verb), words(verb), () => request(verb, state, id), verb === 'approve' ? 'button.primary' : 'button')))),
      stages.length > 0 && section('Stages', null, h('div.stages', {}, stages.map(stage => stageCard(stage, state, context)))),
      section('Revisions', null, table(['Revision', 'Created', 'Outcome', 'Requests', ''], revisions.toReversed().map(entry => [
        [h('a.name', { href: address('rollout', { ...id, revision: entry.number }), 'aria-current': entry.number === diff.to && 'true' }, `Revision ${entry.number}`),
          entry.number === state.stable && [' ', badge('Stable', 'good')]],
        time(entry.created),
        reasonBadge(entry.outcome || state.reason),
        entry.acts.map(each => h('p', {}, `${each.action} ${each.stage} by ${each.user}`)),
        actions.includes('undo') && entry.number !== state.target && action('Undo to this', `Undo to revision ${entry.number}`, () => undo(entry.number, id))]))),
      differences(diff),
    ];
  },
};

/** It names the revision on screen, so that a newer one is never approved unseen. */
async function request(verb, state, id) {
  const question = QUESTIONS[verb];
  if (!question || await ask(`${words(verb)} revision ${state.target}?`, h('p', {}, question(state)), words(verb))) {
    await act(`api/v1/rollout/${verb}`, { ...id, revision: state.target });
  }
}

async function undo(revision, id) {
  if (await ask(`Undo to revision ${revision}?`, h('p', {}, 'Its content is written back to the template. Overrides and the replica count stay.'), 'Undo')) {
    await act('api/v1/rollout/undo', { ...id, revision });
  }
}

function stageCard({ name, standing, approval, soakSeconds, maxConcurrent, clusters }, { target }, context) {
  const rules = [approval && 'needs approval', soakSeconds > 0 && `soaks for ${soakSeconds} s`, maxConcurrent && `${maxConcurrent} at a time`];
  return h(standing === 'AHEAD' ? 'div.card.idle' : 'div.card', {},
    h('div.row', {}, h('h3', {}, name), badge(words(standing), STAGES[standing])),
    h('p.muted', {}, rules.filter(Boolean).join(' · ')),
    clusters.map(({ name: cluster, revision, copy }) => h('div.override', {},
      h('div.row', {}, h('b', {}, clusterLink(cluster, context)), badge(`Revision ${revision}`, revision === target ? 'busy' : 'plain'), 
        copy && copyBadges(revision === target || copy.state !== 'PENDING' ? copy : { ...copy, state: null })),
      copy?.readiness && h('p.muted', {}, copy.readiness),
      copy?.reasons.map(reason => h('p.problem', {}, reason)))));
}

function differences(diff) {
  if (diff instanceof Error) {
    return empty('Nothing to compare', diff.message);
  }
  if (diff.from === diff.to) {
    return empty('Nothing to compare', `Revision ${diff.to} is the oldest that is kept.`);
  }
  return section(`What revision ${diff.to} changes`, `Against revision ${diff.from}. Choose another above.`, diff.parts.map(({ subject, changes }) =>
    h('div.card', {}, h('h3', {}, subject), changes.map(({ path, from, to }) => change(path, from, to)))));
}
