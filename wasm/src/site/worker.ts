// The other end of threads.ts. Each module is sent once, compiled, with its first job.
import { type Input, Instance } from "../instance.js";

export interface Job {
  job: number;
  instance: number;
  module?: WebAssembly.Module;
  inputs: Input[];
}

export interface Reply {
  job: number;
  response?: string;
  failure?: string;
}

const instances: Instance[] = [];

addEventListener("message", async ({ data: { job, instance, module, inputs } }: MessageEvent<Job>) => {
  if (module) instances[instance] = new Instance(async () => module);
  try {
    postMessage({ job, response: await instances[instance]?.call("respond", ...inputs) } satisfies Reply);
  } catch (error) {
    postMessage({ job, failure: (error as Error).message } satisfies Reply);
  }
});
