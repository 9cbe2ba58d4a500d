import { Network, type Value } from "@tileconv/nn";
import type { LayerWeights } from "./parse-weights.js";

const BLOCKS = 10;
const SCALE = 4;

/** The residual dense network of `@upscalerjs/esrgan-medium`, from `picture` to `enlarged`, for one size of picture. */
export function enlargerNetwork(shape: readonly number[], weightsOf: (layer: string) => LayerWeights): Network {
  const net = new Network();
  const conv = (name: string, x: Value): Value =>
    net.named(name, () => net.conv(x, { ...weightsOf(name), padding: "same" }));

  const shallow = conv("F_m1", net.input({ name: "picture", shape }));
  let features = conv("F_0", shallow);
  const blocks: Value[] = [];
  for (let block = 1; block <= BLOCKS; block++) {
    const dense = net.concat([features, net.relu(conv(`F_${block}_1`, features))]);
    features = net.add(conv(`LFF_${block}`, dense), features);
    blocks.push(features);
  }
  const deep = net.add(conv("GFF_2", conv("GFF_1", net.concat(blocks))), shallow);

  const fine = conv("UPN3", net.relu(conv("UPN2", net.relu(conv("UPN1", deep)))));
  const size = shape.slice(2).map((side) => SCALE * side);
  net.output("enlarged", conv("SR", net.resize(fine, { size, mode: "nearest" })));
  return net;
}
