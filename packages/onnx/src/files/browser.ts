import { quote } from "../text.js";
import type { ModelOnDisk } from "./types.js";

export function readModelFile(where: string | URL): ModelOnDisk {
  throw new TypeError(
    `a path such as ${quote(String(where))} can be read only in Node: fetch the model and pass its bytes`,
  );
}
