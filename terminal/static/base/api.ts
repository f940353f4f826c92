// Every address is relative, so the page works under any prefix.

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
  const response = await fetch(url, init).catch(unreachable);
  const { ok, status, headers } = response;
  if (ok) return response;
  if (headers.has("X-Agent-Terminal")) throw new Refusal(await response.text(), status);
  // A proxy wrote this, and not for people.
  if (status === 401 || status === 403) throw new Refusal("Reload the page to sign in.", status);
  return unreachable();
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
