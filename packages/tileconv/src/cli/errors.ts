import { getSystemErrorMap } from "node:util";

/** The cause of a failure in words: "no such file or directory" rather than a code and a system call. */
export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const { errno } = error as NodeJS.ErrnoException;
  return (errno !== undefined && getSystemErrorMap().get(errno)?.[1]) || error.message;
}

/** `error`, told as having happened in `place`: a file, a line or a layer. */
export function errorIn(place: string, error: unknown): Error {
  return new Error(`${place}: ${messageOf(error)}`, { cause: error });
}

/** Runs `work`, and names `place` in any error that it throws or rejects with. */
export function within<T>(place: string, work: () => T): T {
  const fail = (error: unknown): never => {
    throw errorIn(place, error);
  };
  try {
    const result = work();
    return result instanceof Promise ? (result.catch(fail) as T) : result;
  } catch (error) {
    return fail(error);
  }
}

/** A user's text, quoted and short enough for a message. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);
}
