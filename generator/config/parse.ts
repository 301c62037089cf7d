import { maskCredentials } from "../common/credentials.ts";
import { type Diagnostic, error, hasErrors, InputError, type Location } from "../common/diagnostic.ts";
import { isObject, type Json, type JsonPath } from "../common/json.ts";
import { DEFAULT_MINOR } from "../kube/versions.ts";
import { parseSource, type SourceDocument } from "../yaml/source.ts";
import { checkShape } from "./check-shape.ts";
import { readAdmissionPolicy } from "./enforcement.ts";
import { readIgnores } from "./ignore.ts";
import { resolveKubernetes } from "./kubernetes.ts";
import { readOutput } from "./output.ts";
import { readPatches, readVariables } from "./patches.ts";
import { checkPlacement } from "./placement.ts";
import { readDeniedLabels, readDomains } from "./read-labels.ts";
import { ConfigReader } from "./reader.ts";
import { readRules } from "./rules.ts";
import { configShape } from "./shape.ts";
import { readCrdEntries } from "./sources.ts";
import { readTargets } from "./targets.ts";
import type { Config } from "./types.ts";

/** The places that take a number or a boolean. Anywhere else, one is text that was typed without quotes. */
function takesTypedValue(path: JsonPath): boolean {
  const [section, , key] = path;
  if (section === "placement") return path[1] === "workloads" && path.at(-1) === "weight";
  if (section === "output") {
    const inEntry = path.slice(typeof key === "number" ? 3 : 2);
    return inEntry[0] === "descriptions" || (inEntry[0] === "patches" && takesTypedValue(inEntry));
  }
  if (section === "patches") return key === "set" || key === "append" || (key === "remove" && path.length === 3);
  return ["replace", "optionalOldSelf", "immutable", "neverDecreases", "strict", "enforceValues"].includes(String(key));
}

/** Keeps `1.30` from becoming 1.3, and reads a key with nothing after it as absent. */
function asTyped(document: SourceDocument, value: Json, path: JsonPath): Json {
  if (takesTypedValue(path) || value === null || typeof value === "string") return value;
  if (Array.isArray(value)) return value.map((item, index) => asTyped(document, item, [...path, index]));
  if (!isObject(value)) return document.typedText(path) ?? String(value);
  const fields = Object.entries(value).filter(([, field]) => field !== null || path.length > 0);
  return Object.fromEntries(fields.map(([key, field]) => [key, asTyped(document, field, [...path, key])]));
}

/** Unlike a manifest, a config may well hold Helm text, so its cure is another. */
function documentsOf(file: string, text: string): SourceDocument[] {
  try {
    return parseSource(file, text, "config").documents.filter(({ value }) => value !== null);
  } catch (thrown) {
    const [first] = thrown instanceof InputError ? thrown.diagnostics : [];
    if (first?.code !== "helm-template") throw thrown;
    const hint = 'Put it in quotes. In the body of a CRD, Helm runs only what is under "expressions" in output.helm.';
    throw new InputError({ ...first, message: "YAML cannot read this Helm text as it stands", hint });
  }
}

/** A report shows the line, which may hold the URL of a source. */
function masked<T extends Location>(place: T): T {
  return place.sourceLine ? { ...place, sourceLine: maskCredentials(place.sourceLine) } : place;
}

function readConfig(file: string, text: string): { config: Config; diagnostics: Diagnostic[] } {
  const [document, second] = documentsOf(file, text);
  if (second) throw new InputError(error("config", "a config is one document, but here is a second", second.locate()));
  const locate: Config["locate"] = (path, part) => masked(document?.locate(path, part) ?? { file, line: 1, column: 1 });
  const value = document ? asTyped(document, document.value, []) : {};
  const written = checkShape(configShape, { value, locate }, "config");

  const reader = new ConfigReader(locate);
  const cluster = resolveKubernetes(String(written.kubernetes ?? `1.${DEFAULT_MINOR}`), () => locate(["kubernetes"]));
  const config: Config = {
    kubernetes: cluster.kubernetes,
    crds: readCrdEntries(reader, written.crds),
    fixtures: reader.entries(written.fixtures, ["fixtures"]),
    policies: reader.entries(written.policies, ["policies"]),
    output: readOutput(reader, written.output),
    domains: readDomains(reader, written.domains),
    deniedLabels: readDeniedLabels(reader, written.deniedLabels),
    targets: readTargets(reader, written.targets),
    rules: readRules(reader, written.rules),
    admissionPolicy: readAdmissionPolicy(reader, written),
    variables: readVariables(reader, written.variables),
    patches: readPatches(reader, written.patches),
    ignore: readIgnores(reader, written.ignore),
    placement: written.placement ?? {},
    locate,
  };
  checkPlacement(reader, config);
  const diagnostics = [...cluster.diagnostics, ...reader.diagnostics];
  if (hasErrors(diagnostics)) throw new InputError(...diagnostics);
  return { config, diagnostics };
}

/** Checks all that a config alone can show. Throws an `InputError` with every fault; returns the warnings. */
export function parseConfig(file: string, text: string): { config: Config; diagnostics: Diagnostic[] } {
  try {
    return readConfig(file, text);
  } catch (thrown) {
    if (!(thrown instanceof InputError)) throw thrown;
    throw new InputError(...thrown.diagnostics.map((one) => masked({ ...one, message: maskCredentials(one.message) })));
  }
}
