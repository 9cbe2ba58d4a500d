import { backends } from "./support/compare.js";
import { testConformance } from "./support/conformance.js";

testConformance(backends.map((backend) => ({ backend })));
