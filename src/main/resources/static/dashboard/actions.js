// Buttons that change something, the dialog that asks first, and the notice that tells what came of it.
import { h, update } from './dom.js';
import { post } from './api.js';

const NOTICE_MILLIS = 8000;

const dialog = document.querySelector('dialog');
const notice = document.getElementById('notice');
let noticeTimer;
let stale = false;

/** While the page is stale, nobody can know what an action would act on. */
export function setStale(value) {
  stale = value;
  document.querySelectorAll('[data-action]').forEach(button => { button.disabled = stale; });
}

/** `name` tells it from others with the same label. */
export function action(label, name, onclick, selector = 'button') {
  return h(selector, { type: 'button', 'data-action': '', 'data-key': name, 'aria-label': name, disabled: stale, onclick }, label);
}

/** Resolves to whether it is known to have been done. */
export async function act(path, parameters) {
  try {
    notify((await post(path, parameters)).message, 'good');
    return true;
  } catch (problem) {
    notify(problem.status === 0 ? `${problem.message} The action may still happen, so look before you repeat it.` : problem.message, 'bad');
    return false;
  } finally {
    dispatchEvent(new Event('changed'));
  }
}

/**
 * Resolves to whether the user has agreed. With no `verb` there is nothing to agree to.
 * `content` may be a promise, and the verb is offered once that has ended.
 */
export function ask(title, content, verb) {
  const body = h('div.body', {}, h('p.muted', {}, 'Working that out…'));
  const cancel = h('button', { type: 'button', onclick: () => dialog.close() }, verb ? 'Cancel' : 'Close');
  const buttons = h('div.row.buttons', {}, h('span'), cancel);
  dialog.replaceChildren(h('h2', { id: 'question' }, title), body, buttons);
  dialog.returnValue = '';
  dialog.showModal();
  Promise.resolve(content)
    .catch(problem => h('p.problem', {}, problem.message))
    .then(shown => {
      update(body, shown);
      if (verb) buttons.append(action(verb, `Confirm: ${verb}`, () => dialog.close('yes'), 'button.primary'));
    });
  return new Promise(resolve => { dialog.onclose = () => resolve(dialog.returnValue === 'yes'); });
}

/** Leaves nothing of a session on screen. */
export function dismissAll() {
  dialog.close();
  dialog.replaceChildren();
  update(notice);
}

/** Bad news stays until it is dismissed. */
function notify(text, tone) {
  update(notice, h(`div.${tone}`, {}, h('p', {}, text), h('button', { type: 'button', onclick: () => update(notice) }, 'Dismiss')));
  clearTimeout(noticeTimer);
  if (tone === 'good') noticeTimer = setTimeout(() => update(notice), NOTICE_MILLIS);
}
