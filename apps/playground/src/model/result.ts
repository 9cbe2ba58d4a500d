import { digits, element, factList } from "../dom.js";
import type { ModelResult, ShownTensor } from "./worker.js";

/** A picture narrower than this is shown larger than it is, and then with its pixels sharp. */
const COARSE_WIDTH = 400;

function save(canvas: HTMLCanvasElement, name: string): void {
  element("a", { href: canvas.toDataURL(), download: `${name}.png` }).click();
}

function row(tag: "th" | "td", ...cells: (string | Node)[]): HTMLElement {
  return element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
}

function layerTable(slowest: ModelResult["slowest"]): HTMLElement {
  const rows = slowest.map(({ name, kind, shape, share }) => {
    const bar = element(
      "span",
      {},
      element("progress", { value: share, max: slowest[0].share || 1 }),
      `${(100 * share).toFixed(0)}%`,
    );
    return row("td", name, kind, shape.join("×"), bar);
  });
  const head = row("th", "Layer", "Runs as", "Result", "Share of the first run");
  return element("figure", {}, element("figcaption", {}, "The slowest layers"), element("table", {}, head, ...rows));
}

function tensorFigure(role: string, { name, shape, picture, largest = [] }: ShownTensor): HTMLElement {
  const caption = element("figcaption", {}, `${role} “${name}”, ${shape.join("×")}`);
  if (!picture) {
    const rows = largest.map(({ index, value }) => row("td", String(index), digits(value)));
    return element("figure", {}, caption, element("table", {}, row("th", "Index", "Largest values"), ...rows));
  }
  const { width, height } = picture;
  const canvas = element("canvas", { width, height, className: width < COARSE_WIDTH ? "coarse" : "" });
  canvas.getContext("2d")?.putImageData(picture, 0, 0);
  caption.append(element("a", { href: "#model", onclick: () => save(canvas, name) }, "Save"));
  return element("figure", {}, caption, canvas);
}

export function renderResult({ input, outputs, compileMs, runMs, macs, slowest }: ModelResult): Node[] {
  const figures = factList("figures", [
    ["Best run", `${digits(runMs)} ms`],
    ["Counted as direct convolution", `${digits((2 * macs) / Math.max(runMs, 0.005) / 1e6)} GFLOP/s`],
    ["Multiply-accumulates", macs.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 })],
    ["Planning and compiling", `${digits(compileMs)} ms`],
  ]);
  const tensors = [tensorFigure("Input", input), ...outputs.map((output) => tensorFigure("Output", output))];
  return [figures, element("div", { className: "pictures" }, ...tensors), layerTable(slowest)];
}
