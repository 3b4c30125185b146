import assert from "node:assert/strict";
import { junit, putBuild } from "../support/builds.js";
import { EXPOSED, issue } from "../support/github.js";
import { json } from "../support/serve.js";
import { pageTest } from "../support/suite.js";

const TEST = "Cart should roll over a high kerb without spilling";
const ERROR = "the front castor jammed against the gutter grating";
const build = (storage, tests = { [TEST]: ERROR }) => putBuild(storage, "logs/logs/unit/12", { tests });
const filler = (count) => Array.from({ length: count }, (_, at) => issue(at + 1, `Door ${at} sticks`));
const paths = (api, start) => api.requests.filter(({ url, method }) => method === "GET" && url.pathname.startsWith(start));

pageTest("issues are paged, ranked with a reason, and cached", async ({ page, storage, api, open }) => {
  Object.assign(api, { pageSize: 2, issues: [...filler(4), issue(77, `[Flaky] ${TEST}`, { body: ERROR }), issue(78, TEST, { pull_request: {} })] });
  await open(build(storage));
  await page.getByText("same test and same error").waitFor();
  await page.getByText("Looking for issues").waitFor({ state: "detached" });
  assert.equal(await page.locator(".issues li").count(), 1);
  assert.equal(paths(api, "/repositories/7").length, 2);

  api.requests.length = 0;
  await page.reload();
  await page.getByText("same test and same error").waitFor();
  await page.getByText("Looking for issues").waitFor({ state: "detached" });
  assert.deepEqual(api.requests, []);
});

pageTest("an old cache is refreshed with what changed, and serves while offline", async ({ page, storage, api, open }) => {
  api.issues = [issue(77, TEST)];
  await open(build(storage));
  await page.locator(".pill.open").waitFor();
  await page.getByText("Looking for issues").waitFor({ state: "detached" });
  const age = () =>
    page.evaluate(async () => {
      const cache = await caches.open("prowlight");
      const key = (await cache.keys()).find(({ url }) => url.includes("issues-1"));
      await cache.put(key, new Response(JSON.stringify({ ...(await (await cache.match(key)).json()), fetched: Date.now() - 3_600_000 })));
    });
  await age();
  Object.assign(api, { issues: [issue(77, TEST, { state: "closed" })], requests: [] });
  await page.reload();
  await page.locator(".issues .pill.closed").waitFor();
  await page.getByText("Looking for issues").waitFor({ state: "detached" });
  assert.ok(paths(api, "/repos").every(({ url }) => url.searchParams.get("state") === "all" && url.searchParams.has("since")));

  await age();
  api.close();
  await page.reload();
  await page.getByText("GitHub could not be reached").first().waitFor();
  await page.getByRole("link", { name: /^#77/ }).waitFor();
});

pageTest("search finds what has no label, once for a symptom, and shows it on the group", async ({ page, storage, api, open }) => {
  api.issues = [issue(90, "Castors", { body: ERROR, labels: [] })];
  await open(build(storage, { "Red cart should roll": ERROR, "Blue cart should roll": ERROR }));
  await page.locator(".shared").getByRole("link", { name: "#90 Castors" }).waitFor();
  await page.getByText("Looking for issues").waitFor({ state: "detached" });
  assert.deepEqual(paths(api, "/search").map(({ url }) => url.searchParams.get("q")), [`repo:acme/fleet is:issue "${ERROR}"`]);
});

for (const [kind, status, headers, minutes] of [
  ["primary", 403, () => ({ "x-ratelimit-remaining": 0, "x-ratelimit-reset": Math.floor(Date.now() / 1000) + 1200 }), "20 minutes"],
  ["secondary", 429, () => ({ "retry-after": 170 }), "3 minutes"],
]) {
  pageTest(`at the ${kind} rate limit it says when it resumes, keeps the links, and stops asking`, async ({ page, storage, api, open }) => {
    api.intercept = (_, response) => json(response, status, { message: "rate limit" }, { ...EXPOSED, ...headers() });
    await open(build(storage));
    await page.getByText(`It resumes in ${minutes}`).first().waitFor();
    await page.getByRole("link", { name: "Search GitHub by test" }).waitFor();
    await page.reload();
    await page.getByText("rate limit is used up").first().waitFor();
    assert.equal(api.requests.length, 2);
  });
}

pageTest("cards never wait for issues", async ({ page, storage, api, open }) => {
  api.intercept = () => true;
  await open(build(storage));
  await page.getByText("Looking for issues").waitFor();
  assert.equal(await page.locator("article").count(), 1);
});

pageTest("a dropped log sends none of its text until the user has seen it and agreed", async ({ page, api, storage, host, choose, file }) => {
  const everything = [];
  page.context().on("request", (request) => everything.push(request.url()));
  const log = (repo) => junit({ "Zebra should gallop past the quarry": `xylophone went missing backstage\nIn [It] at: /go/src/${repo}/quokka.go:1` });
  await choose(file("a.xml", log("github.com/hidden/project")));
  await page.getByText("Search online for more issues").waitFor();
  assert.deepEqual(api.requests, []);

  await choose(file("b.xml", log("k8s.io/kubernetes")));
  await page.getByText("Search online for more issues").click();
  const recorded = [api, storage, host].flatMap(({ requests }) => requests.map(({ url, headers }) => url + JSON.stringify(headers)));
  assert.ok(paths(api, "/repos/kubernetes/kubernetes/issues").length > 0);
  assert.doesNotMatch([...everything, ...recorded].join(), /zebra|gallop|xylophone|quokka|hidden/i);

  const shown = await page.locator(".consent code").allTextContents();
  await page.getByRole("button", { name: "Send these searches" }).click();
  await page.locator(".consent details").waitFor({ state: "detached" });
  await page.getByText("Looking for issues").waitFor({ state: "detached" });
  assert.deepEqual(paths(api, "/search").map(({ url }) => `GitHub: ${url.searchParams.get("q")}`), shown);

  api.requests.length = 0;
  await page.getByLabel("Issues from").fill("openshift/origin");
  await page.keyboard.press("Enter");
  await page.locator(".consent code", { hasText: "Sippy: Zebra" }).waitFor({ state: "attached" });
  assert.doesNotMatch(api.requests.map(({ url }) => url).join(), /zebra|xylophone/i, "consent covers only what was shown");
});

pageTest("an issue that was read with a token is not searched for unasked", async ({ page, api, open }) => {
  api.answers["/repos/acme/fleet/issues/5"] = { title: "Red", body: "--- FAIL: TestZebra (0.00s)", comments: 0 };
  await page.addInitScript(() => sessionStorage.setItem("prowlight.token.1", "tok3n"));
  await open("https://github.com/acme/fleet/issues/5");
  await page.getByText("Search online for more issues").waitFor();
  assert.deepEqual(paths(api, "/search"), []);
});

pageTest("a token deepens a list that was cut short, and is withheld if site.json is broken", async ({ page, storage, api, host, open }) => {
  Object.assign(api, { pageSize: 1, issues: [...filler(4), issue(77, TEST)] });
  api.intercept = (url, response, { method }) => method === "GET" && url.pathname.startsWith("/search") && json(response, 200, { total_count: 0, items: [] });
  await open(build(storage));
  await page.getByText("None found in acme/fleet").waitFor();
  await page.getByRole("button", { name: "Settings" }).click();
  await page.getByLabel("GitHub token").fill("tok3n");
  await page.getByRole("button", { name: "Save" }).click();
  await page.getByRole("link", { name: /^#77/ }).waitFor();

  host.overrides["site.json"] = "{";
  const tokens = [];
  await page.context().route("https://api.github.com/**", (route) => (tokens.push(route.request().headers().authorization), route.abort()));
  await open("https://github.com/acme/fleet/issues/5");
  assert.deepEqual(tokens, [undefined]);
});

pageTest("a token goes only to GitHub's API, and outlives the tab only by choice", async ({ page, api, storage, open, home, copied }) => {
  api.intercept = (url, response, { method }) => method === "GET" && url.pathname.startsWith("/repos") && json(response, 200, [], { ...EXPOSED, link: `<${storage.url}/next>; rel="next"` });
  await home();
  await page.getByRole("button", { name: "Settings" }).click();
  await page.getByLabel("GitHub token").fill("tok3n");
  await page.getByRole("button", { name: "Save" }).click();
  await open(build(storage));
  await page.getByText("None found in acme/fleet").waitFor();
  assert.ok(paths(api, "/").every(({ headers }) => headers.authorization === "Bearer tok3n"));
  assert.doesNotMatch(JSON.stringify(storage.requests) + (await page.content()) + (await copied(page.getByRole("button", { name: "Copy the report as Markdown" }))), /tok3n|\/next/);
  assert.doesNotMatch(await page.evaluate(() => JSON.stringify(localStorage)), /tok3n/);
  await page.getByRole("button", { name: "Settings" }).click();
  await page.getByLabel("Keep it after this tab closes").check();
  await page.getByRole("button", { name: "Save" }).click();
  assert.match(await page.evaluate(() => JSON.stringify(localStorage)), /tok3n/);
});

pageTest("a closed issue tells on demand how it ended", async ({ page, storage, api, open }) => {
  api.issues = [issue(77, TEST, { state: "closed" }), issue(76, TEST, { state: "closed" })];
  const pull = (number, merged_at) => ({ event: "cross-referenced", source: { issue: { title: "Oil it", html_url: `https://github.com/acme/fleet/pull/${number}`, pull_request: { merged_at } } } });
  api.answers["/repos/acme/fleet/issues/77/timeline"] = [pull(80, "2026-01-01T00:00:00Z"), pull(81, "2026-06-01T00:00:00Z"), pull(82, null), { event: "closed", created_at: "2026-06-01T00:00:02Z" }];
  api.answers["/repos/acme/fleet/issues/76/timeline"] = [{ event: "commented", body: "Duplicate of #77" }];
  await open(build(storage));
  for (const ending of ["probably fixed by #81 Oil it", "duplicate of #77"]) {
    await page.getByRole("button", { name: "How was it closed?" }).first().click();
    await page.getByRole("link", { name: ending }).waitFor();
  }
});

pageTest("Sippy is asked by the exact name, and its fault is no \"none\"", async ({ page, storage, api, open }) => {
  const name = "[sig-cart]  Cart [It] should roll [Suite:openshift/x]";
  api.intercept = (url, response) => url.pathname.startsWith("/api/") && json(response, 500, {});
  await open(build(storage, { [name]: ERROR }));
  await page.locator("article").getByText("Not known. Sippy answered with status 500").waitFor();

  api.intercept = undefined;
  api.answers["/api/tests/bugs"] = [{ key: "OCPBUGS-12", summary: "Castors jam", status: "New" }];
  const Risk = { CurrentRuns: 1200, CurrentPassPercentage: 99.96 };
  api.answers["/api/jobs/runs/risk_analysis"] = { Release: "rosa-stage", OverallRisk: { Level: { Name: "High" } }, Tests: [{ Name: name, Risk }] };
  await page.locator("article").getByRole("button", { name: "Look again" }).click();
  assert.equal(await page.getByRole("link", { name: "OCPBUGS-12 Castors jam" }).getAttribute("href"), "https://redhat.atlassian.net/browse/OCPBUGS-12");
  await page.getByText("passes 99.9% of 1,200 runs in rosa-stage · this run's risk: High").waitFor();
  const link = new URL(await page.getByRole("link", { name: "Sippy", exact: true }).getAttribute("href"));
  assert.deepEqual([link.pathname, link.searchParams.get("test"), paths(api, "/api/tests/bugs")[0].url.searchParams.get("test")], ["/sippy-ng/tests/rosa-stage/analysis", name, name]);
});

pageTest("triage is offered for its bucket, whoever owns the code", async ({ page, storage, open }) => {
  for (const [bucket, count] of [["kubernetes-ci-logs", 1], ["logs", 0]]) {
    await open(putBuild(storage, `${bucket}/logs/unit/12`, { tests: { [TEST]: ERROR } }));
    await page.getByRole("link", { name: "Search GitHub by test" }).waitFor();
    assert.equal(await page.getByRole("link", { name: "Triage" }).count(), count);
  }
});

pageTest("the best match is first, even if it is closed, and says that it is back", async ({ page, storage, api, open }) => {
  const closed = { state: "closed", closed_at: "2026-11-05T10:00:00Z", body: ERROR };
  api.issues = [issue(90, "Cart should roll over a puddle without spilling"), issue(77, TEST, closed)];
  await open(build(storage));
  await page.getByRole("link", { name: /#90/ }).waitFor();
  assert.match((await page.locator(".issues li").allTextContents()).join("\n"), /^#77 .* closed 2026-11-05 back since it was closed .*\n#90 /);
  await page.getByRole("button", { name: "File an issue" }).click();
  assert.match(await page.getByLabel("Body").inputValue(), /This looks like #77, which was closed on 2026-11-05/);
});

const dropped = () => junit({ [TEST]: `${ERROR}\nIn [It] at: /go/src/k8s.io/kubernetes/cart.go:1` });

pageTest("a dropped log's card says that it is not searched yet, and searches from there", async ({ page, api, choose, file }) => {
  await choose(file("junit.xml", dropped()));
  const card = page.locator("article");
  await card.getByText("Not searched yet").waitFor();
  const shown = await card.locator(".searches code").allTextContents();
  api.intercept = (url, response) => url.pathname.startsWith("/search") && json(response, 500, { message: "Unicorn!" });
  await card.getByRole("button", { name: "Search", exact: true }).click();
  await card.getByText("Not known. GitHub answered with status 500: “Unicorn!”").waitFor();
  Object.assign(api, { intercept: undefined, requests: [] });
  await card.getByRole("button", { name: "Look again" }).click();
  await card.getByText("None found in kubernetes/kubernetes").waitFor();
  assert.deepEqual(paths(api, "/search").map(({ url }) => `GitHub: ${url.searchParams.get("q")}`), shown);
});

pageTest("the search resumes by itself when the rate limit ends", async ({ page, storage, api, open }) => {
  api.issues = [issue(77, TEST)];
  api.intercept = (_, response) => json(response, 429, { message: "rate limit" }, { ...EXPOSED, "retry-after": 1 });
  await open(build(storage));
  await page.getByText("It resumes in").first().waitFor();
  api.intercept = undefined;
  await page.getByRole("link", { name: /^#77/ }).waitFor();
});

pageTest("adding a file keeps the chosen repository and its matches", async ({ page, api, choose, file }) => {
  api.issues = [issue(77, TEST, { labels: [] })];
  await choose(file("junit.xml", dropped()));
  await page.getByLabel("Issues from").fill("acme/fleet");
  await page.keyboard.press("Enter");
  await page.locator(".searches", { hasText: "repo:acme/fleet" }).waitFor();
  await page.getByRole("button", { name: "Search", exact: true }).click();
  await page.getByRole("link", { name: /^#77/ }).waitFor();
  const chooser = page.waitForEvent("filechooser");
  await page.getByRole("button", { name: "Add files" }).click();
  await (await chooser).setFiles(file("more.xml", junit({ "Van should park": "no room" })));
  await page.locator("article", { hasText: "Van should park" }).waitFor();
  await page.locator(".pill", { hasText: "#77" }).waitFor();
  assert.equal(await page.getByLabel("Issues from").inputValue(), "acme/fleet");
});

pageTest("a token is taken as people paste it, a bad one changes nothing, and it can be removed", async ({ page, home }) => {
  const saved = () => page.evaluate(() => sessionStorage.getItem("prowlight.token.1"));
  const save = async (typed) => {
    await page.getByRole("button", { name: "Settings" }).click();
    await page.getByLabel("GitHub token").fill(typed);
    await page.getByRole("button", { name: "Save" }).click();
  };
  await home();
  await save(' Bearer "tok3n\u200b" ');
  await page.getByText("The token is saved.").waitFor();
  await save("tok…en");
  await page.getByText("A token has no “…” in it. Nothing was changed.").waitFor();
  assert.equal(await saved(), "tok3n");
  await page.getByRole("button", { name: "Remove" }).click();
  await page.getByText("There is no token now.").waitFor();
  assert.equal(await saved(), null);
});

pageTest("a token that is refused is left out, with GitHub's own words", async ({ page, storage, api, open }) => {
  api.issues = [issue(77, TEST)];
  api.intercept = (_, response, { method, headers }) => method === "GET" && headers.authorization && json(response, 403, { message: "The organisation forbids long-lived tokens" });
  await page.addInitScript(() => sessionStorage.setItem("prowlight.token.1", "tok3n"));
  await open(build(storage));
  await page.getByRole("link", { name: /^#77/ }).waitFor();
  await page.getByText("forbids long-lived tokens”. Replace or remove it. It was asked again without the token.").waitFor();
  assert.equal(paths(api, "/").filter(({ headers }) => headers.authorization).length, 1);
});

pageTest("a draft covers the whole problem, can be edited, and is a comment where an issue exists", async ({ page, choose, file, expand, copied }) => {
  const message = `${ERROR} with token=Zx9q8Lm4Tr7`;
  await choose(file("junit.xml", junit({ [TEST]: message, "Van should park": message })), file("issues.json", JSON.stringify([issue(77, TEST)])));
  const card = await expand("Cart");
  await card.getByRole("link", { name: /^#77/ }).waitFor();
  await card.getByRole("button", { name: "Report this sighting" }).click();
  const comment = page.getByRole("link", { name: "Copy it, and open the issue" });
  assert.equal(await comment.getAttribute("href"), "https://github.com/acme/fleet/issues/77#new_comment_field");
  assert.match(await page.getByLabel("Comment").inputValue(), /^This has happened again\.[^]*Van should park/);

  await page.getByRole("button", { name: "Flaking Test" }).click();
  assert.match(await page.getByLabel("Title").inputValue(), /^\[Flaking Test\] 2 tests: the front castor/);
  await page.getByLabel("Title").fill("Castors & gutters");
  const form = new URL(await page.getByRole("link", { name: "Open the form on GitHub" }).getAttribute("href"));
  assert.deepEqual([form.pathname, form.searchParams.get("title")], ["/acme/fleet/issues/new", "Castors & gutters"]);
  assert.match(form.searchParams.get("body"), /Cart should roll[^]*Van should park[^]*token=\[masked\]/);
  await page.getByLabel("Body").fill("long ".repeat(2000));
  await page.getByText("too long for a link").waitFor();
  assert.match(await copied(page.locator("dialog").getByRole("button", { name: "Copy as Markdown" })), /Castors & gutters[^]*long long/);
});

pageTest("a token that is removed in one tab leaves the others, and the cache", async ({ page, api, storage, host, open }) => {
  const saveToken = async (tab, token) => {
    await tab.getByRole("button", { name: "Settings" }).click();
    await tab.getByLabel("GitHub token").fill(token);
    await tab.getByLabel("Keep it after this tab closes").check();
    await tab.getByRole("button", { name: "Save" }).click();
  };
  const cachedWithToken = () => page.evaluate(async () => (await (await caches.open("prowlight.token")).keys()).length);
  api.issues = [issue(77, TEST, { state: "closed" })];
  api.answers["/repos/acme/fleet/issues/77/timeline"] = [{ event: "commented", body: "Duplicate of #76" }];
  await page.goto(host.page);
  await saveToken(page, "tok3n");
  await open(build(storage));
  await page.getByRole("button", { name: "How was it closed?" }).waitFor();
  assert.ok((await cachedWithToken()) > 0);

  const other = await page.context().newPage();
  await other.goto(host.page);
  await saveToken(other, "");
  while (await cachedWithToken());
  await page.getByRole("button", { name: "How was it closed?" }).click();
  await page.getByRole("link", { name: "duplicate of #76" }).waitFor();
  assert.equal(api.requests.findLast(({ url }) => url.pathname.endsWith("/timeline")).headers.authorization, undefined);
});
