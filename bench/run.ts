// Prints the tables of docs/speed.md and docs/mistakes.md, and exits 1 if a target is missed.
// Name sections to run only those: `npm run bench -- peers growth`.
// `--earlier FILE` names the crdsmith.mjs of a build to compare with, and `--kubeconform FILE` one that is not on PATH.
import { cpus } from "node:os";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { benchCel } from "./cel.ts";
import { benchGenerate, benchModels, benchValidate } from "./commands.ts";
import { benchEveryday, findKubeconform } from "./everyday.ts";
import { benchGrowth, benchMemory, benchRefusals, type Footprint } from "./growth.ts";
import { benchGrowthCases } from "./growth-cases.ts";
import type { Pair } from "./measure.ts";
import { benchMistakes } from "./models/table.ts";
import { HAS_SHARED } from "./scratch.ts";

/** How much of an earlier build's speed the present one must keep. */
const LEAST_KEPT = 0.9;

const { values: options, positionals: asked } = parseArgs({
  options: { earlier: { type: "string" }, kubeconform: { type: "string" } },
  allowPositionals: true,
});

function duration(ms: number): string {
  if (ms >= 1000) return `${(ms / 1000).toFixed(2)} s`;
  return ms >= 1 ? `${ms.toFixed(0)} ms` : `${(ms * 1000).toFixed(2)} µs`;
}

function target(text: string, isMet: boolean): string {
  if (!isMet) process.exitCode = 1;
  return isMet ? text : `${text}: MISSED`;
}

function table(header: readonly string[], rows: readonly string[][]): string {
  return [header, header.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");
}

const PAIR_HEADER = ["Work", "Peer", "crdsmith", "Peer's time", "Ratio", "Target"];

function row({ work, peer, oursMs, peerMs }: Pair, must: number): string[] {
  const ratio = peerMs / oursMs;
  return [work, peer, duration(oursMs), duration(peerMs), `${ratio.toFixed(1)}×`, target(`${must}×`, ratio >= must)];
}

async function everyday(): Promise<string> {
  const { earlier } = options;
  const kubeconform = options.kubeconform ? resolve(options.kubeconform) : findKubeconform();
  const rows = (await benchEveryday({ earlier, kubeconform })).map(({ work, oursMs, earlierMs, kubeconformMs }) => {
    const cells = (ms: number | undefined, least = 0): string[] =>
      ms === undefined ? ["", ""] : [duration(ms), target(`${(ms / oursMs).toFixed(2)}×`, ms / oursMs >= least)];
    return [work, duration(oursMs), ...cells(kubeconformMs), ...(earlier ? cells(earlierMs, LEAST_KEPT) : [])];
  });
  const ofEarlier = earlier ? ["Earlier build", `Ratio, at least ${LEAST_KEPT}×`] : [];
  const note = kubeconform ? "" : "\n\nLeft out: kubeconform. Put it on PATH, or name it with --kubeconform.";
  return table(["Work", "crdsmith", "kubeconform", "Ratio", ...ofEarlier], rows) + note;
}

async function peers(): Promise<string> {
  return table(PAIR_HEADER, [
    row(await benchGenerate(), 10),
    row(await benchModels(), 2),
    row(await benchValidate(), 4),
    ...(await benchCel()).map((pair) => row(pair, 1)),
  ]);
}

async function growth(): Promise<string> {
  const rows = [...(await benchGrowth()), ...(await benchGrowthCases())].map(({ work, smallMs, largeMs }) => {
    const ratio = largeMs / smallMs;
    return [work, duration(smallMs), duration(largeMs), `${ratio.toFixed(1)}×`, target("12×", ratio <= 12)];
  });
  return table(["Ten times the", "Before", "After", "Ratio", "At most"], rows);
}

async function limits(): Promise<string> {
  const cells = ({ work, ms, megabytes }: Footprint): string[] => [work, duration(ms), `${megabytes.toFixed(0)} MB`];
  const many = (await benchMemory()).map((one) => [...cells(one), target("300 MB", one.megabytes < 300)]);
  const refusals = (await benchRefusals()).map((one) => [
    ...cells(one),
    target("2 s, 512 MB", one.ms <= 2000 && one.megabytes <= 512),
  ]);
  return table(["Work", "Time", "Peak memory", "At most"], [...many, ...refusals]);
}

const SECTIONS: Record<string, () => Promise<string>> = { everyday, peers, growth, limits, mistakes: benchMistakes };
const NEED_SHARED = ["peers", "mistakes"];

// Reading the certificates would add a tenth of a second to the start of every Node.
delete process.env.NODE_EXTRA_CA_CERTS;

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}`);
for (const name of asked.length > 0 ? asked : Object.keys(SECTIONS)) {
  const section = SECTIONS[name];
  if (!section) throw new Error(`no section "${name}"; there are ${Object.keys(SECTIONS).join(", ")}`);
  const isLeftOut = !HAS_SHARED && NEED_SHARED.includes(name);
  console.log(`\n${isLeftOut ? `Left out, since there is no ../shared: ${name}.` : await section()}`);
}
