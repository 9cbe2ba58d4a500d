import { accessSync, constants, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { within } from "../errors.js";

/** Fails now, before any long work, if `path` could not be written at the end of it. */
export function checkWritable(path: string): void {
  within(`cannot write ${path}`, () => {
    const existing = statSync(path, { throwIfNoEntry: false });
    if (existing?.isDirectory()) throw new Error("it is a folder");
    accessSync(existing ? path : dirname(path), constants.W_OK);
  });
}

/** Replaces `path` only once the new contents are whole, so that a failure or Ctrl-C leaves what was there. */
export async function writeWhole(path: string, contents: string | Uint8Array): Promise<void> {
  const data =
    typeof contents === "string" ? contents : Buffer.from(contents.buffer, contents.byteOffset, contents.byteLength);
  await within(`cannot write ${path}`, async () => {
    // A pipe or a device is written through: renaming over it would destroy it.
    if (statSync(path, { throwIfNoEntry: false })?.isFile() === false) writeFileSync(path, data);
    else await writeFileAtomic(path, data);
  });
}
