import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import type { Reply, Request, TaskModules } from "./child.js";

type Task<Module extends keyof TaskModules, Name extends keyof TaskModules[Module]> = Extract<
  TaskModules[Module][Name],
  (argument: never) => unknown
>;

/** A fresh Node process that runs the functions of one module of `tasks/`, one at a time. */
export class TaskProcess<Module extends keyof TaskModules> {
  readonly #module: Module;
  readonly #child: ChildProcess;
  readonly #ended: Promise<Reply>;

  constructor(module: Module, node = process.execPath) {
    this.#module = module;
    this.#child = fork(new URL("./child.js", import.meta.url), { execPath: node, serialization: "advanced" });
    this.#ended = once(this.#child, "exit").then(
      ([code, signal]) => ({ error: `the process ended with ${signal ?? `status ${code}`}` }),
      (error: Error) => ({ error: error.message }),
    );
  }

  async call<Name extends keyof TaskModules[Module] & string>(
    task: Name,
    ...[argument]: Parameters<Task<Module, Name>>
  ): Promise<Awaited<ReturnType<Task<Module, Name>>>> {
    const answered = new Promise<Reply>((resolve) => this.#child.once("message", resolve));
    // A failure to send means that the process has gone, which `#ended` reports.
    this.#child.send({ module: this.#module, task, argument } satisfies Request, () => {});
    const reply = await Promise.race([answered, this.#ended]);
    if ("error" in reply) throw new Error(reply.error);
    return reply.result as Awaited<ReturnType<Task<Module, Name>>>;
  }

  async stop(): Promise<void> {
    this.#child.kill();
    await this.#ended;
  }
}

/** Runs `use` on a process of its own. */
export async function inProcess<Module extends keyof TaskModules, Result>(
  module: Module,
  use: (tasks: TaskProcess<Module>) => Promise<Result>,
): Promise<Result> {
  const tasks = new TaskProcess(module);
  try {
    return await use(tasks);
  } finally {
    await tasks.stop();
  }
}
