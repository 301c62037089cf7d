import { type Diagnostic, InputError, warning } from "../../common/diagnostic.ts";
import { groupBy } from "../../common/group.ts";
import type { Json } from "../../common/json.ts";
import { counted, truncate } from "../../common/wording.ts";
import { parseConfig } from "../../config/parse.ts";
import type { ConfigFile } from "../../config/shape.ts";
import { UnreadableTemplate } from "../../emit/read-template.ts";
import { type Build, buildCrds } from "../../workspace/build.ts";
import type { FileChange } from "../../workspace/file-change.ts";
import { displayName } from "../../workspace/paths.ts";
import { type Project, resolvePath } from "../../workspace/project.ts";
import { printYaml } from "../../yaml/print.ts";
import { planChanges } from "../generate/changes.ts";
import { createCrdEmitter } from "../generate/crd-files.ts";
import { planOutputs } from "../generate/outputs.ts";
import type { GivenTemplate } from "./files.ts";
import { type ChartCrd, helmOutputFor, isSameTemplate, type KnownCrd, readChartCrds } from "./helm.ts";

/** Where the new config will be. */
export type Home = Pick<Project, "host" | "file" | "root">;

export function printConfig(written: ConfigFile): string {
  return Object.entries(written)
    .map(([key, section]) => printYaml({ [key]: section as Json }))
    .join("\n");
}

/** Runs a config as `generate` would, short of writing. Returns what `use` makes of it, or the first error. */
export async function trial<T>(
  home: Home,
  written: ConfigFile,
  use: (project: Project, build: Build) => T | Promise<T>,
): Promise<T | Diagnostic> {
  try {
    const project = { ...home, ...parseConfig(home.file, printConfig(written)) };
    return await use(project, await buildCrds(project));
  } catch (thrown) {
    if (!(thrown instanceof InputError)) throw thrown;
    return thrown.diagnostics[0] as Diagnostic;
  }
}

export function asInitWarning({ message, file, line, column, sourceLine, field }: Diagnostic, more = 0): Diagnostic {
  const text = `\`generate\` will object: ${message}${more > 0 ? ` (and ${counted(more, "more error")})` : ""}`;
  return warning("not-expressed", text, { file, line, column, sourceLine, field });
}

const MOST_LINES_SHOWN = 10;

/** The lines that a change takes away, comments and Helm text first, since the config holds the rest. */
function lostLines({ before = "", after = "" }: FileChange): { line: number; text: string }[] {
  const kept = groupBy(after.split("\n"), (text) => text.trim());
  const lines = before.split("\n").map((text, index) => ({ line: index + 1, text: text.trim() }));
  const lost = lines.filter(({ text }) => text !== "" && kept.get(text)?.pop() === undefined);
  const isByHand = ({ text }: { text: string }): boolean => /(?:^|\s)#|\{\{/.test(text);
  return [...lost.filter(isByHand), ...lost.filter((one) => !isByHand(one))];
}

/** A warning for each file that the first `generate` will refuse to replace, with what `--force` would lose. */
export async function forceWarnings(home: Home, written: ConfigFile): Promise<Diagnostic[]> {
  const found = await trial(home, written, async (project, build) => {
    const { changes, foreign } = await planChanges(project, build, (await planOutputs(project, build)).files, []);
    return changes.flatMap((change) => {
      const file = displayName(home.host, change.path);
      if (!foreign.some((one) => one.file === file)) return [];
      const lost = lostLines(change);
      const shown = lost.slice(0, MOST_LINES_SHOWN).map(({ line, text }) => `\n${line}: ${truncate(text, 160)}`);
      const more = lost.length > shown.length ? "\nand more, which `generate --check` shows" : "";
      const loss =
        lost.length > 0
          ? `rewrites or drops ${counted(lost.length, "line")}:${shown.join("")}${more}`
          : "keeps every line";
      return warning("needs-force", `the first \`generate\` needs --force to replace ${file}, and ${loss}`, {
        file,
        line: lost[0]?.line ?? 1,
        hint: "Move any comment that you want to keep to the input or the config, then run `generate --force` once.",
      });
    });
  });
  return Array.isArray(found) ? found : [];
}

/** The paths of the templates that a build does not give back; or the error that the config's own text causes. */
function lostTemplates(project: Project, build: Build, crds: readonly ChartCrd[]): string[] | Diagnostic {
  const refusal = build.diagnostics.find(({ severity, file }) => severity === "error" && file === project.file);
  if (refusal) return refusal;
  const filesOf = createCrdEmitter(project, build.inputs);
  const files = build.outputs
    .filter(({ output }) => output.helm)
    .flatMap((built) => filesOf(built).map((file) => ({ ...file, folder: built.output })));
  const ours = groupBy(files, ({ folder, path }) => project.host.path.join(resolvePath(project, folder), path));
  return [...groupBy(crds, ({ path }) => path)].flatMap(([path, [theirs]]) => {
    const [file, second] = ours.get(path) ?? [];
    return file && !second && isSameTemplate(file.text, theirs?.manifests ?? []) ? [] : path;
  });
}

/** Adds to the config the `output.helm` for those templates that it then gives back. Each other one is a warning. */
export async function adoptTemplates(
  home: Home,
  written: ConfigFile,
  templates: readonly GivenTemplate[],
  known: readonly KnownCrd[],
): Promise<Diagnostic[]> {
  const { host, root } = home;
  const reasons = new Map<string, string>();
  const read = templates.flatMap(({ path, text }) => {
    try {
      return readChartCrds(path, text, known);
    } catch (thrown) {
      if (!(thrown instanceof UnreadableTemplate)) throw thrown;
      reasons.set(path, thrown.message);
      return [];
    }
  });
  const all = known.map(({ crd }) => crd);
  for (let crds = read; crds.length > 0; crds = read.filter(({ path }) => !reasons.has(path))) {
    const output = { ...written.output, helm: helmOutputFor(host, crds, all, root) };
    const lost = await trial(home, { ...written, output }, (project, build) => lostTemplates(project, build, crds));
    if (!Array.isArray(lost)) for (const { path } of crds) reasons.set(path, lost.message);
    else if (lost.length > 0) for (const path of lost) reasons.set(path, "its Helm text would come out otherwise");
    else {
      written.output = output;
      break;
    }
  }
  return [...reasons].map(([path, reason]) =>
    warning("not-expressed", `the config does not write this template: ${reason}`, {
      file: displayName(host, path),
      line: 1,
      hint: "Add it to output.helm by hand, or keep the script that writes it.",
    }),
  );
}
