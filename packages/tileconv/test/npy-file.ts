/** A .npy file of format 1.0, written from NumPy's description of the format. */
export function npyFile(descr: string, shape: string, data: ArrayBufferView, fortranOrder = "False"): Buffer {
  const header = `{'descr': '${descr}', 'fortran_order': ${fortranOrder}, 'shape': ${shape}, }`.padEnd(117);
  return Buffer.concat([Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header}\n`, "latin1"), Buffer.from(data.buffer)]);
}
