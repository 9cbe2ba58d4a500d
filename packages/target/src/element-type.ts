/** Half and quarter are 16- and 8-bit floats. */
export type ElementType = "float" | "half" | "quarter";

/** How the eight bits of a quarter are read: an element stands for `decoded · 2^scale`. */
export interface QuarterFormat {
  readonly format: "F143" | "F152";
  /** An integer from −32 to 31. */
  readonly scale: number;
}

/** The size at which an element is counted on a chip. On the host every element is held as a float. */
export function elementBytes(type: ElementType): number {
  return type === "float" ? 4 : type === "half" ? 2 : 1;
}
