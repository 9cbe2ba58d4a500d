import fc from "fast-check";

/** Usually `usual`, so that a few transforms are drawn at a time. */
const mostly = (usual, other) =>
  fc.oneof({ weight: 2, arbitrary: fc.constant(usual) }, { weight: 1, arbitrary: other });

const small = (max: number) => mostly(0, fc.integer({ min: 1, max }));

const ends = { truncationLower: small(2), truncationUpper: small(2), paddingLower: small(3), paddingUpper: small(3) };

const step = mostly(1, fc.integer({ min: 2, max: 3 }));

const operand = (min: number, max: number) =>
  fc
    .record({ kept: fc.integer({ min, max }), ...ends, dilation: step, flip: mostly(false, fc.constant(true)) })
    .map(({ kept, ...transform }) => ({
      size: kept + transform.truncationLower + transform.truncationUpper,
      extent: transform.paddingLower + (kept === 0 ? 0 : (kept - 1) * transform.dilation + 1) + transform.paddingUpper,
      transform,
    }));

function dimension({ least, maxField, maxKernel }) {
  const general = fc
    .record({
      input: operand(least, maxField),
      kernel: operand(least, maxKernel),
      output: fc.record({ ...ends, stride: step }),
    })
    .filter(
      ({ input, kernel, output }) =>
        kernel.extent >= 1 &&
        input.extent >= kernel.extent &&
        input.extent - kernel.extent + 1 >= output.truncationLower + output.truncationUpper + least,
    );
  // Flattening, deferred dilation, SLIC and the 1×1 kernels need dimensions that are all but untransformed.
  const none = { truncationLower: 0, truncationUpper: 0, paddingLower: 0, paddingUpper: 0 };
  const simple = fc
    .record({
      outputs: fc.integer({ min: 1, max: maxField }),
      kernel: mostly(1, fc.integer({ min: 1, max: maxKernel })),
      dilation: step,
      stride: step,
    })
    .map(({ outputs, kernel, dilation, stride }) => ({
      input: { size: outputs + kernel - 1, transform: { ...none, dilation, flip: false } },
      kernel: { size: kernel, transform: { ...none, dilation: 1, flip: false } },
      output: { ...none, stride },
    }));
  return fc.oneof(general, simple);
}

function lists(records) {
  return Object.fromEntries(Object.keys(records[0] ?? {}).map((key) => [key, records.map((record) => record[key])]));
}

/** Valid float parameters with every input, kernel and output transform. `zeroSizes` lets any size be 0. */
export function convParams({
  minDims = 0,
  maxDims = 3,
  maxField = 6,
  maxKernel = 3,
  maxChannels = 5,
  maxGroups = 3,
  maxBatch = 3,
  zeroSizes = false,
} = {}) {
  const count = (max: number) => {
    const positive = fc.integer({ min: 1, max });
    return zeroSizes
      ? fc.oneof({ weight: 15, arbitrary: positive }, { weight: 1, arbitrary: fc.constant(0) })
      : positive;
  };
  return fc
    .record({
      batchSize: count(maxBatch),
      groups: count(maxGroups),
      inChannels: count(maxChannels),
      outChannels: count(maxChannels),
      dimensions: fc.array(dimension({ least: zeroSizes ? 0 : 1, maxField, maxKernel }), {
        minLength: minDims,
        maxLength: maxDims,
      }),
    })
    .map(({ dimensions, ...counts }) => ({
      ...counts,
      inputShape: dimensions.map(({ input }) => input.size),
      kernelShape: dimensions.map(({ kernel }) => kernel.size),
      input: lists(dimensions.map(({ input }) => input.transform)),
      kernel: lists(dimensions.map(({ kernel }) => kernel.transform)),
      output: lists(dimensions.map(({ output }) => output)),
    }));
}

/** Every valid combination of types. `partialsType` is an option, the others are parameters. */
export const convTypes = fc.constantFrom(
  { inputType: "float", outputType: "float", partialsType: "float" },
  { inputType: "float", outputType: "half", partialsType: "float" },
  { inputType: "half", outputType: "half", partialsType: "float" },
  { inputType: "half", outputType: "half", partialsType: "half" },
  { inputType: "half", outputType: "float", partialsType: "float" },
  { inputType: "quarter", outputType: "half", partialsType: "half" },
);
