import { type Advance, type Footprint, stridedFootprint } from "@tileconv/graph";

/** All that an area touches as loops advance it, moved by `shiftElems`. */
export function overTrips(area: Footprint, advances: readonly Advance[], shiftElems = 0): Footprint {
  const trips = advances.map(({ loop, strideElems }) => ({ count: loop.count, stride: strideElems }));
  return stridedFootprint(area.begin + shiftElems, [{ count: area.runElems, stride: 1 }, ...area.repeats, ...trips]);
}
