// A stand-in for Cloud Storage's JSON API, as awkward as the real one is documented to be.

import { gunzipSync } from "node:zlib";
import { againstStorage } from "./descriptions.js";
import { CORS, json, serve } from "./serve.js";

function globToRegExp(glob) {
  const parts = { "**/": "(.*/)?", "**": ".*", "*": "[^/]*", "{": "(", ",": "|", "}": ")" };
  return new RegExp(`^${glob.replace(/\*\*\/|\*\*|\*|[.+?^$()[\]{},|\\]/g, (part) => parts[part] ?? `\\${part}`)}$`);
}

/** A map that finds the keys with a prefix without looking at all. */
class Objects extends Map {
  set(key, body) {
    if (!this.has(key)) this.sorted = undefined;
    return super.set(key, body);
  }

  *under(prefix) {
    const keys = (this.sorted ??= [...this.keys()].sort());
    let [low, high] = [0, keys.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      [low, high] = keys[middle] < prefix ? [middle + 1, high] : [low, middle];
    }
    for (; keys[low]?.startsWith(prefix); low++) if (this.has(keys[low])) yield [keys[low], this.get(keys[low])];
  }
}

/**
 * `objects` maps "bucket/name" to a body, or to {gzip} for one that is stored with that content encoding.
 * `faults` maps it to "hangs" or "ends early", which both send half of the body.
 * Buckets in `closed` refuse everything; those in `unlisted` refuse only listings.
 */
export async function gcs() {
  const objects = new Objects();
  const storage = await serve((url, response, request) => {
    const [, bucket, name] = url.pathname.match(/^\/storage\/v1\/b\/([^/]+)\/o(?:\/([^/]+))?$/) ?? [];
    if (!bucket) {
      // The XML API sends no CORS headers.
      response.end(objects.get(url.pathname.slice(1)));
    } else if (storage.closed.has(bucket) || (!name && storage.unlisted.has(bucket))) {
      json(response, 401, { error: { code: 401, message: "Anonymous caller does not have storage.objects.list access" } });
    } else if (name) {
      download(`${bucket}/${decodeURIComponent(name)}`, response, request);
    } else {
      json(response, 200, list(bucket, Object.fromEntries(url.searchParams)));
    }
  }, againstStorage);

  function list(bucket, { prefix = "", delimiter, matchGlob, startOffset = "", endOffset, pageToken }) {
    const glob = matchGlob && globToRegExp(matchGlob);
    const entries = new Map();
    for (const [key, body] of objects.under(`${bucket}/${prefix}`)) {
      const name = key.slice(bucket.length + 1);
      if (name < startOffset || name >= endOffset || glob?.test(name) === false) continue;
      const slash = delimiter ? name.indexOf("/", prefix.length) : -1;
      entries.set(slash < 0 ? name : name.slice(0, slash + 1), slash < 0 && { name, size: String(Buffer.byteLength(body.gzip ?? body)), contentEncoding: body.gzip && "gzip" });
    }
    const all = [...entries].sort(([a], [b]) => (a < b ? -1 : 1));
    if (storage.emptyFirstPage && !pageToken && all.length) return { kind: "storage#objects", nextPageToken: "at=0+" };
    const start = parseInt(pageToken?.slice(3) ?? "0");
    const page = all.slice(start, start + storage.pageSize);
    const unlessEmpty = (list) => (list.length ? list : undefined);
    return {
      kind: "storage#objects",
      items: unlessEmpty(page.map(([, object]) => object).filter(Boolean)),
      prefixes: unlessEmpty(page.filter(([, object]) => !object).map(([name]) => name)),
      nextPageToken: start + page.length < all.length ? `at=${start + page.length}+` : undefined,
    };
  }

  // Range is ignored, as it is for every object that is stored as gzip.
  function download(key, response, request) {
    const [body, fault] = [objects.get(key), storage.faults.get(key)];
    if (body === undefined) {
      response.writeHead(404, { ...CORS, "content-type": "text/html" }).end("No such object");
    } else if (fault) {
      response.writeHead(200, CORS).write(body.slice(0, body.length / 2));
      if (fault === "ends early") response.end();
    } else if (body.gzip && request.headers["accept-encoding"]?.includes("gzip")) {
      response.writeHead(200, { ...CORS, "content-encoding": "gzip" }).end(body.gzip);
    } else {
      response.writeHead(200, CORS).end(body.gzip ? gunzipSync(body.gzip) : body);
    }
  }

  return Object.assign(storage, { objects, faults: new Map(), closed: new Set(), unlisted: new Set(), pageSize: 4, emptyFirstPage: true });
}
