import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { type Browser, chromium, type Page } from "playwright-core";
import type { Entrant } from "../contest.js";
import type { Answer } from "../engines/engine.js";
import type * as pageTasks from "./page.js";
import { servePage } from "./server.js";

declare const tasks: typeof pageTasks;

/** A page cannot tell when its threads have stopped spinning and compiling, so each step is followed by a pause. */
const SETTLE_MS = { load: 2000, turn: 300 };

/** A contestant in a headless Chromium of its own. */
export function browserEntrant(executablePath: string): Entrant {
  let server: Server | undefined;
  let browser: Browser | undefined;
  let page: Page;
  return {
    async load({ path, ...job }) {
      const answer: Answer = {};
      server = await servePage(path, answer);
      browser = await chromium.launch({ executablePath });
      page = await browser.newPage();
      await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
      const times = await page.evaluate((sent) => tasks.load(sent), job);
      return sleep(SETTLE_MS.load, { ...times, answer });
    },
    turn: async () => sleep(SETTLE_MS.turn, await page.evaluate(() => tasks.turn())),
    async stop() {
      await browser?.close();
      server?.close();
    },
  };
}
