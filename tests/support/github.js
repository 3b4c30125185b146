// A stand-in for the parts of GitHub's REST API that Prowlight uses, and for Sippy's.

import { againstGitHub } from "./descriptions.js";
import { CORS, json, serve } from "./serve.js";

export const EXPOSED = { "access-control-expose-headers": "Link, Retry-After, X-RateLimit-Remaining, X-RateLimit-Reset" };

export function issue(number, title, more = {}) {
  const html_url = `https://github.com/${more.repo ?? "acme/fleet"}/issues/${number}`;
  return { number, title, body: null, state: "open", labels: [{ name: "kind/flake" }], html_url, updated_at: new Date().toISOString(), ...more };
}

export async function github() {
  const api = await serve((url, response, request) => {
    if (request.method === "OPTIONS") {
      return response.writeHead(204, { ...CORS, "access-control-allow-headers": "Authorization" }).end();
    }
    const query = Object.fromEntries(url.searchParams);
    if (url.pathname === "/search/issues") {
      const words = (text) => text.toLowerCase().replace(/\W+/g, " ");
      const phrase = query.q.match(/"(.*)"/)?.[1];
      if (!phrase || phrase.length > 256 || !query.q.includes("is:issue")) return json(response, 422, { message: "Validation Failed" });
      const items = api.issues.filter((issue) => words(`${issue.title} ${issue.body}`).includes(words(phrase)));
      return json(response, 200, { total_count: items.length, items: items.map((item) => ({ ...item, body: item.body ?? undefined })) });
    }
    if (/^\/(repos\/[^/]+\/[^/]+|repositories\/7)\/issues$/.test(url.pathname)) {
      const isWanted = (issue) =>
        issue.labels.some(({ name }) => name === query.labels) && [issue.state, "all"].includes(query.state) && !(issue.updated_at < query.since);
      const all = api.issues.filter(isWanted);
      const start = Number(query.after ?? 0);
      const next = new URLSearchParams({ ...query, after: start + api.pageSize });
      const link = start + api.pageSize < all.length && { link: `<${api.url}/repositories/7/issues?${next}>; rel="next"` };
      return json(response, 200, all.slice(start, start + api.pageSize), { ...EXPOSED, ...link });
    }
    const answer = api.answers[url.pathname];
    if (typeof answer === "string" && request.headers.accept.includes(".raw")) return response.writeHead(200, CORS).end(answer);
    json(response, answer ? 200 : 404, answer ?? { message: "Not Found" });
  }, againstGitHub);
  return Object.assign(api, { issues: [], answers: {}, pageSize: 100 });
}
