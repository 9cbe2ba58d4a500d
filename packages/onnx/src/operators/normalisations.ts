import type { Network, Value as NetworkValue } from "@tileconv/nn";
import { elementCount, indices, resolveAxis, type Shape } from "../shape.js";
import { bracket } from "../text.js";
import { computed, type Value } from "../values/builder.js";
import { broadcast, reshape } from "../values/views.js";
import type { Call, Operator } from "./call.js";

function epsilonOf(call: Call): number {
  return call.float("epsilon", 1e-5);
}

function channelled(call: Call): Shape {
  const { shape } = call.input();
  if (shape.length < 2) throw new RangeError(`its input has shape ${bracket(shape)}, but must be [batch, channels, …]`);
  return shape;
}

/** The mean and the variance over `axes`, which stay at size 1. */
function moments(net: Network, x: NetworkValue, axes: readonly number[]) {
  const mean = net.reduce(x, { op: "mean", axes, keepAxes: true });
  const centred = net.sub(x, mean);
  return { mean, variance: net.reduce(net.mul(centred, centred), { op: "mean", axes, keepAxes: true }) };
}

function batchNormalization(call: Call): Value[] {
  const { builder } = call;
  const { net } = builder;
  const { shape, type } = call.input();
  // With spatial = 0 every activation has its own statistics, as if each were a channel.
  const isFlat = shape.length === 1 || (!call.flag("spatial", true) && call.input(1).shape.length > 1);
  const x = builder.operand(
    isFlat ? reshape(builder, call.input(), [shape[0], elementCount(shape.slice(1))]) : call.input(),
  );
  if (!isFlat) channelled(call);
  const perChannel = (value: Value) => builder.operand(reshape(builder, value, [x.shape[1]]));
  const [scale, bias, mean, variance] = [1, 2, 3, 4].map((index) => perChannel(call.input(index)));
  const normalise = (statistics: { mean: NetworkValue; variance: NetworkValue }) =>
    net.reshape(net.batchNorm(x, { scale, bias, ...statistics, epsilon: epsilonOf(call) }), shape);
  const isTraining = call.opset >= 14 ? call.flag("training_mode") : call.wantsMore && !call.flag("is_test");
  if (!isTraining) return [normalise({ mean, variance }), mean, variance].map((value) => computed(type, value));

  const batch = moments(net, x, indices(x.shape.length).toSpliced(1, 1));
  const [batchMean, batchVariance] = [batch.mean, batch.variance].map((value) => net.reshape(value, [x.shape[1]]));
  const momentum = call.float("momentum", 0.9);
  const running = (old: NetworkValue, now: NetworkValue) => net.add(net.mul(old, momentum), net.mul(now, 1 - momentum));
  const y = normalise({ mean: batchMean, variance: batchVariance });
  const results = [y, running(mean, batchMean), running(variance, batchVariance), batchMean, batchVariance];
  return results.map((value) => computed(type, value));
}

function groupNormalization(call: Call): Value {
  const { builder } = call;
  const groups = call.int("num_groups");
  const [, channels] = channelled(call);
  if (groups < 1 || channels % groups !== 0)
    throw new RangeError(`${channels} channels do not divide into ${groups} groups`);
  const [scale, bias] = [call.input(1), call.input(2)].map((values) => {
    // Before opset 21 there is one for each group, though exporters wrote one for each channel then too.
    if (call.opset >= 21 || elementCount(values.shape) !== groups) return builder.operand(values);
    const spread = broadcast(builder, reshape(builder, values, [groups, 1]), [groups, channels / groups]);
    return builder.operand(reshape(builder, spread, [channels]));
  });
  return builder.layer(call.input(), (net, x) => net.groupNorm(x, { groups, scale, bias, epsilon: epsilonOf(call) }));
}

function layerNormalization(call: Call): Value[] {
  const { net } = call.builder;
  const rank = call.input().shape.length;
  const axes = indices(rank).slice(resolveAxis(call.int("axis", -1), rank));
  const options = { axes, scale: call.operand(1), bias: call.optionalOperand(2), epsilon: epsilonOf(call) };
  const y = call.builder.layer(call.input(), (_, x) => net.layerNorm(x, options));
  if (!call.wantsMore) return [y];
  const { mean, variance } = moments(net, call.operand(0), axes);
  const inverseDeviation = net.div(1, net.apply("sqrt", net.add(variance, options.epsilon)));
  return [y, computed("float32", mean), computed("float32", inverseDeviation)];
}

export const normalisations: Record<string, Operator> = {
  BatchNormalization: {
    arity: [5, 5],
    attributes: ["epsilon", "is_test", "momentum", "spatial", "training_mode"],
    build: batchNormalization,
  },
  InstanceNormalization: {
    arity: [3, 3],
    attributes: ["epsilon"],
    build(call) {
      channelled(call);
      const options = { scale: call.operand(1), bias: call.operand(2), epsilon: epsilonOf(call) };
      return call.builder.layer(call.input(), (net, x) => net.instanceNorm(x, options));
    },
  },
  GroupNormalization: { arity: [3, 3], attributes: ["epsilon", "num_groups", "stash_type"], build: groupNormalization },
  LayerNormalization: {
    arity: [2, 3],
    attributes: ["axis", "epsilon", "stash_type"],
    note: "Also gives Mean and InvStdDev",
    build: layerNormalization,
  },
  LRN: {
    arity: [1, 1],
    attributes: ["alpha", "beta", "bias", "size"],
    build(call) {
      const [alpha, beta, bias] = [call.float("alpha", 1e-4), call.float("beta", 0.75), call.float("bias", 1)];
      return call.builder.layer(call.input(), (net, x) => net.lrn(x, { size: call.int("size"), alpha, beta, bias }));
    },
  },
};
