// Enlarges a picture four times with a pretrained network, then runs one of its layers on a modelled IPU.
import { resolve } from "node:path";
import { compileNetwork } from "@tileconv/nn";
import { showLayerOnChip } from "./enlarger/layer-on-chip.js";
import { enlargerNetwork } from "./enlarger/network.js";
import { drawTestPicture } from "./enlarger/test-picture.js";
import { readWeights } from "./enlarger/weights.js";
import { type Picture, readPicture, writePicture } from "./picture.js";

async function choosePicture(path?: string): Promise<Picture> {
  if (path === undefined) {
    const drawn = await drawTestPicture();
    console.log(`Drew ${await writePicture("original.png", drawn)}`);
    return drawn;
  }
  // A package manager runs scripts in the repository's root, and keeps the user's own folder in INIT_CWD.
  return readPicture(resolve(process.env.INIT_CWD ?? "", path)).catch((error: Error) => {
    throw new Error(`cannot read ${path} as a picture: ${error.message.split("\n")[0]}`);
  });
}

async function enlarge(path?: string): Promise<void> {
  const picture = await choosePicture(path);
  const weightsOf = readWeights();

  const start = performance.now();
  const model = await compileNetwork(enlargerNetwork(picture.shape, weightsOf));
  const compiled = performance.now();
  const { enlarged } = await model.run({ picture });
  const runMs = performance.now() - compiled;
  model.dispose();

  const size = ({ shape }: Picture): string => `${shape[3]}×${shape[2]}`;
  console.log(`Enlarged ${size(picture)} to ${size(enlarged)} in ${await writePicture("enlarged.png", enlarged)}
  back end  ${model.backend}
  compile   ${(compiled - start).toFixed(0)} ms
  run       ${runMs.toFixed(0)} ms, ${((2 * model.macs) / runMs / 1e6).toFixed(0)} GFLOP/s counted as for direct convolution`);

  await showLayerOnChip(picture, weightsOf);
}

await enlarge(process.argv[2]).catch((error: Error) => {
  console.error(`error: ${error.message}`);
  process.exitCode = 1;
});
