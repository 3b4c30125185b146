import { after, before, test } from "node:test";
import { launch, visit } from "./world.js";

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

/** A test that gets its own page and stand-ins. */
export function pageTest(name, ...rest) {
  const run = rest.pop();
  test(name, async (context) => run(await visit(context, browser, ...rest)));
}
