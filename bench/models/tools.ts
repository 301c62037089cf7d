import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Node, Project, type Type } from "ts-morph";
import { isObject, type Json, valueAt } from "../../generator/common/json.ts";
import { parseSource } from "../../generator/yaml/source.ts";
import { CRD_GENERATE, runNode } from "../scratch.ts";
import { type Kind, type Sample, SOUND } from "./mistakes.ts";

export const PACKAGES = [
  CRD_GENERATE,
  "@kubernetes-models/apimachinery@2.2.0",
  "@kubernetes-models/base@5.0.1",
  "@kubernetes-models/validate@4.0.0",
  "cdk8s-cli@2.207.60",
  "cdk8s@2.70.106",
  "constructs@10.8.1",
  "json-schema-to-typescript@16.0.0",
];

export interface Tool {
  name: string;
  /** Writes its models, and gives the way to write a sample: a module whose `run` throws if the tool refuses it. */
  prepare(folder: string): (sample: Sample) => string;
}

const GROUPS: Record<Kind, string> = { NodePool: "karpenter.sh", EC2NodeClass: "karpenter.k8s.aws" };

/** The peers read the CRDs as crdsmith wrote them, with the label rules in them. */
const CRD_FILES: Record<Kind, string> = {
  NodePool: "out/crds/karpenter.sh_nodepools.yaml",
  EC2NodeClass: "out/crds/karpenter.k8s.aws_ec2nodeclasses.yaml",
};

const json = JSON.stringify;

const crdsmith: Tool = {
  name: "crdsmith",
  prepare:
    () =>
    ({ kind, object, isUpdate }) =>
      `import { define${kind}, validate${kind} } from "./out/models/${GROUPS[kind]}/v1/${kind}.js";
      export function run() {
        const old = ${isUpdate ? `define${kind}(${json(SOUND[kind])})` : "undefined"};
        if (!validate${kind}(define${kind}(${json(object)}), { old }).ok) throw new Error("refused");
      }`,
};

const crdGenerate: Tool = {
  name: "crd-generate",
  prepare: (folder) => {
    runNode(folder, "node_modules/.bin/crd-generate", ["--input", ...Object.values(CRD_FILES), "--output", "km"]);
    return ({ kind, object }) =>
      `import { ${kind} } from "./km/${GROUPS[kind]}/v1/${kind}";
      export function run() { new ${kind}(${json(object)}).validate(); }`;
  },
};

/** cdk8s has its own spelling of a value where the value is right: an enum's member, a union's factory or a date. */
function cdk8sScalar(value: Json, type: Type | undefined): string {
  const declaration = type?.getSymbol()?.getDeclarations()[0];
  const owner = Node.isEnumMember(declaration) ? declaration.getParent() : declaration;
  if (Node.isEnumDeclaration(owner)) {
    const member = owner.getMembers().find((candidate) => candidate.getValue() === value);
    if (member) return `models.${owner.getName()}.${member.getName()}`;
  }
  if (typeof value !== "string") return json(value);
  if (Node.isClassDeclaration(owner)) return `models.${owner.getName()}.fromString(${json(value)})`;
  return type?.getText() === "Date" ? `new Date(${json(value)})` : json(value);
}

function cdk8sValue(value: Json, expected: Type | undefined, scope: Node): string {
  const type = expected?.getNonNullableType();
  if (Array.isArray(value)) return `[${value.map((item) => cdk8sValue(item, type?.getArrayElementType(), scope))}]`;
  if (!isObject(value)) return cdk8sScalar(value, type);
  const fields = Object.entries(value).map(([key, field]) => {
    const fieldType = type?.getProperty(key)?.getTypeAtLocation(scope) ?? type?.getStringIndexType();
    return `${json(key)}: ${cdk8sValue(field, fieldType, scope)}`;
  });
  return `{ ${fields.join(", ")} }`;
}

const cdk8s: Tool = {
  name: "cdk8s import",
  prepare: (folder) => {
    const options = ["--language", "typescript", "--output", "cdk", "--no-save", "--no-check-upgrade"];
    for (const file of Object.values(CRD_FILES))
      runNode(folder, "node_modules/.bin/cdk8s", ["import", file, ...options]);
    const project = new Project({ compilerOptions: { strict: true } });
    project.addSourceFilesAtPaths(join(folder, "cdk/*.ts"));
    return ({ kind, object }) => {
      const file = project.getSourceFileOrThrow(`${GROUPS[kind]}.ts`);
      const name = file.getClasses()[0]?.getName();
      const props = cdk8sValue(object, file.getInterfaceOrThrow(`${name}Props`).getType(), file);
      return `import { Testing } from "cdk8s";
      import * as models from "./cdk/${GROUPS[kind]}";
      export function run() {
        const chart = Testing.chart();
        new models.${name}(chart, "sample", ${props});
        Testing.synth(chart);
      }`;
    };
  },
};

/** It gets its strictest setting: objects are closed unless the schema opens them. */
const jsonSchemaToTypescript: Tool = {
  name: "json-schema-to-typescript",
  prepare: (folder) => {
    for (const [kind, file] of Object.entries(CRD_FILES)) {
      const [crd] = parseSource(file, readFileSync(join(folder, file), "utf8")).documents.filter(({ value }) => value);
      const schema = valueAt(crd?.value, ["spec", "versions", 0, "schema", "openAPIV3Schema"]);
      // A CRD says nothing about what metadata holds, so closing it would refuse every name.
      const metadata = valueAt(schema, ["properties", "metadata"]);
      if (isObject(metadata)) metadata.additionalProperties = true;
      writeFileSync(join(folder, `${kind}.json`), json(schema));
      const args = ["--input", `${kind}.json`, "--output", `${kind}.d.ts`, "--no-additionalProperties"];
      runNode(folder, "node_modules/.bin/json2ts", args);
    }
    return ({ kind, object }) =>
      `import type { ${kind} } from "./${kind}";
      export function run(): ${kind} { return ${json(object)}; }`;
  },
};

export const TOOLS: readonly Tool[] = [crdsmith, crdGenerate, cdk8s, jsonSchemaToTypescript];
