import { type Diagnostic, warning } from "../common/diagnostic.ts";
import { isObject, type JsonPath } from "../common/json.ts";
import { truncate } from "../common/wording.ts";
import { formatJsonPath } from "../config/check-shape.ts";
import type { Silencer } from "../config/ignore.ts";
import { VARIABLE } from "../config/placeholders.ts";
import { type GroupKind, selects } from "../config/selection.ts";
import type { Config, Entry, Patch } from "../config/types.ts";
import { documentPathOf, type SchemaPath } from "../crd/path.ts";
import { type Project, variableValue } from "./project.ts";

const HELM_TEXT = /\{\{.*?\}\}/s;

function mapTexts<T>(value: T, at: JsonPath, change: (text: Entry<string>) => string): T {
  if (typeof value === "string") return change({ value, at }) as T;
  if (Array.isArray(value)) return value.map((item, index) => mapTexts(item, [...at, index], change)) as T;
  if (!isObject(value)) return value;
  const fields = Object.entries(value).map(([key, field]) => [key, mapTexts(field, [...at, key], change)]);
  return Object.fromEntries(fields) as T;
}

function withTexts(patch: Patch, change: (text: Entry<string>) => string): Patch {
  const { set, append, at } = patch;
  return { ...patch, ...mapTexts({ set, append }, at, change) };
}

/** Fills the listed variables into the patches' values. Throws an `InputError` for one that is not set. */
export function withVariables(project: Project, patches: readonly Patch[]): Patch[] {
  const fill = ({ value, at }: Entry<string>): string =>
    value.replace(VARIABLE, (whole, name: string) =>
      project.config.variables.includes(name) ? variableValue(project, name, at) : whole,
    );
  return patches.map((patch) => withTexts(patch, fill));
}

function literalWarnings(config: Config, { value, at }: Entry<string>): Diagnostic[] {
  const literal = (text: string, remedy: string): Diagnostic =>
    warning("literal-template", `${truncate(text, 60)} is written to the CRD as it stands; ${remedy}`, {
      ...config.locate(at),
      field: formatJsonPath(at),
      hint: 'If it is meant as it stands, add an "ignore" entry for literal-template.',
    });
  const helm = HELM_TEXT.exec(value)?.slice(0, 1) ?? [];
  const names = new Set(Array.from(value.matchAll(VARIABLE), ([, name = ""]) => name));
  return [
    ...helm.map((text) => literal(text, 'for Helm to run it, put it under "expressions" in output.helm')),
    ...[...names]
      .filter((name) => !config.variables.includes(name))
      .map((name) => literal(`\${${name}}`, `to have it filled in, list ${name} under "variables"`)),
  ];
}

/** Text in a patch's value that looks as if something would fill it in, and that nothing does. */
export function literalTemplateWarnings(config: Config, crds: readonly GroupKind[], silencer: Silencer): Diagnostic[] {
  return [...config.patches, ...config.output.crds.flatMap(({ patches }) => patches)].flatMap((patch) => {
    const warnings: Diagnostic[] = [];
    withTexts(patch, (text) => {
      warnings.push(...literalWarnings(config, text));
      return text.value;
    });
    const paths = patch.paths.map(({ value }) =>
      patch.scope === "schema" ? documentPathOf(0, value as SchemaPath) : [],
    );
    const isSilenced = (crd: GroupKind): boolean =>
      selects(patch, crd) && paths.some((path) => silencer.silences(crd, { code: "literal-template", path }));
    return warnings.length > 0 && crds.some(isSilenced) ? [] : warnings;
  });
}
