import { randomLcg, randomNormal } from "d3-random";

export const BATCH = 6;
export const SIDE = 32;
export const COLOURS = 3;

const SHAPES = 4;
const NOISE_DEVIATION = 0.35;

/** `BATCH` pictures each, as `[picture][colour][row][column]`, with clean samples from −1 to 1. */
export type Batch = Record<"clean" | "noisy", Float32Array>;

/** Draws discs and squares of random colours on a plain ground. */
function draw(picture: Float32Array, random: () => number): void {
  for (let shape = 0; shape <= SHAPES; shape++) {
    const colour = Array.from({ length: COLOURS }, () => 1.8 * random() - 0.9);
    const [x, y] = [SIDE * random(), SIDE * random()];
    const radius = shape === 0 ? 2 * SIDE : SIDE * (0.12 + 0.2 * random());
    const distance = random() < 0.5 ? Math.hypot : Math.max;
    for (let i = 0; i < SIDE * SIDE; i++) {
      if (distance(Math.abs((i % SIDE) - x), Math.abs(Math.floor(i / SIDE) - y)) > radius) continue;
      for (let channel = 0; channel < COLOURS; channel++) picture[channel * SIDE * SIDE + i] = colour[channel];
    }
  }
}

/** An endless supply of batches, the same for the same seed, which lies between 0 and 1. */
export function batches(seed: number): () => Batch {
  const random = randomLcg(seed);
  const grain = randomNormal.source(random)(0, NOISE_DEVIATION);
  const size = COLOURS * SIDE * SIDE;
  return () => {
    const clean = new Float32Array(BATCH * size);
    for (let i = 0; i < BATCH; i++) draw(clean.subarray(i * size, (i + 1) * size), random);
    return { clean, noisy: clean.map((sample) => sample + grain()) };
  };
}

/** One picture with a row for each batch, and white lines between the drawings. */
export function contactSheet(rows: readonly Float32Array[]): { data: Float32Array; shape: number[] } {
  const [height, width] = [rows.length, BATCH].map((count) => count * (SIDE + 1) + 1);
  const data = new Float32Array(COLOURS * height * width).fill(255);
  for (const [row, batch] of rows.entries()) {
    const samples = batch.map((sample) => 127.5 * (sample + 1));
    for (let line = 0; line < BATCH * COLOURS * SIDE; line++) {
      const plane = Math.floor(line / SIDE);
      const y = 1 + row * (SIDE + 1) + (line % SIDE);
      const x = 1 + Math.floor(plane / COLOURS) * (SIDE + 1);
      data.set(samples.subarray(line * SIDE, (line + 1) * SIDE), ((plane % COLOURS) * height + y) * width + x);
    }
  }
  return { data, shape: [1, COLOURS, height, width] };
}
