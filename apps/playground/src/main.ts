import { byId } from "./dom.js";
import { layerView } from "./layer/view.js";
import { modelView } from "./model/view.js";

const views = { model: modelView(), layer: layerView() };

function showView(): void {
  const shown = location.hash === "#layer" ? "layer" : "model";
  for (const name of Object.keys(views)) byId(`${name}-view`).hidden = name !== shown;
  for (const link of document.querySelectorAll<HTMLAnchorElement>("nav a")) {
    link.ariaCurrent = String(link.hash === `#${shown}`);
  }
  views[shown].start();
}

addEventListener("hashchange", showView);
showView();

function onDrag(event: DragEvent): void {
  event.preventDefault();
  document.body.classList.toggle("dragging", event.type === "dragover");
}

addEventListener("dragover", onDrag);
addEventListener("dragleave", onDrag);
addEventListener("drop", (event) => {
  onDrag(event);
  views.model.take([...(event.dataTransfer?.files ?? [])]);
  location.hash = "#model";
});
