// The program of a pool's worker. The build bundles it into a string, so that there is no file to locate.
import { bindKernels, type KernelMemory } from "@tileconv/jit";
import { connectToPool } from "#threads";
import { ballastFor } from "./ballast.js";
import { Lane } from "./lane.js";
import { type CallKernel, Control, controlBlock, type Message, PAGE_WORDS } from "./protocol.js";

let memory: KernelMemory;
let words: Int32Array;
let lane = 0;
let handled = 0;
let lastJob = 0;
const MODULE_BYTES = 2 ** 21;
const ballast: unknown[] = [];
const images = new Map<number, CallKernel>();

const spinMs = (): number => words[controlBlock(lane) + Control.spinMicroseconds] / 1000;

function runJob(block: number): void {
  if (words.length < words[block + Control.pages] * PAGE_WORDS) {
    // Growing by nothing makes this thread see what another has grown.
    memory.grow(0);
    words = new Int32Array(memory.buffer);
  }
  const walker = new Lane(words, lane, images.get(words[block + Control.image]) as CallKernel);
  while (walker.advance(spinMs()) === "blocked") {
    const { block: other, counter, least } = walker.awaited;
    Atomics.add(words, other + Control.sleepers, 1);
    const seen = Atomics.load(words, other + counter);
    if (seen < least) Atomics.wait(words, other + counter, seen);
    Atomics.sub(words, other + Control.sleepers, 1);
  }
}

/** Takes jobs until a message needs the event loop. Between jobs it polls briefly, since runs come in bursts. */
function serve(): void {
  const block = controlBlock(lane);
  for (;;) {
    const bell = Atomics.load(words, block + Control.bell);
    const job = Atomics.load(words, block + Control.job);
    // A message is counted after it is posted, so it may have been handled first. The counts wrap around.
    if (((Atomics.load(words, block + Control.messages) - handled) | 0) > 0) return;
    if (job !== lastJob) {
      lastJob = job;
      runJob(block);
      continue;
    }
    const deadline = performance.now() + spinMs();
    while (Atomics.load(words, block + Control.bell) === bell && performance.now() < deadline);
    Atomics.store(words, block + Control.asleep, 1);
    Atomics.wait(words, block + Control.bell, bell);
    Atomics.store(words, block + Control.asleep, 0);
  }
}

async function handle(message: Message): Promise<void> {
  if (message.kind === "start") {
    ({ memory, lane } = message);
    words = new Int32Array(memory.buffer);
    pool.ready();
  } else if (message.kind === "load") images.set(message.id, await bindKernels(message.image, memory));
  else {
    images.delete(message.id);
    // A worker makes almost no garbage, so nothing else would make it let go of old modules.
    ballast[0] = ballastFor(MODULE_BYTES) ?? ballast[0];
  }
  handled = (handled + 1) | 0;
  serve();
}

let inbox = Promise.resolve();
const pool = connectToPool((message) => {
  inbox = inbox.then(() => handle(message as Message)).catch((error) => pool.fail(`${error}`));
});
