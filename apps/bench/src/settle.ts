import { setTimeout as sleep } from "node:timers/promises";

/** Waits until this process's threads have stopped spinning and compiling, so that they disturb no other engine. */
export async function settle(): Promise<void> {
  const windowMs = 10;
  for (let waitedMs = 0; waitedMs < 10_000; waitedMs += windowMs) {
    const before = process.cpuUsage();
    await sleep(windowMs);
    const { user, system } = process.cpuUsage(before);
    if ((user + system) / 1000 < windowMs / 5) return;
  }
  throw new Error("the engine was still using the processor 10 s after its last run");
}
