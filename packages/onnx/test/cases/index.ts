import { elementwise } from "./elementwise.js";
import { layers } from "./layers.js";
import { movement } from "./movement.js";
import { resizes } from "./resize.js";

/** For each operator, a function that draws a model around it on a `Sketch` and returns the outputs' names. */
export const cases = { ...layers, ...elementwise, ...movement, ...resizes };
