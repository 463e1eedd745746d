import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { bound } from "../dist/bound.js";
import { cut, oneLine } from "../dist/cut.js";
import { render } from "../dist/render.js";

function vectors(name) {
  const file = new URL(`../../../contracts/vectors/${name}.jsonl`, import.meta.url);
  return readFileSync(file, "utf8").trim().split("\n").map(JSON.parse);
}

test("cuts agree with the server's", () => {
  for (const { text, limit, kept } of vectors("cuts"))
    assert.equal(cut(oneLine(text), limit), kept);
});

test("bounds and the gate agree with the server's", () => {
  for (const { name, contract, candidate, outcome } of vectors("bounds")) {
    assert.deepEqual(bound(candidate, contract, "en"), outcome, name);
  }
});

test("notes agree with the server's", () => {
  for (const { directive, note } of vectors("notes")) assert.equal(render(directive), note);
});
