// The REST routes, for the team of this page and the space of its address.

export const session = JSON.parse(document.getElementById("session").textContent);

export class ApiError extends Error {
  constructor(reply) {
    super(reply.error);
    this.code = reply.code;
    this.reply = reply;
  }
}

export const unanswered = () =>
  new ApiError({ code: "unreachable", error: "The server did not answer. Check that it runs, and try again." });

const teamGone = () =>
  new ApiError({ code: "team_gone", error: `You are no longer in the team ${session.team}, or it was deleted.` });

export const spaceName = () =>
  new URLSearchParams(location.search).get("space")?.toLowerCase() || session.spaces[0].name;

/** `space: ""` in the query leaves the choice to the server. */
export const get = (path, query, signal) => apiOf().get(path, query, signal);

/**
 * The routes of one space. A control takes these when it is drawn: by the time that it writes, the address may name
 * another space, and a change that names another space moves the entry.
 */
export function apiOf(name = spaceName()) {
  const space = session.spaces.some((other) => other.name !== name) && name;
  return {
    get: (path, query, signal) => request("GET", path, { query: { space, ...query }, signal }),
    send: (method, path, body, signal) => send(method, path, { query: { space }, body, signal }),
  };
}

/** How many calls of this page may have changed the memory, or found it changed. */
export const writes = { count: 0 };

// Longer than the server lets a write wait for its turn.
const PATIENCE_MS = 60_000;

async function send(method, path, options) {
  if (path !== "/preview") writes.count += 1;
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(unanswered()), PATIENCE_MS);
  const signal = AbortSignal.any([patience.signal, options.signal].filter(Boolean));
  try {
    return await sendSigned(method, path, { ...options, signal });
  } finally {
    clearTimeout(timer);
  }
}

async function sendSigned(method, path, options) {
  try {
    return await request(method, path, options);
  } catch (error) {
    if (error.reply?.reason !== "csrf") throw error;
    await adoptNewLogin();
    return request(method, path, options);
  }
}

/** A login made in another tab has its own token. It may also be someone else's, who must not sign this work. */
async function adoptNewLogin() {
  if (!(await refreshSession())) {
    throw new ApiError({ code: "unauthorized", error: "This browser is now logged in as someone else." });
  }
}

/** Shares and roles change while a page is open. False if the browser's login is now someone else's. */
export async function refreshSession(signal) {
  const now = await request("GET", "/session", { signal });
  if (now.name !== session.name || now.team_id !== session.team_id) return false;
  Object.assign(session, now);
  for (const field of document.getElementsByName("csrf_token")) field.value = now.csrf_token;
  return true;
}

/** A query string for this team, without the values that are empty. */
export function queryString(values = {}) {
  const pairs = Object.entries({ team: session.team, ...values }).filter(([, value]) => value);
  return pairs.length ? `?${new URLSearchParams(pairs)}` : "";
}

const BEING_BUILT = "the index is being built"; // as memory/folder_checks.py words it
export const partialReplies = new EventTarget();

async function request(method, path, { query, body, signal }) {
  let response, reply;
  try {
    response = await fetch(`/api${path}${queryString(query)}`, {
      method,
      signal,
      body: body && JSON.stringify(body),
      headers: { "Content-Type": "application/json", "X-CSRF-Token": session.csrf_token, "X-Inkwell-Browsing": "1" },
    });
    reply = await response.json();
  } catch {
    signal?.throwIfAborted();
    throw unanswered();
  }
  if (reply.code === "not_found" && session.team && !reply.id && !reply.argument) {
    // It may be the team that is not found, which says nothing about the entry that was asked for.
    if (path === "/session") throw teamGone();
    await request("GET", "/session", { signal });
  }
  if (!response.ok) throw new ApiError(reply);
  reply.unfinished = [reply.degraded, ...(reply.warnings ?? [])].some((text) => String(text).includes(BEING_BUILT));
  if (reply.unfinished) partialReplies.dispatchEvent(new Event("reply"));
  // The agents' warnings never reach a view.
  return reply.warnings ? { ...reply, warnings: reply.warnings_for_people ?? [] } : reply;
}
