import { compute } from "./compute.js";

self.onmessage = ({ data }) => compute(data).then((result) => postMessage(result), reportError);
