const QUIET_MS = 300;
const REDRAW_MS = 100;
const BAR_WIDTH = 24;
const ERASE_LINE = "\r\x1b[K";

function barLine(label: string, fraction: number, seconds: number): string {
  const filled = Math.round(fraction * BAR_WIDTH);
  const left =
    fraction > 0.02 && seconds > 1 ? `, about ${Math.ceil((seconds * (1 - fraction)) / fraction)} s left` : "";
  const bar = "█".repeat(filled) + "░".repeat(BAR_WIDTH - filled);
  return `${label} ${bar} ${Math.floor(100 * fraction)}%  ${seconds.toFixed(0)} s${left}`;
}

/** Shows the share of `work` that it reports as done, if standard error is a terminal and the work is not brief. */
export async function withProgress<T>(
  label: string,
  work: (report: (fraction: number) => void) => Promise<T>,
  stream: Pick<NodeJS.WriteStream, "isTTY" | "columns" | "write"> = process.stderr,
): Promise<T> {
  if (!stream.isTTY) return work(() => {});
  const start = Date.now();
  let fraction = 0;
  let drawnAt: number | undefined;
  const draw = (): void => {
    const now = Date.now();
    if (drawnAt === undefined ? now - start < QUIET_MS : now - drawnAt < REDRAW_MS) return;
    drawnAt = now;
    stream.write(ERASE_LINE + barLine(label, fraction, (now - start) / 1000).slice(0, (stream.columns || 80) - 1));
  };
  const timer = setInterval(draw, REDRAW_MS);
  try {
    // Work on this thread starves the timer, so a report draws too.
    return await work((done) => {
      fraction = Math.min(1, Math.max(0, done));
      draw();
    });
  } finally {
    clearInterval(timer);
    if (drawnAt !== undefined) stream.write(ERASE_LINE);
  }
}
