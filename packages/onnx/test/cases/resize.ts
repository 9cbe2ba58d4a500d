import { floats } from "../../../../apps/bench/src/onnx-writer.js";

const MODES = ["half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric", "tf_crop_and_resize"];

/** onnxruntime interpolates only the last axes, and cubically only two. */
function picture(g, mode) {
  const field = g.ints(mode === "cubic" ? 2 : mode === "nearest" ? g.int(1, 3) : g.pick(2, 2, 3), 2, 11);
  const shape = [g.int(1, 2), g.width(), ...field];
  return { field, shape, x: g.input(shape) };
}

function byScales(g, op, choices) {
  const mode = g.pick("nearest", "linear");
  const { x, field } = picture(g, mode);
  const scales = [1, 1, ...field.map(() => g.pick(...choices))];
  return g.opset < 9
    ? g.node(op, [x], { mode, scales: { floats: scales } })
    : g.node(op, [x, g.constant(floats(scales))], { mode });
}

function samplingAttributes(g, mode) {
  const extra = g.opset < 13 ? ["tf_half_pixel_for_nn"] : g.opset >= 19 ? ["half_pixel_symmetric"] : [];
  const antialias = g.opset >= 18 && mode !== "nearest" ? g.flag() : undefined;
  return {
    mode,
    antialias,
    coordinate_transformation_mode: g.pick(undefined, ...MODES, ...extra),
    nearest_mode: g.pick(undefined, "round_prefer_floor", "round_prefer_ceil", "floor", "ceil"),
    cubic_coeff_a: g.maybe({ float: -0.5 }),
    exclude_outside: mode === "cubic" || antialias ? g.flag() : undefined,
    extrapolation_value: g.float(-9, 9),
  };
}

export const resizes = {
  Upsample(g) {
    g.opsets(7, 9);
    return byScales(g, "Upsample", [1, 1.5, 2, 2, 2.7, 3]);
  },
  Resize(g) {
    if (g.opsets(10, 11, 13, 18, 18, 19, 19) === 10) return byScales(g, "Resize", [0.5, 0.7, 1, 1.5, 2, 3]);
    const attributes = samplingAttributes(g, g.pick("nearest", "linear", "cubic"));
    const { x, shape, field } = picture(g, attributes.mode);
    const coordinates = attributes.coordinate_transformation_mode;
    const axes = g.opset >= 18 ? g.maybe(field.map((_, i) => i + 2)) : undefined;
    const full = (kept, values) => (axes ? values : [...kept, ...values]);
    const roi = [
      ...full(
        [0, 0],
        field.map(() => g.real(-0.2, 0.4)),
      ),
      ...full(
        [1, 1],
        field.map(() => g.real(0.6, 1.2)),
      ),
    ];
    const region = g.constant(floats(coordinates === "tf_crop_and_resize" ? roi : []));
    if (g.chance()) {
      // Where a scale gives a fractional length, onnxruntime departs from ONNX's own test of align_corners.
      const choices = coordinates === "align_corners" ? [2, 3] : [0.5, 0.6, 0.7, 1.5, 2, 2.3, 3];
      const scales = field.map(() => g.pick(...choices));
      return g.node("Resize", [x, region, g.constant(floats(full([1, 1], scales)))], { ...attributes, axes });
    }
    // It also ignores a crop on an axis that keeps its length.
    const sizes = field.map((size) => g.pick(g.int(1, size - 1), g.int(size + 1, 3 * size)));
    const policy =
      axes && coordinates !== "tf_crop_and_resize" ? g.pick(undefined, "not_larger", "not_smaller") : undefined;
    const operands = [x, region, g.opset < 13 && g.constant(floats([])), g.list(full(shape.slice(0, 2), sizes))];
    return g.node("Resize", operands, { ...attributes, axes, keep_aspect_ratio_policy: policy });
  },
};
