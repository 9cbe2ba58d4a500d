/** A worker, as its pool sees it. It never keeps a process alive. */
export interface WorkerHandle {
  post(message: unknown): void;
  terminate(): void;
}

export interface WorkerEvents {
  onReady(): void;
  /** The worker failed to start, threw or ended. It may be called more than once. */
  onDeath(reason: string): void;
}

/** The pool, as a worker sees it. */
export interface PoolHandle {
  ready(): void;
  fail(reason: string): void;
}

/** A worker posts `true` once it is ready, and a string if it fails. */
export function dispatch(reply: unknown, events: WorkerEvents): void {
  if (reply === true) events.onReady();
  else events.onDeath(`${reply}`);
}

export function poolHandle(post: (reply: true | string) => void): PoolHandle {
  return { ready: () => post(true), fail: post };
}
