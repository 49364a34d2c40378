// Calls to Flotilla. The token lasts as long as the tab, and is sent in a header, never in an address or a cookie.

const TOKEN = 'flotilla.token';
const PATIENCE_MILLIS = 10000;
const LONG_PATIENCE_MILLIS = 60000;

/** The server takes 8 KiB of headers in all. */
const LONGEST_TOKEN = 7000;

export const token = {
  get: () => sessionStorage.getItem(TOKEN),
  forget: () => sessionStorage.removeItem(TOKEN),

  /** Returns why it cannot be a token, if it cannot. */
  set(pasted) {
    // A header can hold only printable ASCII, and a pasted token often brings white space along.
    const value = pasted.replace(/[^!-~]/g, '');
    if (!value) return 'Paste a token first.';
    if (value.length > LONGEST_TOKEN) return `That is too long for a token, which may have ${LONGEST_TOKEN.toLocaleString('en')} characters. Paste only the token itself.`;
    sessionStorage.setItem(TOKEN, value);
    return null;
  },
};

/** A failed call. The status is 0 if Flotilla itself gave no answer. */
export class Problem extends Error {
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

/** "?a=b", less the parameters that are empty. */
export function query(parameters) {
  const text = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)).toString();
  return text && `?${text}`;
}

export const get = (path, parameters = {}) => call(path, parameters, PATIENCE_MILLIS, {});

/** For a question that takes working out. */
export const inquire = path => call(path, {}, LONG_PATIENCE_MILLIS, {});

export const post = (path, parameters = {}, body = undefined) => call(path, parameters, LONG_PATIENCE_MILLIS, { method: 'POST', body });

/** Null in place of a refusal. */
export const ifAllowed = pending => pending.catch(problem => (problem.status === 403 ? null : Promise.reject(problem)));

async function call(path, parameters, patience, request) {
  let response;
  try {
    response = await fetch(path + query(parameters), {
      ...request,
      headers: { Authorization: `Bearer ${token.get()}`, ...(request.method && { 'Content-Type': 'application/yaml' }) },
      signal: AbortSignal.timeout(patience),
    });
  } catch {
    throw new Problem(0, 'Flotilla does not answer.');
  }
  const body = await response.json().catch(() => null);
  if (body === null) {
    throw new Problem(0, `Flotilla's answer, with status ${response.status}, cannot be read.`);
  }
  if (!response.ok) {
    throw new Problem(response.status, body.detail ?? `The answer has the status ${response.status}.`);
  }
  return body;
}
