import { rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { BUILT_CLI, CRD_GENERATE, filesIn, inWorkshop, runNode } from "./models/workshop.ts";

const ROUNDS = 5;

function median(times: readonly number[]): number {
  return times.toSorted((a, b) => a - b)[Math.floor(times.length / 2)] as number;
}

/** All of `generate` against crd-generate's models alone: whole processes in turn, each with no output yet. */
export async function benchModels(
  cli: string = BUILT_CLI,
): Promise<{ work: string; peer: string; oursMs: number; peerMs: number }[]> {
  return inWorkshop("gateway-api", [CRD_GENERATE], (folder) => {
    const time = (script: string, args: readonly string[]): number => {
      for (const output of ["out", "crdsmith.lock"]) rmSync(join(folder, output), { recursive: true, force: true });
      const start = performance.now();
      runNode(folder, script, args);
      return performance.now() - start;
    };
    const peerArgs = ["--input", ...filesIn(join(folder, "crds")), "--output", "out"];
    const rounds = Array.from({ length: ROUNDS }, () => ({
      ours: time(resolve(cli), ["generate"]),
      peer: time("node_modules/.bin/crd-generate", peerArgs),
    }));
    return [
      {
        work: "`generate` on `gateway-api`",
        peer: "crd-generate, the models alone",
        oursMs: median(rounds.map(({ ours }) => ours)),
        peerMs: median(rounds.map(({ peer }) => peer)),
      },
    ];
  });
}
