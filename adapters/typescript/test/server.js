// The real Python server, from `supafone-sidecar` on the PATH.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout } from "node:timers/promises";

export const token = "test-token";

export async function serve(db, port = 0, ...flags) {
  const kept = Object.entries(process.env).filter(([name]) => !name.startsWith("SUPAFONE_"));
  const child = spawn("supafone-sidecar", ["serve", "--db", db, "--port", port, ...flags], {
    env: { ...Object.fromEntries(kept), SUPAFONE_TOKEN: token },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  const [banner] = await Promise.race([once(child.stdout, "data"), exited]);
  const baseUrl = String(banner).match(/http:\S+/)[0];
  return { baseUrl, port: new URL(baseUrl).port, kill: () => child.kill("SIGKILL") && exited };
}

export async function until(condition) {
  while (!condition()) await setTimeout(10);
}

export function failedBooking(call_id) {
  return [
    { type: "transcript", call_id, speaker: "caller", text: "Book me in for Tuesday at three." },
    { type: "tool_call", call_id, tool_call_id: "t1", name: "book_appointment", arguments: {} },
    { type: "tool_result", call_id, tool_call_id: "t1", result: new Error("slot taken") },
  ];
}
