import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../../", import.meta.url));

export const readJson = (...parts: string[]) => JSON.parse(readFileSync(join(...parts), "utf8"));

/** The published packages. */
export const packages = readdirSync(join(root, "packages")).map((name) => {
  const folder = join(root, "packages", name);
  const manifest = readJson(folder, "package.json");
  return { name: manifest.name as string, folder, manifest };
});

/** The ```ts blocks of a Markdown file, each with the line that it starts on. A block marked "ts ignore" is left out. */
export function examplesIn(file: string) {
  const text = readFileSync(file, "utf8");
  return [...text.matchAll(/^```ts\r?\n(.*?)^```/gms)].map((match) => ({
    line: text.slice(0, match.index).split("\n").length,
    code: match[1],
  }));
}
