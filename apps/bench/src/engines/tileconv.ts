import type { BackendName } from "@tileconv/jit";
import { loadModel } from "tileconv";
import { type Loader, withAnswer } from "./engine.js";

export function tileconvLoader({ backend, threads }: { backend: BackendName; threads: number }): Loader {
  return async (bytes, { input: { name, shape } }, input) => {
    const model = await loadModel(bytes, { shapes: { [name]: shape }, backend, threads });
    const threadsUsed = async (): Promise<number> =>
      (await model.measure({ [name]: input }, { runs: 1 })).profile.target.tiles;
    return { ...withAnswer(() => model.run({ [name]: input })), threadsUsed };
  };
}
