import * as z from "zod/mini";
import type { JsonPath } from "../common/json.ts";
import { didYouMean } from "../common/nearest.ts";
import { parseDocumentPath } from "../crd/path.ts";
import { documentPaths, patchShape, readPatches } from "./patches.ts";
import { isPlaceholder, PLACEHOLDER_NAMES, placeholdersIn } from "./placeholders.ts";
import type { ConfigReader, Entry } from "./reader.ts";
import { crdFilterShape, readSelection, selectionShape, type WrittenFilter } from "./selection.ts";
import { name, optional } from "./shape-parts.ts";
import type { Config, CrdOutput, HelmExpression, Output } from "./types.ts";

function helmText(where: string): z.ZodMiniOptional<z.ZodMiniString<string>> {
  return optional(z.string(), `Helm text for ${where}.`);
}

const expression = z.lazy(() =>
  z.strictObject({
    ...selectionShape,
    at: documentPaths,
    value: optional(name, "Helm text in place of the value."),
    before: helmText("the line above the key or item"),
    after: helmText("the line below its value"),
  }),
);

const crdOutput = z.strictObject({
  dir: name,
  name: optional(
    name,
    "Each CRD's file under dir, with $(group), $(kind), $(plural), $(singular) and $(file) filled in.",
  ),
  ...crdFilterShape,
  descriptions: optional(z.boolean(), "false leaves the descriptions out."),
  patches: optional(z.array(patchShape), "Edits for this output alone, made after the rules are added."),
});

const helmOutput = z.extend(crdOutput, {
  annotations: helmText("the top of metadata.annotations"),
  labels: helmText("the top of metadata.labels"),
  before: helmText("the start of each file"),
  after: helmText("the end of each file"),
  expressions: optional(z.array(expression), "Helm text in the CRD's body."),
});

const modelsOutput = z.strictObject({
  dir: name,
  runtime: optional(
    z.enum(["package", "inline"]),
    "inline writes the runtime beside the models, which then need no package.",
  ),
});

function folders<T extends z.ZodMiniType>(
  entry: T,
): z.ZodMiniUnion<readonly [typeof name, T, z.ZodMiniArray<z.ZodMiniUnion<readonly [typeof name, T]>>]> {
  return z.union([name, entry, z.array(z.union([name, entry])).check(z.minLength(1))]);
}

export const outputShape = z.strictObject({
  crds: optional(folders(crdOutput), "Folders for the CRDs. An input that lies there is patched in place."),
  helm: optional(folders(helmOutput), "Folders for the CRDs as Helm templates."),
  schemas: optional(name, "A folder for JSON Schemas, for editors and kubeconform."),
  types: optional(name, "A folder for TypeScript declarations that import nothing."),
  models: optional(z.union([name, modelsOutput]), "A folder for the TypeScript models."),
  policies: optional(name, "A folder for the placement policies, and for the rules with enforcedBy: policy."),
});

type WrittenExpression = z.infer<typeof expression>;
export type WrittenHelmOutput = z.infer<typeof helmOutput>;

export const JSON_NAME = /\.json$/i;
const YAML_NAME = /\.ya?ml$/i;

type WrittenEntry = string | WrittenHelmOutput;

/** Why a name, as written or as filled in, is no file under its folder. */
export function whyOutsideFolder(name: string): string | undefined {
  const parts = name.split(/[/\\]/);
  if (parts[0] === "" || /^[a-z]:/i.test(name)) return "is an absolute path";
  return parts.includes("..") ? 'leaves its folder by ".."' : undefined;
}

function refusePlaceholders(reader: ConfigReader, at: JsonPath, names: readonly string[]): void {
  const hint = `The names are ${PLACEHOLDER_NAMES.map((name) => `$(${name})`).join(", ")}.`;
  for (const name of names.filter((one) => !isPlaceholder(one))) {
    reader.fail("unknown-placeholder", at, `there is no $(${name})${didYouMean(name, PLACEHOLDER_NAMES)}`, hint);
  }
}

function checkHelmTexts(reader: ConfigReader, texts: Record<string, string | undefined>, at: JsonPath): void {
  // Kubernetes and kustomize have a $(NAME) of their own, which stays as it is.
  const isOurs = (name: string): boolean => /[a-z]/.test(name) || isPlaceholder(name.toLowerCase());
  for (const [key, text] of Object.entries(texts)) {
    refusePlaceholders(reader, [...at, key], placeholdersIn(text).filter(isOurs));
  }
}

function checkName(reader: ConfigReader, { value, at }: Entry<string>, isHelm: boolean): void {
  refusePlaceholders(reader, at, placeholdersIn(value));
  const reason = whyOutsideFolder(value);
  if (reason) reader.fail("bad-name", at, `this name ${reason}`, 'Put the folder in "dir".');
  else if (/\$\((?![^()\s]*\))/.test(value))
    reader.fail("bad-name", at, 'a "$(" in this name is not closed after one word');
  else if (/(?:^|[/\\])\.?$/.test(value))
    reader.fail("bad-name", at, "this name is a folder's", 'Put the folder in "dir".');
  else if (isHelm && JSON_NAME.test(value)) {
    reader.fail("bad-name", at, "a Helm template is YAML, but this name ends in .json", "End it in .yaml.");
  } else if (!isHelm && !JSON_NAME.test(value) && !YAML_NAME.test(value)) {
    reader.fail("bad-name", at, "a name must end in .yaml, .yml or .json, which chooses the format");
  }
}

function readExpression(reader: ConfigReader, written: WrittenExpression, at: JsonPath): HelmExpression {
  const { value, before, after } = written;
  if (![value, before, after].some((text) => text?.trim())) {
    reader.fail("config", at, 'an expression needs "value", "before" or "after"');
  }
  checkHelmTexts(reader, { value, before, after }, at);
  const paths = reader.paths(written.at, [...at, "at"], parseDocumentPath);
  for (const root of paths.filter((path) => path.value.length === 0)) {
    reader.fail("config", root.at, "an expression cannot be at the root", 'Use the output\'s "before" and "after".');
  }
  return { ...readSelection(written, paths, at), value, before, after };
}

function readEntry(reader: ConfigReader, entry: WrittenEntry, at: JsonPath, isHelm: boolean): CrdOutput {
  const written: WrittenHelmOutput = typeof entry === "string" ? { dir: entry } : entry;
  const { dir, name, kinds, groups, descriptions = true, patches, expressions = [], ...snippets } = written;
  const [named] = reader.entries(name, [...at, "name"]);
  if (named) checkName(reader, named, isHelm);
  checkHelmTexts(reader, snippets, at);
  const read = expressions.map((one, index) => readExpression(reader, one, [...at, "expressions", index]));
  return {
    value: dir,
    at,
    isShorthand: typeof entry === "string",
    name: named,
    kinds,
    groups,
    descriptions,
    patches: readPatches(reader, patches, at),
    helm: isHelm ? { snippets, expressions: read } : undefined,
  };
}

export function readOutput(reader: ConfigReader, written: z.infer<typeof outputShape> = {}): Output {
  const entries = (key: "crds" | "helm"): CrdOutput[] => {
    const given = written[key] ?? [];
    return Array.isArray(given)
      ? given.map((entry, index) => readEntry(reader, entry, ["output", key, index], key === "helm"))
      : [readEntry(reader, given, ["output", key], key === "helm")];
  };
  const folder = (key: "schemas" | "types" | "policies"): Entry<string> | undefined =>
    reader.entries(written[key], ["output", key])[0];
  const models = typeof written.models === "string" ? { dir: written.models } : written.models;
  return {
    crds: [...entries("crds"), ...entries("helm")],
    schemas: folder("schemas"),
    types: folder("types"),
    models: models && { value: models.dir, at: ["output", "models"], runtime: models.runtime ?? "package" },
    policies: folder("policies"),
  };
}

/** The folder of every output, as written. */
export function outputFolders({ output }: Config): Entry<string>[] {
  const { crds, schemas, types, models, policies } = output;
  return [...crds, schemas, types, models, policies].filter((folder) => folder !== undefined);
}

export function editsOf({ patches, helm }: CrdOutput): WrittenFilter[] {
  return [...patches, ...(helm?.expressions ?? [])];
}

/** Only an output that would write an input under its own name and with all that it holds may patch it in place. */
export function mayPatchInPlace({ name, helm, descriptions, patches }: CrdOutput): boolean {
  return !name && !helm && descriptions && patches.length === 0;
}
