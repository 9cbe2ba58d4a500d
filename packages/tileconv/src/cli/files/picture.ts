import sharp from "sharp";
import { messageOf } from "../errors.js";

/** 16384 × 16384. */
const MAX_PIXELS = 2 ** 28;

export interface PictureSize {
  readonly width: number;
  readonly height: number;
}

/** A picture file whose pixels have not been decoded yet. Its size is the upright one, after EXIF rotation. */
export interface Picture extends PictureSize {
  readonly bytes: Uint8Array;
  readonly hasAlpha: boolean;
  readonly sixteenBit: boolean;
}

/** Interleaved samples from 0 to `white`, row by row. */
export interface Pixels extends PictureSize {
  readonly channels: 1 | 3;
  readonly samples: Uint8Array | Uint8ClampedArray | Uint16Array;
  readonly white: number;
}

async function decoding<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const reason = messageOf(error);
    if (!reason.includes("unsupported image format"))
      throw new Error(`the picture is damaged (${reason.split("\n")[0]})`);
    throw new Error("it is not a picture (PNG, JPEG, WebP, AVIF, TIFF or GIF), nor named as a .npy or .pb tensor");
  }
}

export async function openPicture(bytes: Uint8Array): Promise<Picture> {
  const { autoOrient, hasAlpha, depth } = await decoding(() => sharp(bytes, { limitInputPixels: false }).metadata());
  const { width, height } = autoOrient;
  if (width * height > MAX_PIXELS) {
    throw new RangeError(`the picture is ${width}x${height}, and the limit is ${MAX_PIXELS} pixels`);
  }
  return { bytes, width, height, hasAlpha, sixteenBit: depth === "ushort" };
}

/** The picture's colours at its own size or stretched to another, without its alpha channel. */
export async function decodePixels(picture: Picture, size: PictureSize, channels: 1 | 3): Promise<Pixels> {
  const { sixteenBit } = picture;
  const space = sixteenBit ? { 1: "grey16", 3: "rgb16" } : { 1: "b-w", 3: "srgb" };
  // sharp takes a 16-bit picture with a profile to Display P3 instead of sRGB, so those keep their stored values.
  const bytes = await decoding(() =>
    sharp(picture.bytes, { autoOrient: true, limitInputPixels: MAX_PIXELS, ignoreIcc: sixteenBit })
      .resize({ width: size.width, height: size.height, fit: "fill" })
      .removeAlpha()
      .toColourspace(space[channels])
      .raw({ depth: sixteenBit ? "ushort" : "uchar" })
      .toBuffer(),
  );
  const samples = sixteenBit ? new Uint16Array(bytes.buffer, bytes.byteOffset, bytes.length / 2) : bytes;
  return { width: size.width, height: size.height, channels, samples, white: sixteenBit ? 65535 : 255 };
}

export type PictureFormat = "png" | "jpeg" | "webp" | "tiff" | "avif";

/** Encodes 8-bit pixels, with the transparency of `alphaOf`, stretched to fit, where the format can hold it. */
export async function encodePicture(pixels: Pixels, format: PictureFormat, alphaOf?: Picture): Promise<Uint8Array> {
  const { width, height, channels } = pixels;
  let image = sharp(pixels.samples, { raw: { width, height, channels }, limitInputPixels: false });
  if (alphaOf?.hasAlpha && channels === 3 && format !== "jpeg") {
    const alpha = await sharp(alphaOf.bytes, { autoOrient: true, limitInputPixels: MAX_PIXELS })
      .resize({ width, height, fit: "fill" })
      .extractChannel("alpha")
      .raw()
      .toBuffer();
    image = image.joinChannel(alpha, { raw: { width, height, channels: 1 }, limitInputPixels: false });
  }
  const lossy = format === "jpeg" || format === "webp" || format === "avif";
  return image
    .toColourspace(channels === 1 ? "b-w" : "srgb")
    .toFormat(format, lossy ? { quality: 95 } : format === "tiff" ? { compression: "lzw" } : {})
    .toBuffer();
}
