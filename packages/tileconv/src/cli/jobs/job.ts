import { type ConvParams, resolveParams } from "@tileconv/planner";
import { quoted, within } from "../errors.js";
import type { Layer } from "../layers/layer.js";
import type { LayerPass } from "../settings.js";

/** One pass of a convolution. It leaves out the layer's name, so that equal layers make equal jobs. */
export interface ConvJob {
  readonly params: ConvParams;
  readonly options: LayerPass["options"];
}

export function convJob({ layer, options }: LayerPass): ConvJob {
  return { params: resolveParams({ ...layer.params, name: undefined }), options };
}

/** Puts the layer's name back into a job's error. */
export function forLayer<T>({ name }: Layer, result: Promise<T>): Promise<T> {
  return within(`layer ${quoted(name)}`, () =>
    result.catch((error: Error) => {
      throw new Error(error.message.replace(/^convolution: /, ""), { cause: error });
    }),
  );
}
