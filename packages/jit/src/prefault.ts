import * as native from "#native";

/**
 * Backs a new array's pages with memory in one go, where the system can.
 * @internal
 */
export function prefault(array: ArrayBufferView): void {
  native.prefault(array);
}
