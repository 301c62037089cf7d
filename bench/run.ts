// Prints the tables of docs/speed.md and docs/mistakes.md, and exits 1 if a target is missed.
// Name sections to run only those: `npm run bench -- peers growth`.
import { cpus } from "node:os";
import { benchCel } from "./cel.ts";
import { benchGenerate, benchModels, benchValidate } from "./commands.ts";
import { benchGrowth, benchMemory, benchRefusals, type Footprint } from "./growth.ts";
import { benchGrowthCases } from "./growth-cases.ts";
import type { Pair } from "./measure.ts";
import { benchMistakes } from "./models/table.ts";
import { benchRelease } from "./release.ts";
import { HAS_SHARED } from "./scratch.ts";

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

async function release(): Promise<string> {
  const clone = process.env.GATEWAY_API;
  const rows = (await benchRelease(clone)).map((pair) => row(pair, pair.must));
  const note = "\n\nLeft out: `diff`. Set GATEWAY_API to a clone of kubernetes-sigs/gateway-api, with its tags.";
  return table(PAIR_HEADER, rows) + (clone ? "" : note);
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
  const many = await benchMemory();
  const refusals = (await benchRefusals()).map((one) => [
    ...cells(one),
    target("2 s, 512 MB", one.ms <= 2000 && one.megabytes <= 512),
  ]);
  return table(
    ["Work", "Time", "Peak memory", "At most"],
    [[...cells(many), target("300 MB", many.megabytes < 300)], ...refusals],
  );
}

const SECTIONS: Record<string, () => Promise<string>> = { release, peers, growth, limits, mistakes: benchMistakes };
const NEED_SHARED = ["peers", "mistakes"];
const asked = process.argv.slice(2);

// Reading the certificates would add a tenth of a second to the start of every Node.
delete process.env.NODE_EXTRA_CA_CERTS;

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}`);
for (const name of asked.length > 0 ? asked : Object.keys(SECTIONS)) {
  const section = SECTIONS[name];
  if (!section) throw new Error(`no section "${name}"; there are ${Object.keys(SECTIONS).join(", ")}`);
  const isLeftOut = !HAS_SHARED && NEED_SHARED.includes(name);
  console.log(`\n${isLeftOut ? `Left out, since there is no ../shared: ${name}.` : await section()}`);
}
