import type { JsonObject } from "../common/json.ts";
import type { OutputFile } from "../common/output.ts";
import { renderTemplate } from "../common/templates.ts";
import { labelTargets } from "../config/targets.ts";
import type { Config, ModelRuntime } from "../config/types.ts";
import type { VersionModel } from "../crd/model.ts";
import type { SchemaPath } from "../crd/path.ts";
import type { Crd, CrdVersion } from "../crd/types.ts";
import { printComment, type Tag } from "./comments.ts";
import { definitionOf } from "./definition.ts";
import { declarationsOf } from "./interfaces.ts";
import { printLabels } from "./labels.ts";
import { printLiteral, quote } from "./literals.ts";
import { labelRulesName, modelNames, modelPath } from "./names.ts";
import { shapesOf } from "./shapes.ts";

export type ModelConfig = Pick<Config, "kubernetes" | "domains" | "deniedLabels" | "targets">;

/** The file of one kind in one version. */
export interface Model extends OutputFile {
  group: string;
  version: string;
  kind: string;
  /** The names that it exports. */
  types: string[];
  values: string[];
}

function deprecationOf({ deprecated, deprecationWarning }: CrdVersion, apiVersion: string): Tag[] {
  if (deprecated !== true) return [];
  return [["deprecated", typeof deprecationWarning === "string" ? deprecationWarning : `${apiVersion} is deprecated.`]];
}

function labelPaths(crd: Crd, version: VersionModel, config: ModelConfig): SchemaPath[] {
  if (config.domains.length + config.deniedLabels.length === 0) return [];
  return labelTargets(config.targets, crd)
    .filter((target) => target.version.name === version.name)
    .map(({ path }) => path);
}

export function emitModel(crd: Crd, version: VersionModel, config: ModelConfig, runtime: ModelRuntime): Model {
  const { group, scope } = crd.spec;
  const { kind, plural } = crd.spec.names;
  const { apiVersion } = version;
  const names = modelNames(kind);
  const tags = deprecationOf(version.written, apiVersion);
  const [own, ...nested] = shapesOf(version.root, names.type, apiVersion, kind);
  const declarations = [...declarationsOf(own, tags), ...nested.flatMap((shape) => declarationsOf(shape))];
  const paths = labelPaths(crd, version, config);
  const hasLabels = paths.length > 0;
  const defineText = `Fills in \`apiVersion\` and \`kind\`.${hasLabels ? " Labels are checked at compile time." : ""}`;
  const validateText = `Judges a value as the API server of Kubernetes ${config.kubernetes} would, CEL rules included.`;
  const text = renderTemplate("models/model.ts.hbs", {
    names,
    runtime: quote(runtime === "inline" ? "../../runtime.js" : "crdsmith/runtime"),
    resource: printLiteral({ group, version: version.name, kind, plural, scope } as JsonObject, ""),
    rulesName: labelRulesName(names.type),
    apiVersion: quote(apiVersion),
    kind: quote(kind),
    declarations: declarations.map((declaration) => declaration.text).join("\n\n"),
    labels: hasLabels && printLabels(config, kind, paths),
    defineComment: printComment({ text: defineText, tags }).trimEnd(),
    validateComment: printComment({ text: validateText, tags }).trimEnd(),
    definition: printLiteral(definitionOf(version, config.kubernetes), "  "),
  });
  return {
    path: modelPath(crd, version.name),
    text,
    group,
    version: version.name,
    kind,
    types: [...declarations.map(({ name }) => name), names.partial, ...(hasLabels ? [names.allowedLabel] : [])],
    values: [names.resource, names.define, names.validate, ...(hasLabels ? [names.allowedLabels] : [])],
  };
}
