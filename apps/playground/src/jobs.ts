type Reply<Result> = { readonly result: Result } | { readonly error: string };

/** In a worker: answers each job that the page posts. */
export function answerJobs<Job, Result>(work: (job: Job) => Result | Promise<Result>): void {
  self.onmessage = async ({ data }: MessageEvent<Job>) => {
    try {
      postMessage({ result: await work(data) });
    } catch (error) {
      postMessage({ error: (error as Error).message });
    }
  };
}

interface Panel<Result> {
  /** Holds a `.status` and a `.content`. */
  readonly section: HTMLElement;
  readonly busyText: string;
  startWorker(): Worker;
  render(result: Result): Node[];
}

/** In the page: runs jobs on a worker and shows the last one's result. A new job ends the one in hand. */
export function jobRunner<Job, Result>({ section, busyText, startWorker, render }: Panel<Result>): (job: Job) => void {
  let worker: Worker | undefined;

  function show(state: "busy" | "done" | "failed", status: string, content?: Node[]): void {
    section.dataset.state = state;
    section.querySelector(".status")?.replaceChildren(status);
    if (content) section.querySelector(".content")?.replaceChildren(...content);
  }

  function stopWorker(): void {
    worker?.terminate();
    worker = undefined;
  }

  return (job) => {
    if (section.dataset.state === "busy") stopWorker();
    worker ??= startWorker();
    worker.onmessage = ({ data }: MessageEvent<Reply<Result>>) =>
      "error" in data ? show("failed", data.error, []) : show("done", "", render(data.result));
    worker.onerror = ({ message }) => {
      stopWorker();
      show("failed", message ?? "The page's worker could not start.", []);
    };
    show("busy", busyText);
    worker.postMessage(job);
  };
}
