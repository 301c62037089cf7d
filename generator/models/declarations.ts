import type { compile } from "json-schema-to-typescript";
import { type Diagnostic, error } from "../common/diagnostic.ts";
import { GENERATED_HEADER } from "../common/header.ts";
import { isObject, type JsonObject, stringifyJson } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import type { OutputFile } from "../common/output.ts";
import { reportProgress } from "../common/progress.ts";
import { toJsonSchema } from "../crd/json-schema/index.ts";
import type { Crd } from "../crd/types.ts";
import { type VersionFile, versionFiles } from "../crd/version-files.ts";
import { commentLines } from "./comments.ts";
import { LINE_WIDTH } from "./literals.ts";
import { modelNames, modelPath, nestedTypeName } from "./names.ts";

/** A start for names that occurs nowhere in the CRD's own text. */
function unusedPrefix(text: string): string {
  let prefix = "TYPE";
  while (text.includes(prefix)) prefix += "X";
  return prefix;
}

/** Where the package would make a false or unusable type of a schema, this spells the type out. */
function spellOut(json: JsonObject): void {
  const { enum: members, type, properties, additionalProperties } = json;
  const orNull = Array.isArray(type) && type.includes("null") ? " | null" : "";
  if (Array.isArray(members)) {
    const literals = members.map((member) => (typeof member === "bigint" ? "number" : stringifyJson(member)));
    json.tsType = literals.join(" | ") || "never";
  } else if (!properties && additionalProperties === false) json.tsType = `{ [k: string]: never }${orNull}`;
  else if (type === undefined) json.tsType = "unknown";
}

async function declare({ crd, version, path }: VersionFile, compileSchema: typeof compile): Promise<OutputFile> {
  const { type } = modelNames(crd.spec.names.kind);
  // The package respells the names that it is given, so it gets stand-ins.
  const prefix = unusedPrefix(stringifyJson(version.written));
  const names: string[] = [];
  const schema = toJsonSchema(version, {
    typesOnly: true,
    amend: (json, _node, at) => {
      spellOut(json);
      if (typeof json.description === "string") json.description = commentLines(json.description).join("\n");
      if (!isObject(json.properties) || json.tsType) return;
      const fields = at.flatMap((step) => (step.kind === "property" ? step.name : []));
      json.title = `${prefix}${names.push(nestedTypeName(type, fields)) - 1}`;
    },
  });
  const text = await compileSchema(schema, type, {
    bannerComment: `// ${GENERATED_HEADER}`,
    style: { printWidth: LINE_WIDTH, bracketSpacing: true },
  });
  return { path, text: text.replace(new RegExp(`${prefix}(\\d+)`, "g"), (_, index) => names[index] as string) };
}

/** A declaration file, which imports nothing, for each kind and served version. Paths are relative to the types folder. */
export async function emitDeclarations(
  crds: readonly Located<Crd>[],
): Promise<{ files: OutputFile[]; diagnostics: Diagnostic[] }> {
  const converter = await import("json-schema-to-typescript").catch((thrown: { code?: string }) => {
    if (!thrown.code?.endsWith("MODULE_NOT_FOUND")) throw thrown;
  });
  if (!converter) {
    const message = "output.types needs the package json-schema-to-typescript, which the single file lacks";
    return {
      files: [],
      diagnostics: [
        error("types-need-package", message, {
          hint: "Run crdsmith from its npm package, or install json-schema-to-typescript beside this file.",
        }),
      ],
    };
  }
  const { versions, diagnostics } = versionFiles(crds, (crd, { name, isServed }) =>
    isServed ? modelPath(crd, name).replace(/ts$/, "d.ts") : undefined,
  );
  const files: OutputFile[] = [];
  for (const version of versions) {
    reportProgress(`declaring ${version.path}`);
    files.push(await declare(version, converter.compile));
  }
  return { files, diagnostics };
}
