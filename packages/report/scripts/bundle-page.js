// Bundles the page's script and styles into a module of two strings, so that a report has no file to locate.
import { mkdirSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const CREDITS =
  "/* Includes Observable Plot (ISC, Observable, Inc.), D3 (ISC, Mike Bostock) and fflate (MIT, Arjun Barrett). */";

const source = (path) => fileURLToPath(new URL(`../src/${path}`, import.meta.url));

function bundle(entry) {
  const options = { bundle: true, minify: true, write: false, target: "es2022", banner: { js: CREDITS } };
  return JSON.stringify(buildSync({ entryPoints: [source(entry)], ...options }).outputFiles[0].text);
}

mkdirSync(source("generated"), { recursive: true });
writeFileSync(
  source("generated/page.ts"),
  `export const pageScript: string = ${bundle("page/main.ts")};\nexport const pageStyle: string = ${bundle("page/style.css")};\n`,
);
