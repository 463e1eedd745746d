// Needs a running server: SUPAFONE_URL and SUPAFONE_TOKEN say where it is.
import { type StreamEvent, Supafone } from "supafone-sidecar";

const supafone = new Supafone();
const call_id = `example-${Date.now()}`;
const events: StreamEvent[] = [
  { type: "transcript", call_id, speaker: "caller", text: "Book me in for Tuesday at three." },
  { type: "tool_call", call_id, tool_call_id: "t1", name: "book_appointment", arguments: {} },
  { type: "tool_result", call_id, tool_call_id: "t1", result: { error: "slot taken" } },
];

const directive = await supafone.whisperStructured(events, {
  directiveContract: { tacticalDirective: { maxChars: 140 }, confidenceThreshold: 0.8 },
  transform: (candidate) => (candidate.guardrails.length ? candidate : null),
});
console.log("In one request:", directive?.tactical_directive);

const stream = supafone.stream();
const steers = stream.directives();
for (const event of events) stream.send(event);
for await (const steer of steers) {
  console.log("On the stream:", steer.text);
  stream.delivered(steer);
  break;
}
stream.send({ type: "call_end", call_id });
await stream.close();
process.exitCode = directive ? 0 : 1;
