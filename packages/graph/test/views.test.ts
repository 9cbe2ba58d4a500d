import { footprint, forEachRun, Graph, NO_TILE, overlaps, product, Tensor, transfers } from "@tileconv/graph";
import fc from "fast-check";
import { describe, expect, test } from "vitest";

const ZERO = -1;
const indices = (shape) =>
  shape.reduce((all, n) => all.flatMap((index) => Array.from({ length: n }, (_, i) => [...index, i])), [[]]);
const flat = (shape, index) => index.reduce((sum, i, axis) => sum * shape[axis] + i, 0);
const dot = (a, b) => a.reduce((sum, x, i) => sum + x * b[i], 0);

/** A view beside the element of the variable that each position should show. */
function viewed({ tensor, expected }, view, source) {
  const at = (index) => (index ? expected[flat(tensor.shape, index)] : ZERO);
  return { tensor: view, expected: indices(view.shape).map((index) => at(source(index))) };
}

const steps = {
  slice(m, axis, a, b) {
    const n = m.tensor.shape[axis];
    const begin = a % n;
    const view = m.tensor.slice(axis, begin, begin + 1 + (b % (n - begin)));
    return viewed(m, view, (i) => i.with(axis, i[axis] + begin));
  },
  reverse: (m, axis) => viewed(m, m.tensor.reverse(axis), (i) => i.with(axis, m.tensor.shape[axis] - 1 - i[axis])),
  subsample: (m, axis, a) =>
    viewed(m, m.tensor.subsample(axis, 1 + (a % 4)), (i) => i.with(axis, i[axis] * (1 + (a % 4)))),
  broadcast: (m, axis) => viewed(m, m.tensor.broadcast(axis, 2), (i) => i.with(axis, i[axis] % m.tensor.shape[axis])),
  pad: (m, axis, a, b) =>
    viewed(m, m.tensor.pad(axis, a % 3, b % 3), (i) => {
      const x = i[axis] - (a % 3);
      return x >= 0 && x < m.tensor.shape[axis] && i.with(axis, x);
    }),
  dilate(m, axis, a) {
    const d = 1 + (a % 3);
    return viewed(m, m.tensor.dilate(axis, d), (i) => i[axis] % d === 0 && i.with(axis, i[axis] / d));
  },
  move(m, axis, a) {
    const to = a % m.tensor.rank;
    return viewed(m, m.tensor.moveAxis(axis, to), (i) => i.toSpliced(to, 1).toSpliced(axis, 0, i[to]));
  },
  reshape(m, _, a, b) {
    const divisor = (n, pick) => {
      const all = Array.from({ length: n }, (_, i) => i + 1).filter((d) => n % d === 0);
      return all[pick % all.length];
    };
    const first = divisor(m.tensor.elements, a);
    const second = divisor(m.tensor.elements / first, b);
    return { ...m, tensor: m.tensor.reshape([first, second, m.tensor.elements / first / second]) };
  },
  windows(m, axis, a, b) {
    const [size, step, dilation] = [1 + (a % 3), 1 + (b % 3), 1 + ((a >> 2) % 2)];
    if ((size - 1) * dilation >= m.tensor.shape[axis]) return m;
    const view = m.tensor.windows(axis, { size, step, dilation });
    return viewed(m, view, (i) => i.toSpliced(axis, 2, i[axis] * step + i[axis + 1] * dilation));
  },
};

const shapes = fc.array(fc.integer({ min: 1, max: 7 }), { minLength: 1, maxLength: 3 });
const chains = fc.array(fc.tuple(fc.constantFrom(...Object.keys(steps)), fc.nat(99), fc.nat(99), fc.nat(99)), {
  maxLength: 7,
});
const settings = { seed: 1, numRuns: 600 };

function apply(tensor, chain) {
  let model = { tensor, expected: Array.from({ length: tensor.elements }, (_, i) => i) };
  for (const [name, axis, a, b] of chain) {
    if (model.tensor.elements < 1000) model = steps[name](model, axis % model.tensor.rank, a, b);
  }
  return model;
}

const chip = () => new Graph({ target: "ipu2", tiles: 5 });

describe("views", () => {
  test("any chain of views, copied to any other layout, moves each element once to its place", () => {
    const property = fc.property(shapes, chains, fc.nat(99), (shape, chain, pick) => {
      const graph = chip();
      const { tensor, expected } = apply(graph.addVariable({ name: "x", shape }), chain);
      const storage = graph.addVariable({ name: "y", shape: [tensor.elements] });
      const scrambled = apply(storage, [
        ["reshape", 0, pick, pick >> 2],
        ["move", pick, 0, 0],
        ["reverse", pick >> 1, 0, 0],
      ]);
      const moved = Array.from(expected, () => []);
      for (const { shape, from, to } of transfers(tensor, scrambled.tensor.reshape(tensor.shape))) {
        for (const i of indices(shape)) {
          moved[to.offset + dot(i, to.strides)].push(from.variable ? from.offset + dot(i, from.strides) : ZERO);
        }
      }
      expect(scrambled.expected.map((place) => moved[place])).toEqual(expected.map((element) => [element]));
    });
    fc.assert(property, settings);
  });

  test("footprints and mappings hold exactly the elements of a view", () => {
    const property = fc.property(shapes, chains, chains, (shape, chainA, chainB) => {
      const graph = chip();
      const x = graph.addVariable({ name: "x", shape, tile: 0 });
      const [a, b] = [apply(x, chainA), apply(x, chainB)];
      const areas = ({ tensor }) => tensor.boxes.filter((box) => box.variable).map(footprint);
      const touched = new Set();
      for (const area of areas(a)) {
        forEachRun(area, (begin) => {
          for (let i = 0; i < area.runElems; i++) touched.add(begin + i);
        });
      }
      expect(touched).toEqual(new Set(a.expected.filter((element) => element !== ZERO)));
      const meet = areas(a).some((p) => areas(b).some((q) => overlaps(p, q)));
      expect(meet).toBe(b.expected.some((element) => touched.has(element)));

      graph.setTileMapping(a.tensor, 3);
      const tiles = graph.getTileMapping(b.tensor).flatMap(({ begin, end, tile }) => Array(end - begin).fill(tile));
      expect(tiles).toEqual(b.expected.map((element) => (element === ZERO ? NO_TILE : touched.has(element) ? 3 : 0)));
    });
    fc.assert(property, settings);
  });

  test("a blocked layout of any size is one box in the public order", () => {
    const stored = chip().addVariable({ name: "x", shape: [512, 4000, 4000, 16] });
    const view = stored.moveAxis(3, 1).flatten(0, 2);
    expect(view.boxes).toHaveLength(1);
    expect(view.slice(0, 5, 8000).boxes).toHaveLength(2);
    expect(view.slice(0, 16, 32).strided()?.strides).toEqual([1, 64000, 16]);
    expect(product(view.shape)).toBe(stored.elements);
  });

  test("a subsample is one box, whether or not the step divides the size", () => {
    const x = chip().addVariable({ name: "x", shape: [7] });
    expect([2, 3, 5].map((step) => x.subsample(0, step).strided()?.strides)).toEqual([[2], [3], [5]]);
  });

  test("bad views name the tensor and what would do", () => {
    const x = chip().addVariable({ name: "x", shape: [2, 3] });
    expect(() => x.slice(1, 2, 4)).toThrow('slice [2, 4) of axis 1 of "x" float[2,3] must lie within [0, 3)');
    expect(() => x.moveAxis(0, -1)).toThrow('moveAxis got axis -1, but "x" float[2,3] has axes 0 to 1');
    expect(() => x.flatten(0, -1)).toThrow("the end of flatten is -1, but must be a whole number from 0 to 2");
    expect(() => Tensor.zeros([2, -3])).toThrow("a size of zeros is -3");
    expect(() => chip().addVariable({ name: "x", shape: [], type: "float16" })).toThrow("one of float, half, quarter");
    expect(() => chip().addVariable({ name: "x", shape: [], lifetime: "static" })).toThrow('has lifetime "static"');
    expect(() => x.reshape([4])).toThrow("must have 6 elements");
    expect(() => x.transpose([0, 0])).toThrow("must name each axis once");
    expect(() => Tensor.concat([x, x.transpose([1, 0])], 0)).toThrow("may differ only on that axis");
    expect(() => x.pad(0, 1, 0).at({ count: 3 })).toThrow("does not advance by a constant step");
  });
});
