import { type Picture, readPicture } from "../picture.js";
import { sceneSvg } from "./scene.js";

export function drawTestPicture(): Promise<Picture> {
  return readPicture(Buffer.from(sceneSvg()));
}
