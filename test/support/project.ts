import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll } from "vitest";
import { packages, root } from "./workspace.js";

/** A folder outside the checkout, removed after the suite. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "tileconv-"));
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** What the command printed. If it fails, that is in the error. */
export function runIn(cwd: string, command: string, ...args: string[]): Promise<string> {
  // pnpm points NODE_PATH at the checkout, where an undeclared dependency would be found.
  const options = { cwd, env: { ...process.env, NODE_PATH: "" }, maxBuffer: 1 << 26 };
  return new Promise((resolve, reject) => {
    execFile(command, args, options, (error, stdout) =>
      error ? reject(new Error(`${error.message}\n${stdout}`)) : resolve(stdout),
    );
  });
}

/** A user's project, which knows nothing of the checkout. */
export class Project {
  constructor(
    readonly folder: string,
    manifest = {},
  ) {
    this.write("package.json", JSON.stringify({ name: "consumer", private: true, type: "module", ...manifest }));
  }

  write(name: string, contents: string | Uint8Array) {
    mkdirSync(dirname(join(this.folder, name)), { recursive: true });
    writeFileSync(join(this.folder, name), contents);
  }

  /** Makes every built package importable, which is quicker than installing them. */
  linkPackages() {
    mkdirSync(join(this.folder, "node_modules/@tileconv"), { recursive: true });
    for (const { name, folder } of packages) symlinkSync(folder, join(this.folder, "node_modules", name), "junction");
    return this;
  }

  run = (command: string, ...args: string[]) => runIn(this.folder, command, ...args);

  node = (...args: string[]) => this.run(process.execPath, ...args);

  install = (...specs: string[]) => this.run("npm", "install", "--prefer-offline", "--no-audit", "--no-fund", ...specs);

  /** Compiles the project's .ts files, by default as a strict Node project that checks its libraries' types too. */
  tsc(options = {}) {
    const compilerOptions = {
      strict: true,
      module: "nodenext",
      target: "es2022",
      lib: ["es2022"],
      types: ["node"],
      typeRoots: [join(root, "node_modules/@types")],
      ...options,
    };
    this.write("tsconfig.json", JSON.stringify({ compilerOptions }));
    return this.run(join(root, "node_modules/.bin/tsc"));
  }
}
