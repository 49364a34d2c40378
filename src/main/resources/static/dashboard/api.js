// Calls to Flotilla. The token lasts as long as the tab, and is sent in a header, never in an address or a cookie.

const TOKEN = 'flotilla.token';
const PATIENCE_MILLIS = 20000;

export const token = {
  get: () => sessionStorage.getItem(TOKEN),
  // A header can hold only printable ASCII, and a pasted token often brings white space along.
  set: value => sessionStorage.setItem(TOKEN, value.replace(/[^!-~]/g, '')),
  forget: () => sessionStorage.removeItem(TOKEN),
};

/** A failed call. The status is 0 if there was no answer. */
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

export const get = (path, parameters = {}) => call('GET', path, parameters);
export const post = (path, parameters = {}) => call('POST', path, parameters);

async function call(method, path, parameters) {
  let response;
  try {
    response = await fetch(path + query(parameters), {
      method,
      headers: { Authorization: `Bearer ${token.get()}` },
      signal: AbortSignal.timeout(PATIENCE_MILLIS),
    });
  } catch {
    throw new Problem(0, 'Flotilla does not answer.');
  }
  const body = await response.json().catch(() => null);
  if (!response.ok || body === null) {
    throw new Problem(response.status, body?.detail ?? `The answer, with status ${response.status}, cannot be read.`);
  }
  return body;
}
