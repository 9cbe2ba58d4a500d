import type { ExternalReader } from "../proto/tensor.js";

/** A model read from a path, and the means to read what lies beside it. */
export interface ModelOnDisk {
  readonly bytes: Uint8Array;
  readonly readBeside: ExternalReader;
}
