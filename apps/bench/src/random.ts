/** A seeded source of numbers in [0, 1): Marsaglia's 32-bit xorshift. */
export function seededRandom(seed: number): () => number {
  // The odd multiplier spreads small seeds over all the bits; the state must never be 0.
  let state = Math.imul(seed + 1, 0x9e3779b1) || 1;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
}

/** `count` floats drawn evenly from `[low, high)`. */
export function uniform(random: () => number, count: number, low = -1, high = 1): Float32Array {
  const values = new Float32Array(count);
  for (let i = 0; i < count; i++) values[i] = low + (high - low) * random();
  return values;
}

export function elementCount(shape: readonly number[]): number {
  return shape.reduce((product, size) => product * size, 1);
}

/** Weights `[outputs][inputs…]` that keep the size of activations through a ReLU (He's scaling), times `gain`. */
export function scaledWeights(random: () => number, shape: readonly number[], gain = 1): Float32Array {
  const bound = gain * Math.sqrt(6 / elementCount(shape.slice(1)));
  return uniform(random, elementCount(shape), -bound, bound);
}
