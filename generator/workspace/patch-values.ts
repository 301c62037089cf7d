import { type Diagnostic, error, warning } from "../common/diagnostic.ts";
import { isWithinOneEdit } from "../common/nearest.ts";
import { truncate } from "../common/wording.ts";
import type { Silencer } from "../config/ignore.ts";
import { isPlaceholder, PLACEHOLDER_NAMES, placeholdersIn, VARIABLE, withTexts } from "../config/placeholders.ts";
import type { Entry } from "../config/reader.ts";
import { type GroupKind, selects } from "../config/selection.ts";
import type { Config, Patch } from "../config/types.ts";
import { documentPathOf, formatJsonPath, type PathPattern } from "../crd/path.ts";
import { fixedStart } from "../crd/patterns.ts";
import { type Project, variableValue } from "./project.ts";

const HELM_TEXT = /\{\{.*?\}\}/s;

/** Fills the listed variables into the patches' values. Throws an `InputError` for one that is not set. */
export function withVariables(project: Project, patches: readonly Patch[]): Patch[] {
  const fill = ({ value, at }: Entry<string>): string =>
    value.replace(VARIABLE, (whole, name: string) =>
      project.config.variables.includes(name) ? variableValue(project, name, at) : whole,
    );
  return patches.map((patch) => withTexts(patch, fill));
}

function literalsIn(config: Config, { value, at }: Entry<string>): Diagnostic[] {
  const literal = (report: typeof error, text: string, remedy: string): Diagnostic =>
    report("literal-template", `${truncate(text, 60)} is written to the CRD as it stands; ${remedy}`, {
      ...config.locate(at),
      field: formatJsonPath(at),
      hint: 'If it is meant as it stands, add an "ignore" entry for literal-template.',
    });
  const helm = HELM_TEXT.exec(value)?.slice(0, 1) ?? [];
  const names = new Set(Array.from(value.matchAll(VARIABLE), ([, name = ""]) => name));
  // Descriptions speak of Kubernetes' own $(NAME), so only a slip from one of ours is a fault.
  const slips = [...new Set(placeholdersIn(value))].flatMap((name) => {
    const meant = PLACEHOLDER_NAMES.find((known) => isWithinOneEdit(name, known));
    return meant && !isPlaceholder(name) ? literal(error, `$(${name})`, `did you mean $(${meant})?`) : [];
  });
  return [
    ...helm.map((text) => literal(warning, text, 'for Helm to run it, put it under "expressions" in output.helm')),
    ...[...names]
      .filter((name) => !config.variables.includes(name))
      .map((name) => literal(error, `\${${name}}`, `to have it filled in, list ${name} under "variables"`)),
    ...slips,
  ];
}

/** Text in a patch's value that looks as if something would fill it in, and that nothing does. */
export function literalTemplates(config: Config, crds: readonly GroupKind[], silencer: Silencer): Diagnostic[] {
  return [...config.patches, ...config.output.crds.flatMap(({ patches }) => patches)].flatMap((patch) => {
    const found: Diagnostic[] = [];
    withTexts(patch, (text) => {
      found.push(...literalsIn(config, text));
      return text.value;
    });
    const paths = patch.paths.map(({ value }) =>
      patch.scope === "schema" ? documentPathOf(0, fixedStart(value as PathPattern)) : [],
    );
    const isSilenced = (crd: GroupKind): boolean =>
      selects(patch, crd) && paths.some((path) => silencer.silences(crd, { code: "literal-template", path }));
    return found.length > 0 && crds.some(isSilenced) ? [] : found;
  });
}
