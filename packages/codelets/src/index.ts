export { roundTo } from "./rounding.js";
