import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { after, before, test } from "node:test";
import { Supafone } from "../dist/index.js";
import { failedBooking, serve, token, until } from "./server.js";

const folder = mkdtempSync(`${tmpdir()}/supafone-`);
const timeout = 120_000;
const booking = failedBooking("c1");
let server;

function client(options = {}) {
  const errors = [];
  const onError = (error) => errors.push(error);
  const settings = { baseUrl: server.baseUrl, token, timeoutMs: timeout, onError, ...options };
  return { supafone: new Supafone(settings), errors };
}

before(async () => {
  const contract = { operatorGuardrails: ["Quote no fees."], tacticalDirective: { maxChars: 200 } };
  writeFileSync(`${folder}/contract.json`, JSON.stringify(contract));
  server = await serve(`${folder}/calls.db`, 0, "--contract", `${folder}/contract.json`);
});

after(async () => {
  await server.kill();
  rmSync(folder, { recursive: true });
});

test("a failed booking gets a packet, and a healthy call nothing", async () => {
  const { supafone, errors } = client();
  const directive = await supafone.whisperStructured(booking);
  assert.equal(Object.keys(directive).length, 7);
  assert.deepEqual(await supafone.directive(booking), directive);
  assert.ok((await supafone.whisper(booking)).includes(directive.tactical_directive));
  assert.equal(await supafone.whisper("caller: Book it.\nagent: You're booked. \ud83d"), "");
  assert.equal(await supafone.directive([{ speaker: "caller", text: "Hello." }]), null);
  assert.deepEqual(errors, []);
});

test("neither a contract nor a transform loosens the server's", async () => {
  const directive = await client().supafone.directive(booking, {
    directiveContract: { operatorGuardrails: [], tacticalDirective: { maxChars: 9000 } },
    transform: async (it) => ({ ...it, guardrails: [], tactical_directive: "Go on. ".repeat(32) }),
  });
  assert.deepEqual(directive.guardrails, ["Quote no fees."]);
  assert.equal(directive.tactical_directive, "Go on. ".repeat(28).trim());
});

test("a transform that declines, throws, hangs or returns junk means no guidance", async () => {
  const { supafone, errors } = client({ transformTimeoutMs: 50 });
  const failing = [() => null.x, () => new Promise(() => {}), () => "Say sorry.", () => ({ x: 1 })];
  for (const transform of [() => null, (it) => ({ ...it, confidence: Number.NaN }), ...failing]) {
    assert.equal(await supafone.directive(booking, { transform }), null);
  }
  assert.ok(errors.length >= 4 && errors.every((error) => error.code === "transform_failed"));
});

test("a bad contract and a rejected token are named, and never thrown", async () => {
  const { supafone, errors } = client();
  assert.equal(await supafone.directive(booking, { directiveContract: { cooldown: 1 } }), null);
  assert.match(`${errors[0].code} ${errors[0].message}`, /bad_config .*cooldown_seconds/);
  const stranger = client({ token: "wrong" });
  assert.equal(await stranger.supafone.whisper(booking), "");
  const stream = stranger.supafone.stream();
  await until(() => stranger.errors.length === 2);
  await stream.close();
  assert.deepEqual(
    stranger.errors.map((error) => error.code),
    ["unauthorized", "unauthorized"],
  );
  assert.throws(() => new Supafone({ baseUrl: "sidecar:8787", token }), /baseUrl/);
});

test("a stream applies its contract and outlives bad events", { timeout }, async () => {
  const { supafone, errors } = client({ directiveContract: { surfaceFacts: { enabled: false } } });
  const stream = supafone.stream({ onFinding: () => null.x });
  const steers = stream.directives();
  for (const event of [{ type: "stage", call_id: "s" }, {}, ...failedBooking("s")])
    stream.send(event);
  assert.deepEqual((await steers.next()).value.directive.surface_facts, []);
  assert.equal(await stream.flush(timeout), true);
  await stream.close();
  assert.equal((await steers.next()).done, true);
  assert.deepEqual(
    errors.map((error) => error.code),
    ["bad_event", "bad_event", "callback_failed"],
  );
});

test("a stream runs the transform too", { timeout }, async () => {
  const rewrite = (it) => ({ ...it, tactical_directive: "Say that it failed." });
  const stream = client({ transform: rewrite, transformTimeoutMs: timeout }).supafone.stream();
  const steers = stream.directives();
  for (const event of failedBooking("t")) stream.send(event);
  const { text, steer } = (await steers.next()).value;
  await stream.close();
  assert.deepEqual([text.includes("Say that it failed."), steer], [true, []]);
});

test("a restart mid-call loses no event and repeats no directive", { timeout }, async (t) => {
  let node = await serve(`${folder}/restart.db`);
  t.after(() => node.kill());
  const { supafone, errors } = client({ baseUrl: node.baseUrl });
  const steers = [];
  const stream = supafone.stream({ onDirective: (frame) => steers.push(frame), maxBuffered: 4 });
  t.after(() => stream.close(0));
  const events = failedBooking("r").map((event, n) => ({ ...event, id: `e${n}` }));
  for (const event of events) stream.send(event);
  await stream.flush(timeout);
  await node.kill();
  await until(() => errors.length > 0);
  assert.equal(await supafone.directive(booking), null);

  // Sent again, as if their acks had been lost: the server answers with the same directive.
  const claim = { type: "transcript", call_id: "r", speaker: "agent", text: "You're all booked." };
  for (const event of [...events, { ...claim, final: false }, { ...claim, id: "e3" }])
    stream.send(event);
  node = await serve(`${folder}/restart.db`, node.port);
  assert.equal(await stream.flush(timeout), true);
  const headers = { authorization: `Bearer ${token}` };
  const stored = await (await fetch(`${node.baseUrl}/v1/calls/r/events`, { headers })).json();
  const ids = stored.items.filter((event) => event.type !== "tick").map((event) => event.id);
  assert.deepEqual(ids, ["e0", "e1", "e2", "e3"]);
  assert.deepEqual(
    steers.map((frame) => frame.record.findings),
    [["tool_failed"], ["unverified_claim"]],
  );
  assert.deepEqual([...new Set(errors.map((error) => error.code))], ["unreachable"]);
});
