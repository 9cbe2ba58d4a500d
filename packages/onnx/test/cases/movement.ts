import { floats, int64s } from "../../../../apps/bench/src/onnx-writer.js";
import { elementCount, range } from "../support/sketch.js";

/** Movement of a constant is folded by other code than that of an input, so a case takes either. */
function operand(g, leastRank = 1, mostRank = 5) {
  const shape = g.shape(leastRank, mostRank);
  return { shape, rank: shape.length, x: g.chance(0.7) ? g.input(shape) : g.weights(shape) };
}

const someAxes = (g, rank) => g.shuffled(range(rank)).slice(0, g.int(1, rank));
const spelled = (g, axes, rank) => axes.map((axis) => g.spell(axis, rank));

function padAmounts(g, size, mode) {
  if (g.chance(0.2) && size > 2) return [-1, mode === "constant" ? g.int(-1, 2) : 0];
  return g.ints(2, 0, mode === "reflect" || mode === "wrap" ? Math.min(size - 1, 3) : 3);
}

export const movement = {
  Reshape(g) {
    g.opsets(7, 13, 14, 21);
    const { x, shape } = operand(g);
    const sizes = g.shuffled(shape);
    if (g.chance() && sizes.length > 1) sizes.splice(0, 2, sizes[0] * sizes[1]);
    const wanted = sizes.map((size, axis) => (size === shape[axis] && g.chance() ? 0 : size));
    return g.node("Reshape", [x, g.list(g.chance() ? wanted.with(g.int(0, wanted.length - 1), -1) : wanted)]);
  },
  Flatten(g) {
    g.opsets(7, 9, 11, 21);
    const { x, rank } = operand(g);
    return g.node("Flatten", [x], { axis: g.maybe(g.int(g.opset < 11 ? 0 : -rank, rank)) });
  },
  Squeeze(g) {
    g.opsets(7, 11, 13, 21);
    const full = g.shape(2);
    const axes = someAxes(g, full.length);
    const x = g.input(full.map((size, axis) => (axes.includes(axis) ? 1 : size)));
    return g.listing(13, "Squeeze", x, "axes", g.maybe(spelled(g, axes, full.length)));
  },
  Unsqueeze(g) {
    g.opsets(7, 11, 13, 21);
    const [{ x, rank }, added] = [operand(g, 0, 3), g.int(1, 3)];
    const axes = g.shuffled(range(rank + added)).slice(0, added);
    return g.listing(13, "Unsqueeze", x, "axes", spelled(g, axes, rank + added));
  },
  Transpose(g) {
    g.opsets(7, 13, 21);
    const { x, rank } = operand(g, 1, 6);
    return g.node("Transpose", [x], { perm: g.chance(0.8) ? g.shuffled(range(rank)) : undefined });
  },
  Concat(g) {
    g.opsets(7, 11, 13);
    const { x, shape, rank } = operand(g);
    const axis = g.int(0, rank - 1);
    const others = range(g.int(0, 3)).map(() => g.pick(x, g.either(shape.with(axis, g.pick(0, 1, g.width())))));
    return g.node("Concat", g.shuffled([x, ...others]), { axis: g.spell(axis, rank) });
  },
  Split(g) {
    g.opsets(7, 11, 13, 18);
    const [shape, parts, isEven] = [g.shape(), g.int(1, 4), g.chance()];
    const axis = g.int(0, shape.length - 1);
    const sizes = isEven ? range(parts).fill(g.width() + 1) : g.ints(parts, 1, 9);
    const length = sizes.reduce((a, b) => a + b) - (isEven && g.opset >= 18 ? g.int(0, 1) : 0);
    const [x, attributes] = [g.either(shape.with(axis, length)), { axis: g.spell(axis, shape.length) }];
    if (isEven)
      return g.nodeWithOutputs(parts, "Split", [x], { ...attributes, num_outputs: g.opset >= 18 ? parts : undefined });
    if (g.opset < 13) return g.nodeWithOutputs(parts, "Split", [x], { ...attributes, split: sizes });
    return g.nodeWithOutputs(parts, "Split", [x, g.list(sizes)], attributes);
  },
  Slice(g) {
    g.opsets(7, 10, 11, 13);
    const { x, shape, rank } = operand(g);
    const given = g.maybe(someAxes(g, rank));
    const axes = given ?? range(g.int(1, rank));
    const steps = g.opset >= 10 ? g.maybe(axes.map(() => g.pick(1, 2, 3, -1, -2, 100))) : undefined;
    const bounds = axes.map((axis, i) => {
      const size = shape[axis];
      const ends = [
        g.pick(0, -1000, g.int(-size, -(size >> 1) - 1), g.int(0, size >> 1)),
        g.pick(size, 2 ** 40, g.int(size >> 1, size), -1),
      ];
      return steps?.[i] < 0 ? ends.reverse() : ends;
    });
    const [starts, ends] = [0, 1].map((end) => bounds.map((pair) => pair[end]));
    if (g.opset < 10) return g.node("Slice", [x], { starts, ends, axes: given });
    return g.node("Slice", [
      x,
      g.list(starts),
      g.list(ends),
      given && g.list(spelled(g, given, rank)),
      steps && g.list(steps),
    ]);
  },
  Expand(g) {
    g.opsets(8, 13);
    const shape = g.shape();
    return g.node("Expand", [g.either(g.narrower(shape)), g.list(g.narrower(shape))]);
  },
  Tile(g) {
    g.opsets(6, 13);
    const { x, rank } = operand(g, 1, 4);
    return g.node("Tile", [x, g.list(g.ints(rank, 1, 3))]);
  },
  Pad(g) {
    g.opsets(7, 11, 13, 18, 19, 21);
    const { x, shape, rank } = operand(g);
    const mode = g.pick("constant", "constant", "reflect", "edge", g.opset >= 19 ? "wrap" : "reflect");
    const given = g.opset >= 18 ? g.maybe(someAxes(g, rank)) : undefined;
    const amounts = (given ?? range(rank)).map((axis) => padAmounts(g, shape[axis], mode));
    const pads = [0, 1].flatMap((end) => amounts.map((pair) => pair[end]));
    if (g.opset < 11) return g.node("Pad", [x], { mode, pads, value: g.float(-9, 9) });
    return g.node("Pad", [x, g.list(pads), g.maybe(g.either([])), given && g.list(spelled(g, given, rank))], { mode });
  },
  Gather(g) {
    g.opsets(7, 11, 13);
    const { x, shape, rank } = operand(g, 1, 4);
    const [axis, indexShape] = [g.int(0, rank - 1), g.ints(g.int(0, 2), 1, 6)];
    const picks = g.ints(elementCount(indexShape), g.opset < 11 ? 0 : -shape[axis], shape[axis] - 1);
    const indices = g.chance() ? int64s(picks, indexShape) : { shape: indexShape, data: Int32Array.from(picks) };
    return g.node("Gather", [x, g.constant(indices)], { axis: g.spell(axis, rank) });
  },
  DepthToSpace(g) {
    g.opsets(7, 11, 13);
    const blocksize = g.int(1, 4);
    const x = g.input([g.int(1, 2), g.pick(1, 3, 8) * blocksize ** 2, g.int(1, 5), g.width()]);
    return g.node("DepthToSpace", [x], { blocksize, mode: g.opset < 11 ? undefined : g.pick(undefined, "DCR", "CRD") });
  },
  SpaceToDepth(g) {
    g.opsets(7, 13, 28);
    const [blocksize, batch, channels, height, width] = [g.int(1, 3), g.int(1, 2), g.width(), g.int(1, 4), g.int(1, 9)];
    const x = g.input([batch, channels, height * blocksize, width * blocksize]);
    if (g.opset < 28) return g.node("SpaceToDepth", [x], { blocksize });
    if (!g.peerNeeds("it predates opset 28")) return g.node("SpaceToDepth", [x], { blocksize, mode: "CRD" });
    g.opset = 13;
    const blocks = g.node("Reshape", [x, g.list([batch, channels, height, blocksize, width, blocksize])]);
    return g.node("Reshape", [
      g.node("Transpose", [blocks], { perm: [0, 1, 3, 5, 2, 4] }),
      g.list([batch, -1, height, width]),
    ]);
  },
  Identity(g) {
    g.opsets(7, 13, 21);
    return g.node("Identity", [operand(g, 0).x]);
  },
  Dropout(g) {
    const { x } = operand(g);
    if (g.opsets(7, 10, 12, 22) < 12) return g.node("Dropout", [x], { ratio: g.float(0, 0.9) });
    const [y, kept] = g.nodeWithOutputs(2, "Dropout", [x, g.maybe(g.scalar(0.3))], { seed: g.maybe(5) });
    return [y, g.toFloat(kept)];
  },
  Constant(g) {
    g.opsets(12, 13, 21);
    const forms = [
      { value: g.values(g.shape(0, 3)) },
      { value: int64s(g.ints(3, -9, 9)) },
      { value_float: { float: 1.5 } },
    ];
    const lists = [{ value_floats: { floats: [0.25, -3] } }, { value_int: -4 }, { value_ints: g.ints(4, -300, 300) }];
    return [...forms, ...lists].map((attributes) => g.toFloat(g.node("Constant", [], attributes)));
  },
  ConstantOfShape(g) {
    g.opsets(9, 20);
    const value = g.pick(undefined, floats([g.real(-3, 3)]), int64s([g.int(-9, 9)]));
    return g.toFloat(g.node("ConstantOfShape", [g.node("Shape", [g.input(g.shape(0))])], { value }));
  },
  Shape(g) {
    const attributes = g.opsets(7, 15, 21) < 15 ? {} : { start: g.maybe(g.int(-7, 3)), end: g.maybe(g.int(-2, 7)) };
    return g.toFloat(g.node("Shape", [operand(g).x], attributes));
  },
  Size: (g) => g.toFloat(g.node("Size", [operand(g, 0).x])),
  Range(g) {
    g.opsets(11, 21);
    const numbers = [g.int(-9, 9), g.int(-20, 20), g.pick(-3, -1, 1, 2, 7)];
    const asScalar = g.pick(
      (x) => g.list([x], []),
      (x) => g.scalar(x / 4),
    );
    return g.toFloat(g.node("Range", numbers.map(asScalar)));
  },
};
