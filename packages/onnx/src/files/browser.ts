import { quote } from "../text.js";
import type { ModelOnDisk } from "./types.js";

export function readModelFile(path: string): ModelOnDisk {
  throw new TypeError(`a path such as ${quote(path)} can be read only in Node: fetch the model and pass its bytes`);
}
