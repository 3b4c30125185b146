import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const ROOT = join(import.meta.dirname, "../..");

/**
 * Starts a server on loopback that records its requests. `server.intercept` may answer one in its place.
 * `check` gives what a request or the server's own reply has that the real service does not.
 */
export async function serve(handle, check) {
  const standIn = { requests: [], departures: [], intercept: undefined, delay: 0 };
  const server = createServer(async (request, response) => {
    const url = new URL(request.url, standIn.url);
    standIn.requests.push({ url, method: request.method, headers: request.headers });
    if (standIn.delay) await sleep(standIn.delay);
    if (await standIn.intercept?.(url, response, request)) return;
    await handle(url, response, request);
    const departures = process.env.DESCRIPTIONS && check ? check(url, response.answer) : [];
    standIn.departures.push(...departures.map((departure) => `${request.url}: ${departure}`));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  standIn.url = `http://127.0.0.1:${server.address().port}`;
  standIn.close = () => {
    server.close();
    server.closeAllConnections();
  };
  return standIn;
}

export const CORS = { "access-control-allow-origin": "*" };

export function json(response, status, body, headers = {}) {
  response.writeHead(status, { "content-type": "application/json", ...CORS, ...headers });
  response.end(JSON.stringify(body));
  if (status === 200) response.answer = body;
  return true;
}

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".wasm": "application/wasm", ".svg": "image/svg+xml" };

/** A plain static host with no special headers, which serves a folder under a sub-path. */
export async function staticHost(folder, overrides = {}) {
  const base = "/tools/prowlight/";
  const host = await serve(async (url, response) => {
    const name = url.pathname.startsWith(base) ? url.pathname.slice(base.length) || "index.html" : undefined;
    const body = overrides[name] ?? (name && (await readFile(join(folder, name)).catch(() => undefined)));
    response.writeHead(body ? 200 : 404, { "content-type": TYPES[extname(name ?? "")] ?? "text/plain" });
    response.end(body);
  });
  return Object.assign(host, { page: host.url + base, overrides });
}
