import { testChipCases } from "./chip-cases.js";

testChipCases("slow");
