import { explainPlan, planConv } from "@tileconv/planner";
import type { ConvJob } from "./job.js";

// What worker threads run. Planning needs no engine, so the jobs that do import it when they start.

type Check = typeof import("./check.js");
type Profiles = typeof import("./profile.js");

export const plan = ({ params, options }: ConvJob) => planConv(params, options);
export const explain = ({ params, options }: ConvJob) => explainPlan(params, options);
export const check: Check["check"] = async (job) => (await import("./check.js")).check(job);
export const profilePass: Profiles["profilePass"] = async (job) => (await import("./profile.js")).profilePass(job);
export const profileNetwork: Profiles["profileNetwork"] = async (job) =>
  (await import("./profile.js")).profileNetwork(job);
export const profileTraining = async (job: Parameters<Profiles["profileTraining"]>[0]) =>
  (await import("./profile.js")).profileTraining(job);
