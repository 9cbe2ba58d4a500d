import * as native from "#native";

/**
 * Backs a new array's pages with memory in one go, where the system can.
 * @internal
 */
export function prefault(array: ArrayBufferView): void {
  native.prefault(array);
}

/**
 * Where native code finds an array, if it can. The address holds until the array is detached or collected.
 * @internal
 */
export function nativeAddress(array: ArrayBufferView): bigint | undefined {
  return native.nativeAddress(array);
}
