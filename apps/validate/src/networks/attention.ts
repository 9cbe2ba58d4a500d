// The attention networks of the published measurements, by their shapes.
import { Network, type Operand, type Value } from "@tileconv/nn";
import { indices } from "@tileconv/target";
import { made } from "./made.js";

/** The layers that these networks share, over `[batch, tokens, width]`. */
function layersOf(net: Network) {
  const dense = (name: string, x: Value, outputs: number): Value =>
    net.named(name, () => net.linear(x, { weights: made(outputs, x.shape[2]), bias: made(outputs) }));
  const normed = (name: string, x: Value, skip?: Value): Value =>
    net.named(name, () =>
      net.layerNorm(skip ? net.add(x, skip) : x, { scale: made(x.shape[2]), bias: made(x.shape[2]) }),
    );
  const summed = (name: string, x: Value, skip: Value): Value => net.named(name, () => net.add(x, skip));
  const attention = (name: string, x: Value, headWidth: number, masked: (scores: Value) => Value): Value => {
    const [batchSize, tokens, width] = x.shape;
    const all = dense(`${name}/qkv`, x, 3 * width);
    const mixed = net.named(`${name}/attention`, () => {
      const [queries, keys, values] = [0, 1, 2].map((part) => {
        const own = net.slice(all, { axis: 2, start: part * width, end: (part + 1) * width });
        return net.transpose(
          net.reshape(own, [batchSize, tokens, -1, headWidth]),
          part === 1 ? [0, 2, 3, 1] : [0, 2, 1, 3],
        );
      });
      const weights = net.softmax(masked(net.mul(net.matmul(queries, keys), headWidth ** -0.5)));
      return net.reshape(net.transpose(net.matmul(weights, values), [0, 2, 1, 3]), x.shape);
    });
    return dense(`${name}/out`, mixed, width);
  };
  const feedForward = (name: string, x: Value, activation = (wide: Value) => net.gelu(wide, "tanh")): Value => {
    const wide = dense(`${name}/widen`, x, 4 * x.shape[2]);
    return dense(
      `${name}/narrow`,
      net.named(`${name}/gelu`, () => activation(wide)),
      x.shape[2],
    );
  };
  return { dense, normed, summed, attention, feedForward };
}

export interface BertShape {
  readonly batchSize: number;
  readonly tokens: number;
  readonly layers: number;
  readonly width: number;
  /** In pre-training, the tokens of each sequence that are predicted. Without it the head finds an answer's span. */
  readonly masked?: number;
}

const HEAD_WIDTH = 64;

export function bert({ batchSize, tokens, layers, width, masked }: BertShape): Network {
  const net = new Network({ trainable: true });
  const { dense, normed, attention, feedForward } = layersOf(net);
  const ids = net.input({ name: "ids", shape: [batchSize, tokens], type: "int32" });
  const mask = net.input({ name: "mask", shape: [batchSize, 1, 1, tokens] });
  const words = net.parameter({ name: "words", ...made(30_400, width) });
  const places = net.parameter({ name: "places", ...made(tokens, width) });
  let x = normed("embedding", net.gather(words, { axis: 0, indices: ids }), places);
  for (const name of indices(layers).map((layer) => `encoder${layer}`)) {
    x = normed(
      `${name}/norm1`,
      attention(name, x, HEAD_WIDTH, (scores) => net.add(scores, mask)),
      x,
    );
    x = normed(`${name}/norm2`, feedForward(name, x), x);
  }
  if (masked === undefined) net.output("span", dense("head/span", x, 2));
  else {
    const chosen = net.named("head/masked", () => net.slice(x, { axis: 1, start: 0, end: masked }));
    const hidden = normed("head/norm", net.gelu(dense("head/dense", chosen, width), "tanh"));
    net.output(
      "words",
      net.named("head/words", () => net.linear(hidden, { weights: words })),
    );
  }
  return net;
}

/** That of ViT-L/14, which Stable Diffusion uses. */
export function clipText(batchSize: number): Network {
  const [net, tokens, width] = [new Network(), 77, 768];
  const { normed, summed, attention, feedForward } = layersOf(net);
  const ids = net.input({ name: "ids", shape: [batchSize, tokens], type: "int32" });
  let x = net.add(net.gather(made(49_408, width), { axis: 0, indices: ids }), made(tokens, width));
  const causal = net.constant(made(tokens, tokens));
  for (const name of indices(12).map((layer) => `encoder${layer}`)) {
    const mixed = attention(name, normed(`${name}/norm1`, x), HEAD_WIDTH, (scores) => net.add(scores, causal));
    x = summed(`${name}/sum1`, mixed, x);
    const y = feedForward(name, normed(`${name}/norm2`, x), (wide) => net.mul(wide, net.sigmoid(net.mul(wide, 1.702))));
    x = summed(`${name}/sum2`, y, x);
  }
  net.output("text", normed("norm", x));
  return net;
}

const [WINDOW, SWIN_HEAD_WIDTH, SWIN_BLOCKS] = [12, 32, [2, 2, 18, 2]];

/** Swin-Large on 384 × 384 pixels. */
export function swinLarge(batchSize: number): Network {
  const net = new Network();
  const { dense, normed, summed, attention, feedForward } = layersOf(net);
  const rolled = (x: Value, by: number): Value =>
    [1, 2].reduce((y, axis) => {
      const [start, end] = [(by + y.shape[axis]) % y.shape[axis], y.shape[axis]];
      return by === 0
        ? y
        : net.concat([net.slice(y, { axis, start, end }), net.slice(y, { axis, start: 0, end: start })], axis);
    }, x);
  /** `[batch, side, side, width]` with the pixels of each square of `size` next to each other, or back again. */
  const regrouped = (x: Operand, [outer, inner]: readonly number[], [across, within]: readonly number[]): Value =>
    net.transpose(net.reshape(x, [batchSize, outer, inner, across, within, -1]), [0, 1, 3, 2, 4, 5]);

  const pixels = net.input({ name: "pixels", shape: [batchSize, 3, 384, 384] });
  const patches = net.conv(pixels, { weights: made(192, 3, 4, 4), bias: made(192), stride: 4 });
  let x = normed("embedding", net.transpose(net.reshape(patches, [batchSize, 192, -1]), [0, 2, 1]));
  for (const [level, blocks] of SWIN_BLOCKS.entries()) {
    const [side, width] = [96 >> level, 192 << level];
    const [count, square] = [side / WINDOW, [batchSize, side, side, width]];
    if (level > 0) {
      const fours = net.reshape(regrouped(x, [side, 2], [side, 2]), [batchSize, side * side, -1]);
      x = dense(`level${level}/merge`, normed(`level${level}/norm`, fours), width);
    }
    for (const block of indices(blocks)) {
      const [name, shift] = [`level${level}.${block}`, block % 2 && count > 1 ? WINDOW / 2 : 0];
      const y = normed(`${name}/norm1`, x);
      const windows = net.named(`${name}/windows`, () => {
        const grouped = regrouped(rolled(net.reshape(y, square), shift), [count, WINDOW], [count, WINDOW]);
        return net.reshape(grouped, [-1, WINDOW ** 2, width]);
      });
      const mixed = attention(name, windows, SWIN_HEAD_WIDTH, (scores) => {
        const placed = net.add(scores, made(...scores.shape.slice(1)));
        if (shift === 0) return placed;
        const byWindow = net.reshape(placed, [batchSize, count ** 2, ...scores.shape.slice(1)]);
        return net.reshape(net.add(byWindow, made(count ** 2, 1, WINDOW ** 2, WINDOW ** 2)), scores.shape);
      });
      const back = net.named(`${name}/picture`, () =>
        net.reshape(rolled(net.reshape(regrouped(mixed, [count, count], [WINDOW, WINDOW]), square), -shift), x.shape),
      );
      x = summed(`${name}/sum1`, back, x);
      x = summed(
        `${name}/sum2`,
        feedForward(name, normed(`${name}/norm2`, x), (wide) => net.gelu(wide)),
        x,
      );
    }
  }
  net.output("logits", dense("head", net.reduce(normed("norm", x), { op: "mean", axes: [1], keepAxes: true }), 1000));
  return net;
}
