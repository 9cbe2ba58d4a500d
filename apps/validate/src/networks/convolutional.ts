// The convolutional networks of the published measurements, by their shapes. Pixels come from the host as bytes.
import { Network, type Value } from "@tileconv/nn";
import { indices } from "@tileconv/target";
import { made } from "./made.js";

const BLOCKS = [3, 4, 6, 3];

/** Version 1.5, as in MLPerf: a block's stride is in its 3×3 layer. */
export function resnet50(batchSize: number): Network {
  const net = new Network({ trainable: true });
  const layer = (name: string, x: Value, channels: number, kernel: number, stride = 1): Value =>
    net.named(name, () => {
      const sums = net.conv(x, { weights: made(channels, x.shape[1], kernel, kernel), stride, padding: kernel >> 1 });
      return net.batchNorm(sums, {
        mean: made(channels),
        variance: made(channels),
        scale: made(channels),
        bias: made(channels),
      });
    });
  const activated: typeof layer = (name, ...rest) => {
    const y = layer(name, ...rest);
    return net.named(name, () => net.relu(y));
  };
  const pixels = net.input({ name: "pixels", shape: [batchSize, 3, 224, 224], type: "uint8" });
  let x = net.maxPool(activated("stem", net.cast(pixels, "float32"), 64, 7, 2), { kernel: 3, stride: 2, padding: 1 });
  for (const [level, blocks] of BLOCKS.entries()) {
    for (const block of indices(blocks)) {
      const [name, width, stride] = [`layer${level + 1}.${block}`, 64 << level, level > 0 && block === 0 ? 2 : 1];
      const skip = block === 0 ? layer(`${name}/skip`, x, 4 * width, 1, stride) : x;
      const y = layer(
        `${name}/c`,
        activated(`${name}/b`, activated(`${name}/a`, x, width, 1), width, 3, stride),
        4 * width,
        1,
      );
      x = net.named(`${name}/sum`, () => net.relu(net.add(y, skip)));
    }
  }
  net.output(
    "logits",
    net.linear(net.reshape(net.globalPool(x), [batchSize, -1]), { weights: made(1000, 2048), bias: made(1000) }),
  );
  return net;
}

/** For each level of EfficientNet-B4. */
const LEVELS = [
  { blocks: 2, channels: 24, kernel: 3, stride: 1, expansion: 1 },
  { blocks: 4, channels: 32, kernel: 3, stride: 2, expansion: 4 },
  { blocks: 4, channels: 56, kernel: 5, stride: 2, expansion: 4 },
  { blocks: 6, channels: 112, kernel: 3, stride: 2, expansion: 4 },
  { blocks: 6, channels: 160, kernel: 5, stride: 1, expansion: 4 },
  { blocks: 8, channels: 272, kernel: 5, stride: 2, expansion: 4 },
  { blocks: 2, channels: 448, kernel: 3, stride: 1, expansion: 4 },
];
const GROUP_CHANNELS = 16;

/** Graphcore's variant: groups of 16 channels in place of depthwise layers, expansion 4, and group normalisation. */
export function efficientNetB4G16(batchSize: number): Network {
  const net = new Network({ trainable: true });
  const layer = (name: string, x: Value, channels: number, { kernel = 1, stride = 1, groups = 1, silu = true } = {}) =>
    net.named(name, () => {
      const weights = made(channels, x.shape[1] / groups, kernel, kernel);
      const sums = net.conv(x, { weights, stride, groups, padding: kernel >> 1 });
      const y = net.groupNorm(sums, { groups: 4, scale: made(channels), bias: made(channels) });
      return silu ? net.silu(y) : y;
    });
  const pointwise = (x: Value, channels: number): Value =>
    net.conv(x, { weights: made(channels, x.shape[1], 1, 1), bias: made(channels) });
  const pixels = net.input({ name: "pixels", shape: [batchSize, 3, 380, 380], type: "uint8" });
  let x = layer("stem", net.cast(pixels, "float32"), 48, { kernel: 3, stride: 2 });
  for (const [level, { blocks, channels, kernel, stride, expansion }] of LEVELS.entries()) {
    for (const block of indices(blocks)) {
      const [name, skip] = [`blocks.${level}.${block}`, x];
      const groups = Math.ceil((expansion * x.shape[1]) / GROUP_CHANNELS);
      const width = groups * GROUP_CHANNELS;
      const wide = expansion > 1 ? layer(`${name}/widen`, x, width) : x;
      const y = layer(`${name}/grouped`, wide, width, {
        kernel,
        stride: block === 0 ? stride : 1,
        groups: wide.shape[1] % groups === 0 ? groups : 1,
      });
      const gated = net.named(`${name}/gate`, () =>
        net.mul(y, net.sigmoid(pointwise(net.silu(pointwise(net.globalPool(y), skip.shape[1] / 4)), width))),
      );
      const narrow = layer(`${name}/narrow`, gated, channels, { silu: false });
      x = block === 0 ? narrow : net.named(`${name}/sum`, () => net.add(narrow, skip));
    }
  }
  const features = net.reshape(net.globalPool(layer("head", x, 1792)), [batchSize, -1]);
  net.output("logits", net.linear(features, { weights: made(1000, 1792), bias: made(1000) }));
  return net;
}
