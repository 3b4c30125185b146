import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { casePath, caseText } from "../support/builds.js";
import { pageTest } from "../support/suite.js";
import { COMMAND } from "../support/world.js";

async function serving(args, use) {
  const server = spawn(COMMAND, ["serve", ...args]);
  try {
    await use(new URL(String((await once(server.stdout, "data"))[0]).match(/http\S+/)[0]));
  } finally {
    server.kill();
  }
}

pageTest("serve opens a file and a log from a host that forbids cross-origin reads", ({ page, storage, settled, verdict }) => {
  storage.objects.set("job/shop/7/consoleText", caseText("go-test-parallel.log"));
  return serving([`${storage.url}/job/shop/7/`, casePath("ci-operator-tests.log")], async (address) => {
    await page.goto(address.href);
    await settled();
    assert.match(await verdict(), /^2 .*tests failed/);
    assert.equal(storage.requests.length, 1);
  });
});

pageTest("serve hands out only what was named, and only to its own page", () =>
  serving([casePath("passed.log")], async ({ host, port }) => {
    const status = async (path, headers = {}, method = "GET") => {
      const [response] = await once(request({ host: "127.0.0.1", port, path, headers, method }).end(), "response");
      return response.resume().statusCode;
    };
    assert.equal(await status("/inputs/0", { origin: `http://${host}` }), 200);
    for (const path of ["/inputs/1", "/inputs/../../Cargo.toml", "/../Cargo.toml", `/${casePath("passed.log")}`]) assert.equal(await status(path), 404, path);
    for (const headers of [{ host: `other.example:${port}` }, { origin: "https://other.example" }, { "sec-fetch-site": "cross-site" }]) {
      assert.equal(await status("/inputs/0", headers), 403, JSON.stringify(headers));
    }
    assert.equal(await status("/inputs/0", {}, "POST"), 405);
  }),
);

pageTest("serve hands out a file as it is now, grown or shrunk", ({ file }) =>
  serving([file("run.log", "started\n")], async (address) => {
    for (const text of ["started\n", "started\nstopped\n", "ok\n"]) {
      file("run.log", text);
      assert.equal(await (await fetch(new URL("/inputs/0", address))).text(), text);
    }
  }),
);
