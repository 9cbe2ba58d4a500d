import { sceneSvg } from "../../../examples/src/enlarger/scene.js";
import { byId, element } from "../dom.js";
import { jobRunner } from "../jobs.js";
import { renderResult } from "./result.js";
import type { ModelJob, ModelResult } from "./worker.js";

/** A worker cannot draw SVG. */
async function drawScene(): Promise<ImageData> {
  const image = element("img", { src: `data:image/svg+xml,${encodeURIComponent(sceneSvg())}` });
  await image.decode();
  const { width, height } = image;
  const context = element("canvas", { width, height }).getContext("2d") as CanvasRenderingContext2D;
  context.drawImage(image, 0, 0);
  return context.getImageData(0, 0, width, height);
}

export function modelView(): { start(): void; take(files: readonly File[]): void } {
  const [form, section] = [byId<HTMLFormElement>("model-form"), byId("model-result")];
  const chosen: { picture?: File; model?: File } = {};
  const scene = drawScene();
  const submit = jobRunner<ModelJob, ModelResult>({
    section,
    busyText: "Compiling and running…",
    startWorker: () => new Worker(new URL("./worker.ts", import.meta.url), { type: "module" }),
    render: renderResult,
  });

  async function update(): Promise<void> {
    const drawn = await scene;
    if (!form.reportValidity()) return;
    submit({
      picture: chosen.picture ?? drawn,
      model: chosen.model,
      colouring: form.colouring.value,
      threads: form.threads.valueAsNumber,
      longestSide: form.longestSide.valueAsNumber,
    });
  }

  function take(files: readonly File[]): void {
    for (const file of files) {
      const role = /\.onnx$/i.test(file.name) ? "model" : "picture";
      chosen[role] = file;
      byId(`${role}-name`).textContent = file.name;
    }
    void update();
  }

  const cores = crossOriginIsolated ? navigator.hardwareConcurrency : 1;
  Object.assign(form.threads, { max: cores, value: Math.min(cores, 8), disabled: !crossOriginIsolated });
  byId("isolation").hidden = crossOriginIsolated;
  form.onchange = ({ target }) => take([...((target as HTMLInputElement).files ?? [])]);
  form.onsubmit = (event) => {
    event.preventDefault();
    void update();
  };
  return { start: () => section.dataset.state ?? update(), take };
}
