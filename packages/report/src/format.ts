/** Three significant digits without trailing zeros, or all of a larger number's whole part. */
export function digits(value: number): string {
  return Math.abs(value) >= 100 ? count(value) : String(Number(value.toPrecision(3)));
}

export function count(value: number): string {
  return Math.round(value).toLocaleString("en-US");
}

function scaled(value: number, step: number, units: readonly string[]): string {
  let power = 0;
  while (power < units.length - 1 && Math.abs(value) >= step ** (power + 1)) power++;
  return `${digits(value / step ** power)} ${units[power]}`;
}

export function bytes(value: number): string {
  return scaled(value, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);
}

export function duration(seconds: number): string {
  return scaled(seconds * 1e9, 1000, ["ns", "µs", "ms", "s"]);
}

export function flops(perSecond: number): string {
  return scaled(perSecond, 1000, ["FLOP/s", "kFLOP/s", "MFLOP/s", "GFLOP/s", "TFLOP/s", "PFLOP/s"]);
}

export function percent(fraction: number): string {
  return `${(100 * fraction).toFixed(fraction > 0 && fraction < 0.0995 ? 1 : 0)}%`;
}

/** "12% more", "3.1× as much", "40% less" or "the same". */
export function change(value: number, before: number): string {
  if (value === before) return "the same";
  if (before === 0) return "up from none";
  const ratio = value / before;
  if (ratio >= 2) return `${digits(ratio)}× as much`;
  return ratio > 1 ? `${percent(ratio - 1)} more` : `${percent(1 - ratio)} less`;
}

/** Cuts the front off a long name, since exporters' names differ at their ends. */
export function shortName(name: string, most = 28): string {
  return name.length > most ? `…${name.slice(1 - most)}` : name;
}
