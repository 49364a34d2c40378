// What a change would do to the members. Nothing is written.
import { h } from './dom.js';
import { get, post } from './api.js';
import { action } from './actions.js';
import { badge, change, count, empty, fullName, mistakes, sentence, words } from './parts.js';

const MOST_EFFECTS = 100;
const ACTIONS = { CREATE: ['good', 'created'], TAKE_OVER: ['warn', 'taken over'], CHANGE: ['busy', 'changed'], DELETE: ['bad', 'deleted'], RELEASE: ['warn', 'released'] };

// Kept out of the address and of the browser's storage, since pasted YAML may hold a Secret.
let draft = {};
let answer = null; // A difference, a problem, or the promise of one.

export const whatIf = {
  title: () => 'What-if',
  lead: 'Paste what you are about to apply, and see what would move. Nothing is written.',
  needs: ['workloads'],
  load: () => get('api/v1/whoami'),

  forget() {
    draft = {};
    answer = null;
  },

  draw(_, { may }) {
    const oninput = ({ target }) => { draft[target.name] = target.value; };
    const field = (name, label, placeholder) => h('label', {}, label, h('input', { name, placeholder, value: draft[name], spellcheck: 'false', oninput }));
    return [
      h('div.card.proposal', {},
        h('label.wide', {}, 'Templates, policies, overrides or Clusters, as YAML',
          h('textarea', { name: 'objects', rows: 12, spellcheck: 'false', oninput }, draft.objects)),
        field('namespace', 'Namespace, for what names none', 'default'),
        field('delete', 'Delete', 'deployment/web'),
        may('clusters') && [field('drain', 'Drain', 'A cluster\'s name'), field('withoutCluster', 'Lose', 'A cluster\'s name')],
        h('div.wide', {}, action('Show what would change', 'Show what would change', predict, 'button.primary'))),
      h('div.part', { role: 'status' }, result()),
    ];
  },
};

async function predict() {
  const { objects = '', ...fields } = draft;
  const lists = Object.fromEntries(Object.entries(fields).map(([name, value]) => [name, value.trim().split(/[\s,]+/).join(',')]));
  const asked = answer = post('api/v1/plan', lists, objects).catch(problem => problem);
  dispatchEvent(new Event('changed'));
  const given = await asked;
  if (answer === asked) answer = given;
  dispatchEvent(new Event('changed'));
}

function result() {
  if (!answer) return null;
  if (answer instanceof Promise) return h('p.muted', {}, 'Working that out…');
  if (answer instanceof Error) return h('p.card.problem', {}, answer.message);
  const { effects, brakes } = answer;
  const copies = effects.flatMap(effect => effect.copies);
  const totals = Object.entries(ACTIONS).map(([key, [tone, done]]) => [copies.filter(copy => copy.action === key).length, done, tone]);
  return [
    answer.mistakes.length > 0 && mistakes(answer.mistakes),
    brakes.map(brake => h('p.card.caution', {}, brake)),
    effects.length
      ? h('div.chips', {}, h('b', {}, 'Copies:'), totals.map(([number, done, tone]) => badge(`${count(number)} ${done}`, number ? tone : 'plain')))
      : empty('Nothing would change in the members', 'Only what you may see is compared.'),
    effects.slice(0, MOST_EFFECTS).map(effectCard),
    effects.length > MOST_EFFECTS && h('p.muted', {}, `And ${count(effects.length - MOST_EFFECTS)} more templates, which flotilla plan shows.`),
  ];
}

function effectCard({ template, policyBefore, policyAfter, problem, notes, copies }) {
  return h('div.card.effect', {},
    h('h3', {}, fullName(template)),
    policyBefore !== policyAfter && h('p', {}, `Policy: ${policyBefore || 'none'} → ${policyAfter || 'none'}`),
    problem && h('p.problem', {}, sentence(problem)),
    notes.map(note => h('p.muted', {}, sentence(note))),
    copies.map(({ cluster, action: what, replicasBefore, replicasAfter, fields }) => h('div.override', {},
      h('p', {}, badge(words(what), ACTIONS[what][0]), ' in ', h('b', {}, cluster),
        replicasBefore !== replicasAfter && `, replicas ${replicasBefore} → ${replicasAfter}`),
      fields.map(({ path, from, to }) => change(path, from, to)))));
}
