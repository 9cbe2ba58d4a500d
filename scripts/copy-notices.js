// Runs in a package's folder before it is packed: its tarball must hold the licence and the notice.
import { copyFileSync } from "node:fs";

for (const name of ["LICENSE", "NOTICE"]) copyFileSync(new URL(`../${name}`, import.meta.url), name);
