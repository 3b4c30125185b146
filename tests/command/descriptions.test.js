// Every other test's traffic goes through these checks. This one shows that they can fail.

import assert from "node:assert/strict";
import { test } from "node:test";
import { againstGitHub, againstStorage } from "../support/descriptions.js";

const at = (path) => new URL(path, "http://127.0.0.1");

test("what GitHub does not describe is caught", () => {
  assert.deepEqual(againstGitHub(at("/repos/a/b/issues?state=all"), [{ number: 1, body: null }]), []);
  assert.deepEqual(againstGitHub(at("/repos/a/b/issues?state=any&label=x"), [{ number: "1", name: "" }]), [
    "state cannot be any",
    "label is no parameter",
    "reply[].number is string, not integer",
    "reply[].name is no field",
  ]);
  assert.deepEqual(againstGitHub(at("/repos/a/b/flakes")), ["there is no such path"]);
});

test("what Cloud Storage does not describe is caught", () => {
  assert.deepEqual(againstStorage(at("/storage/v1/b/logs/o/a%2Fb?alt=media")), []);
  assert.deepEqual(againstStorage(at("/storage/v1/b/logs/o?glob=*&fields=items(length)"), { items: [{ size: 3 }] }), [
    "glob is no parameter",
    "length is no field",
    "reply.items[].size is number, not string",
  ]);
});
