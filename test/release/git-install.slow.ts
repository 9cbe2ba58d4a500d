import { pathToFileURL } from "node:url";
import { resolveBackend } from "@tileconv/jit";
import { beforeAll, test } from "vitest";
import { dataDir } from "../support/data.js";
import { Project, scratchFolder } from "../support/project.js";
import { packages, root } from "../support/workspace.js";
import { expectExampleToWork, expectToEnlarge, expectToPlanAndReport, expectToRunOn } from "./installed.js";

const project = new Project(scratchFolder());
const frontDoor = packages.find(({ name }) => name === "tileconv");

// npm clones the repository, so this tests the last commit and not the working tree.
beforeAll(() => project.install(`git+${pathToFileURL(root)}`), 900_000);

test("the README's example type-checks and runs", () => expectExampleToWork(project, frontDoor));

test("it runs on the best back end", () => expectToRunOn(project, resolveBackend("auto").name));

test("the command profiles a layer", () => expectToPlanAndReport(project));

test.skipIf(!dataDir)("the command enlarges a picture with Real-ESRGAN", () => expectToEnlarge(project));
