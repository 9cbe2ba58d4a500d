import { runContest } from "../contest.js";
import { digits } from "../print.js";
import type { Session } from "../session.js";
import { inProcess } from "../task-process.js";
import { esrgan, resnet50 } from "../workloads.js";

const THREADS = 2;
const MIB = 2 ** 20;
/** ResNet-50's largest live set, with every layer fused: the shortcut, input and output of a 56×56 block's last layer. */
const RESNET_LIVE_BYTES = (256 + 64 + 256) * 56 * 56 * Float32Array.BYTES_PER_ELEMENT;

/** How Real-ESRGAN's time grows with the picture. */
export async function measureScaling(session: Session): Promise<void> {
  const { rounds, threads = THREADS } = session.settings;
  const jobs = [esrgan(128), esrgan(320, 512)].flatMap((workload) => {
    const path = session.modelFile(workload);
    return path ? [{ label: workload.name, workload, path }] : [];
  });
  if (jobs.length === 0) return;
  for (const backend of session.backends) {
    const contestants = jobs.map((job) => ({ ...job, engine: { kind: "tileconv" as const, backend, threads } }));
    const [small, large] = await runContest(contestants, { rounds });
    const name = `Time for ten times the pixels: ${backend}`;
    const note = `${digits(small.ms)} ms at 128×128, ${digits(large.ms)} ms at 320×512`;
    session.add({ name, value: large.ms / small.ms, unit: "×", goal: { atMost: 12 }, note });
  }
}

/** ResNet-50's activation memory, and the whole process's peak while Real-ESRGAN enlarges a 1080p picture. */
export async function measureMemory(session: Session): Promise<void> {
  const options = { backend: session.backends[0], threads: session.settings.threads ?? THREADS };
  await session.attempt(resnet50.name, async () => {
    const path = session.modelFile(resnet50);
    if (!path) return;
    const usedBytes = await inProcess("memory", (tasks) => tasks.call("activationBytes", { path, options }));
    const name = "ResNet-50's activations over the most that must be live";
    const note = `${digits(usedBytes / MIB)} MiB over ${digits(RESNET_LIVE_BYTES / MIB)} MiB`;
    session.add({ name, value: usedBytes / RESNET_LIVE_BYTES, unit: "×", goal: { atMost: 1.5 }, note });
  });

  const workload = esrgan(1080, 1920);
  const path = session.modelFile(workload);
  if (!path) return;
  const run = await inProcess("memory", (tasks) => tasks.call("enlarge", { workload, path, options }));
  const note = `${digits(run.ms / 1000)} s, error ${run.error.toExponential(0)}`;
  const name = "Peak memory of Real-ESRGAN at 1920×1080";
  session.add({ name, value: run.peakBytes / MIB, unit: "MiB", goal: { atMost: 2048 }, note });
}
