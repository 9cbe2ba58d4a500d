import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { checkPackage, createPackageFromTarballData } from "@arethetypeswrong/core";
import { resolveBackend } from "@tileconv/jit";
import { publint } from "publint";
import { beforeAll, describe, expect, test } from "vitest";
import { dataDir } from "../support/data.js";
import { Project, runIn, scratchFolder } from "../support/project.js";
import { packages, root } from "../support/workspace.js";
import { expectExampleToWork, expectToEnlarge, expectToPlanAndReport, expectToRunOn } from "./installed.js";

const scratch = scratchFolder();
const shortName = (name: string) => name.replace("@", "").replace("/", "-");
const tarball = ({ name, manifest }) => join(scratch, `${shortName(name)}-${manifest.version}.tgz`);

beforeAll(() => runIn(root, "pnpm", "--filter", "./packages/*", "pack", "--pack-destination", scratch), 300_000);

describe.each(packages)("the tarball of $name", { timeout: 300_000 }, (entry) => {
  // The other tarballs stand in for the registry, and are installed only if they are asked for.
  const others = packages.filter((other) => other !== entry);
  const overrides = Object.fromEntries(others.map((other) => [other.name, `file:${tarball(other)}`]));
  const project = new Project(join(scratch, shortName(entry.name)), { overrides });

  test("satisfies publint and are-the-types-wrong, and holds the licence and the notice", async () => {
    const bytes = new Uint8Array(readFileSync(tarball(entry)));
    const { messages } = await publint({ pack: { tarball: bytes.buffer }, level: "warning" });
    expect(messages).toEqual([]);

    const unpacked = createPackageFromTarballData(bytes);
    const analysis = await checkPackage(unpacked);
    // The packages are ES modules only.
    expect(analysis.types && analysis.problems.filter(({ kind }) => kind !== "CJSResolvesToESM")).toEqual([]);

    for (const name of ["LICENSE", "NOTICE"]) {
      expect(unpacked.readFile(`/node_modules/${entry.name}/${name}`)).toBe(readFileSync(join(root, name), "utf8"));
    }
  });

  test("installs alone, where its README's example type-checks and runs", async () => {
    await project.install(tarball(entry));
    await expectExampleToWork(project, entry);
  });

  if (entry.name !== "tileconv") return;

  test("gives a command that profiles a layer", () => expectToPlanAndReport(project));

  test.skipIf(!dataDir)("gives a command that enlarges a picture with Real-ESRGAN", () => expectToEnlarge(project));

  test("runs on the best back end, and on WebAssembly once the optional koffi is gone", async () => {
    await expectToRunOn(project, resolveBackend("auto").name);
    rmSync(join(project.folder, "node_modules/koffi"), { recursive: true });
    await expectToRunOn(project, "wasm");
  });
});
