import type { KernelCode } from "../language/ir.js";
import { writeFunction } from "./function.js";
import { core, I32, WasmWriter } from "./writer.js";

const SECTION = { type: 1, import: 2, function: 3, table: 4, export: 7, element: 9, code: 10 } as const;
const FUNCTION_TYPE = 0x60;
const FUNCTION_REFERENCE = 0x70;
const MAX_PAGES = 65_536;

/**
 * A module that imports `env.memory` and exports `run(kernelIndex, argumentsByteOffset)`. With one export, the call
 * from JavaScript always has the same target, which engines can inline.
 */
export function emitWasmModule(
  kernels: readonly KernelCode[],
  options: { sharedMemory: boolean; forTurboFan: boolean },
) {
  const { sharedMemory } = options;
  const out = new WasmWriter();
  const [kernelType, runType] = [0, 1];
  const count = kernels.length;
  out.bytes([0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0]);
  out.section(SECTION.type, (types) => types.bytes([2, FUNCTION_TYPE, 1, I32, 0, FUNCTION_TYPE, 2, I32, I32, 0]));
  out.section(SECTION.import, (imports) => {
    imports.unsigned(1);
    imports.name("env");
    imports.name("memory");
    imports.bytes([/* memory */ 2, sharedMemory ? 3 : 0, /* least pages */ 0]);
    if (sharedMemory) imports.unsigned(MAX_PAGES);
  });
  out.section(SECTION.function, (functions) => {
    functions.unsigned(count + 1);
    functions.bytes([...kernels.map(() => kernelType), runType]);
  });
  out.section(SECTION.table, (tables) => {
    tables.bytes([1, FUNCTION_REFERENCE, /* no maximum */ 0]);
    tables.unsigned(count);
  });
  out.section(SECTION.export, (exports) => {
    exports.unsigned(1);
    exports.name("run");
    exports.byte(/* function */ 0);
    exports.unsigned(count);
  });
  out.section(SECTION.element, (elements) => {
    elements.bytes([1, /* active */ 0, core.i32Const, 0, core.end]);
    elements.unsigned(count);
    for (let index = 0; index < count; index++) elements.unsigned(index);
  });
  out.section(SECTION.code, (bodies) => {
    bodies.unsigned(count + 1);
    for (const kernel of kernels) bodies.sized((body) => writeFunction(body, kernel, options));
    bodies.sized((run) =>
      run.bytes([0, core.localGet, 1, core.localGet, 0, core.callIndirect, kernelType, 0, core.end]),
    );
  });
  return out.view();
}
