// Every address is relative, so the page works under any prefix. User text never goes into one:
// Home Assistant refuses an address that looks like SQL or a script.
import { isInPanel, renewSession } from "./frontend";

/** Marks our requests, as no other site can, and our server's errors. */
export const OWN_HEADER = "X-Agent-Terminal";

/** A frame on another site gets no cookie, so there the token goes with each request. */
const token = window.top === window ? null : new URLSearchParams(location.search).get("token");

export function address(path: string, query: Record<string, string | number> = {}): URL {
  const url = new URL(path, location.href);
  for (const [name, value] of Object.entries(token ? { ...query, token } : query)) {
    url.searchParams.set(name, String(value));
  }
  return url;
}

export class Refusal extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

/** No answer came from our server. What shows this should go when the link is back. */
export class Unreachable extends Error {
  override name = "Unreachable";
  override message = "Agent Terminal cannot be reached. Try again in a moment.";
}

/** By name, since each bundle has its own copy of the class. */
export const isUnreachable = (error: unknown) => (error as Error)?.name === "Unreachable";

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : `${error}`);

const unreachable = (): never => {
  throw new Unreachable();
};

/** Await an `import()`, and reject with an error whose message can be shown. */
export const loadModule = <Module>(loading: Promise<Module>) => loading.catch(unreachable);

/** Fetch, and reject with an error whose message can be shown. */
export async function request(url: URL, init?: RequestInit): Promise<Response> {
  const send = () => fetch(url, { ...init, headers: { [OWN_HEADER]: "page" } }).catch(unreachable);
  let response = await send();
  if (isInPanel && response.status === 401) {
    await renewSession().catch(unreachable);
    response = await send();
  }
  const { ok, status, headers } = response;
  if (ok) return response;
  if (headers.has(OWN_HEADER)) throw new Refusal(await response.text(), status);
  throw proxyError(status);
}

/** Return our words for an error that a proxy wrote, and not for people. */
export function proxyError(status: number): Error {
  if (status === 401 || status === 403) return new Refusal("Reload the page to sign in.", status);
  if (status === 413)
    return new Refusal("This is too large for the reverse proxy. Raise its size limit.", status);
  return new Unreachable();
}

export async function getJson<Reply>(
  path: string,
  query?: Record<string, string | number>,
): Promise<Reply> {
  return (await request(address(path, query))).json().catch(unreachable);
}

export async function postJson<Reply>(path: string, body: unknown = {}): Promise<Reply> {
  const response = await request(address(path), { method: "POST", body: JSON.stringify(body) });
  return response.json().catch(unreachable);
}
