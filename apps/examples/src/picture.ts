import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import sharp from "sharp";

/** Red, green and blue planes with samples from 0 to 255: `[1, 3, height, width]`. */
export interface Picture {
  readonly data: Float32Array;
  readonly shape: readonly number[];
}

/** Reads a file, or the bytes of one, in any format that sharp knows. */
export async function readPicture(source: string | Buffer): Promise<Picture> {
  const decoder = sharp(source).autoOrient().flatten({ background: "white" }).toColourspace("srgb");
  const { data: pixels, info } = await decoder.raw().toBuffer({ resolveWithObject: true });
  const area = info.width * info.height;
  const data = new Float32Array(3 * area);
  for (let channel = 0; channel < 3; channel++) {
    for (let i = 0; i < area; i++) data[channel * area + i] = pixels[3 * i + channel];
  }
  return { data, shape: [1, 3, info.height, info.width] };
}

/** Writes a PNG in the folder `out`, with each pixel `zoom` times as wide and high, and gives its path. */
export async function writePicture(name: string, { data, shape }: Picture, zoom = 1): Promise<string> {
  const [height, width] = shape.slice(2);
  const area = height * width;
  const pixels = new Uint8ClampedArray(3 * area);
  for (let channel = 0; channel < 3; channel++) {
    for (let i = 0; i < area; i++) pixels[3 * i + channel] = data[channel * area + i];
  }
  const path = join("out", name);
  await mkdir("out", { recursive: true });
  await sharp(pixels, { raw: { width, height, channels: 3 }, limitInputPixels: false })
    .resize({ width: zoom * width, kernel: "nearest" })
    .toFile(path);
  return path;
}
