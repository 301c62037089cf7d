import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { LIMITS } from "../generator/yaml/limits.ts";
import { writeCrdsConfig, writeLabelsConfig, writeNodePools } from "./inputs.ts";
import { inTurn, timeCli } from "./measure.ts";
import { BUILT_CLI, inScratchCopy, KARPENTER_EXAMPLE } from "./scratch.ts";

export interface Growth {
  work: string;
  smallMs: number;
  largeMs: number;
}

export interface Footprint {
  work: string;
  ms: number;
  megabytes: number;
}

const VALIDATE = ["validate", "--crds", "expected/crds"];
const REPORT_MEMORY = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

export function benchGrowth(): Promise<Growth[]> {
  return inScratchCopy(KARPENTER_EXAMPLE, [], (folder) => {
    const compare = (work: string, size: number, argsFor: (size: number) => string[]): Growth => {
      const [small, large] = [argsFor(size), argsFor(size * 10)];
      const [smallMs, largeMs] = inTurn([() => timeCli(folder, small), () => timeCli(folder, large)]);
      return { work: `${work}, from ${size.toLocaleString("en")}`, smallMs, largeMs };
    };
    return [
      compare("CRDs in `generate`", 10, (size) => ["generate", "--config", writeCrdsConfig(folder, size)]),
      compare("Labels in `generate`", 100, (size) => ["generate", "--config", writeLabelsConfig(folder, size)]),
      compare("Manifests in `validate`", 2000, (size) => [...VALIDATE, writeNodePools(folder, size, 10)]),
    ];
  });
}

function footprint(folder: string, work: string, args: readonly string[], wantedStatus: number): Footprint {
  const start = performance.now();
  const options = { cwd: folder, encoding: "utf8", maxBuffer: 2 ** 28 } as const;
  const { status, stderr } = spawnSync(
    process.execPath,
    ["--import", REPORT_MEMORY, resolve(BUILT_CLI), ...args],
    options,
  );
  if (status !== wantedStatus) throw new Error(`${work}: exit ${status}\n${stderr}`);
  return { work, ms: performance.now() - start, megabytes: (Number(stderr.trim().split("\n").at(-1)) * 1024) / 1e6 };
}

export function benchMemory(): Promise<Footprint[]> {
  return inScratchCopy(KARPENTER_EXAMPLE, [], (folder) => {
    const validate = (where: string, perFile: number): Footprint =>
      footprint(
        folder,
        `Validating 20,000 manifests in ${where}`,
        [...VALIDATE, writeNodePools(folder, 20_000, perFile)],
        0,
      );
    return [validate("one file", 20_000), validate("as many files", 1)];
  });
}

export function benchRefusals(): Promise<Footprint[]> {
  return inScratchCopy(KARPENTER_EXAMPLE, [], (folder) => {
    const refuse = (work: string, text: string, args = [...VALIDATE, "input.yaml"]): Footprint => {
      writeFileSync(join(folder, "input.yaml"), text);
      return footprint(folder, `Refusing ${work}`, args, 1);
    };
    const bomb = Array.from({ length: 30 }, (_, level) => `a${level + 1}: &a${level + 1} [${`*a${level},`.repeat(9)}]`);
    const longRule = `crds: crds\nrules: [{ kinds: [NodePool], path: spec, rule: ${"true && ".repeat(200_000)}true }]`;
    return [
      refuse("a file that is too large", "#".repeat(LIMITS.fileBytes + 1)),
      refuse("a million levels of nesting", "[".repeat(1_000_000)),
      refuse("aliases that expand to 9³⁰ values", ["a0: &a0 x", ...bomb].join("\n")),
      refuse("a rule of 1.6 million characters", longRule, ["generate", "--config", "input.yaml"]),
    ];
  });
}
