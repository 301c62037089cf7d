import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { writeNodePools } from "./inputs.ts";
import { type Pair, sideBySide, timeCli } from "./measure.ts";
import { BUILT_CLI, inScratchCopy, KARPENTER_EXAMPLE } from "./scratch.ts";

const RELEASE = "8af4022";
/** These ratios lie nearer to their targets than the others do, so they need more rounds. */
const MS_PER_ROW = 45_000;
const HTTP_ROUTE = "config/crd/experimental/gateway.networking.k8s.io_httproutes.yaml";

function git(...args: string[]): Buffer {
  return execFileSync("git", args, { maxBuffer: 2 ** 28 });
}

/** The release's single file, built from git with the packages that it had. */
function buildRelease(): string {
  const folder = resolve("node_modules/.cache", `release-${RELEASE}`);
  const cli = join(folder, BUILT_CLI);
  if (existsSync(cli)) return cli;
  mkdirSync(folder, { recursive: true });
  execFileSync("tar", ["-x"], { cwd: folder, input: git("archive", RELEASE) });
  execFileSync("npm", ["ci", "--ignore-scripts"], { cwd: folder, stdio: "pipe" });
  execFileSync(process.execPath, ["scripts/build.mjs", "--cli-only"], { cwd: folder, stdio: "pipe" });
  return cli;
}

/** The present build against the release. `gatewayApi` is a clone of kubernetes-sigs/gateway-api, for `diff`. */
export function benchRelease(gatewayApi: string | undefined): Promise<(Pair & { must: number })[]> {
  const release = buildRelease();
  return inScratchCopy(KARPENTER_EXAMPLE, [], (folder) => {
    const compare = (work: string, must: number, args: readonly string[]): Pair & { must: number } => {
      const [oursMs, peerMs] = sideBySide(
        () => timeCli(folder, args),
        () => timeCli(folder, args, release),
        MS_PER_ROW,
      );
      return { work, peer: RELEASE, oursMs, peerMs, must };
    };
    const validate = (count: number, perFile: number): string[] => [
      ...["validate", "--crds", "expected/crds"],
      writeNodePools(folder, count, perFile),
    ];
    const route = (clone: string, tag: string): string => {
      writeFileSync(join(folder, `${tag}.yaml`), git("-C", clone, "show", `${tag}:${HTTP_ROUTE}`));
      return `${tag}.yaml`;
    };
    const routes = gatewayApi && [route(gatewayApi, "v1.3.0"), route(gatewayApi, "v1.4.0")];
    return [
      compare("`validate`, one manifest", 2, validate(1, 1)),
      compare("`validate`, 2,000", 1.6, validate(2000, 2000)),
      compare("`validate`, 20,000 in 2,000 files", 1.5, validate(20_000, 10)),
      compare(`\`generate\` on ${KARPENTER_EXAMPLE}`, 1.5, ["generate"]),
      ...(routes
        ? [compare("`diff` of HTTPRoute, experimental 1.3 to 1.4", 1.5, ["diff", "--fail-on", "never", ...routes])]
        : []),
    ];
  });
}
