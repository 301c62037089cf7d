import type { Expr } from "../../cel/ast.ts";
import { check } from "../../cel/check.ts";
import { formatType } from "../../cel/checker/unify.ts";
import { AUTHORIZER, RESOURCE_CHECK } from "../../cel/library/authorization.ts";
import { parse } from "../../cel/parse.ts";
import { type Program, plan } from "../../cel/plan.ts";
import { BOOL, type CelType, DYN, INT, listType, mapType, objectType, STRING, TIMESTAMP } from "../../cel/types.ts";
import type { JsonPath } from "../../common/json.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import type { PolicySpec } from "./spec.ts";

type Types = Readonly<Record<string, CelType>>;

/** One expression of a policy. `error` is in the server's words. */
export type PolicyExpression = {
  source: string;
  /** Its place in the policy. */
  path: JsonPath;
  /** Of the variables that it may read. */
  types: Types;
} & ({ error: undefined; expr: Expr; type: CelType; program: Program } | { error: string });

export interface CompiledPolicy {
  variables: ReadonlyMap<string, PolicyExpression>;
  /** The expressions of those variables that compile. */
  definitions: ReadonlyMap<string, Expr>;
  matchConditions: PolicyExpression[];
  validations: PolicyExpression[];
  /** By the index of the validation. */
  messages: (PolicyExpression | undefined)[];
  auditAnnotations: PolicyExpression[];
  all: PolicyExpression[];
  /** The fields of the metadata that a server fills in, as far as its expressions name them. */
  namedMetadata: readonly string[];
}

function struct(name: string, strings: string, others: Types = {}): CelType {
  const fields = strings.split(" ").flatMap((field) => (field ? [[field, STRING] as const] : []));
  return objectType(`kubernetes.${name}`, new Map([...fields, ...Object.entries(others)]));
}

function requestType(): CelType {
  const kind = struct("GroupVersionKind", "group version kind");
  const resource = struct("GroupVersionResource", "group version resource");
  const groups = listType(STRING);
  return struct("AdmissionRequest", "subResource requestSubResource name namespace operation", {
    ...{ kind, resource, requestKind: kind, requestResource: resource, dryRun: BOOL, options: DYN },
    userInfo: struct("UserInfo", "username uid", { groups, extra: mapType(STRING, groups) }),
  });
}

function namespaceType(): CelType {
  const [labels, finalizers] = [mapType(STRING, STRING), listType(STRING)];
  const condition = struct("NamespaceCondition", "status type message reason", { lastTransitionTime: TIMESTAMP });
  return struct("Namespace", "", {
    metadata: struct("NamespaceMetadata", "name generateName namespace UID resourceVersion", {
      ...{ labels, annotations: labels, finalizers, generation: INT, deletionGracePeriodSeconds: INT },
      ...{ creationTimestamp: TIMESTAMP, deletionTimestamp: TIMESTAMP },
    }),
    spec: struct("NamespaceSpec", "", { finalizers }),
    status: struct("NamespaceStatus", "phase", { conditions: listType(condition) }),
  });
}

/** A variable keeps only a type that a schema could declare. */
function variableType(type: CelType): CelType {
  if (type.kind === "list") return listType(variableType(type.item));
  if (type.kind === "map") return mapType(variableType(type.key), variableType(type.value));
  return ["optional", "type", "opaque", "param", "object"].includes(type.kind) ? DYN : type;
}

function mistyped(type: CelType, wanted: readonly string[], kubernetes: Kubernetes): string {
  const expected = wanted.length === 1 ? wanted[0] : `one of [${wanted.join(" ").replace("null", "null_type")}]`;
  return `must evaluate to ${expected}${kubernetes.has("policyNamesResultType") ? ` but got ${formatType(type)}` : ""}`;
}

function compileAll(spec: PolicySpec, kubernetes: Kubernetes): CompiledPolicy {
  const all: PolicyExpression[] = [];
  function attempt(source: string, path: JsonPath, types: Types, wanted: CelType["kind"][]): PolicyExpression {
    const written = { source, path: ["spec", ...path], types };
    const parsed = parse(source, kubernetes);
    if (!parsed.ok) return { ...written, error: `compilation failed: ${parsed.message}` };
    const checked = check(parsed, types);
    if (!checked.ok) return { ...written, error: `compilation failed: ${checked.message}` };
    const { type } = checked;
    if (wanted.length > 0 && !wanted.includes(type.kind))
      return { ...written, error: mistyped(type, wanted, kubernetes) };
    const program = plan(checked);
    if (!program.ok) return { ...written, error: `program instantiation failed: ${program.message}` };
    return { ...written, error: undefined, expr: parsed.expr, type, program };
  }
  const compile: typeof attempt = (...args) => all[all.push(attempt(...args)) - 1] as PolicyExpression;

  const inputs = {
    ...{ object: DYN, oldObject: DYN, request: requestType(), namespaceObject: namespaceType() },
    ...(spec.paramKind && { params: DYN }),
  };
  const authorizers = { authorizer: AUTHORIZER, "authorizer.requestResource": RESOURCE_CHECK };
  const matchConditions = (spec.matchConditions ?? []).map(({ expression }, index) =>
    compile(expression, ["matchConditions", index, "expression"], { ...inputs, ...authorizers }, ["bool"]),
  );
  const fields = new Map<string, CelType>();
  const forMessages = { ...inputs, ...(spec.variables && { variables: objectType("kubernetes.variables", fields) }) };
  const types = { ...forMessages, ...authorizers };
  const variables = new Map<string, PolicyExpression>();
  for (const [index, { name, expression }] of (spec.variables ?? []).entries()) {
    const compiled = compile(expression, ["variables", index, "expression"], types, []);
    variables.set(name, compiled);
    fields.set(name, compiled.error === undefined ? variableType(compiled.type) : DYN);
  }
  const validations = (spec.validations ?? []).map(({ expression }, index) =>
    compile(expression, ["validations", index, "expression"], types, ["bool"]),
  );
  const messages = (spec.validations ?? []).map(({ messageExpression: source }, index) =>
    source ? compile(source, ["validations", index, "messageExpression"], forMessages, ["string"]) : undefined,
  );
  const auditAnnotations = (spec.auditAnnotations ?? []).map(({ valueExpression }, index) =>
    compile(valueExpression, ["auditAnnotations", index, "valueExpression"], types, ["string", "null"]),
  );
  const namedMetadata = ["managedFields", "creationTimestamp", "uid"].filter((key) =>
    all.some(({ source }) => source.includes(key)),
  );
  // A name that is declared twice could lead back to itself.
  const isPlain = variables.size === (spec.variables?.length ?? 0);
  const definitions = new Map(
    [...variables].flatMap(([name, one]) => (isPlain && one.error === undefined ? [[name, one.expr]] : [])),
  );
  return { variables, definitions, matchConditions, validations, messages, auditAnnotations, all, namedMetadata };
}

const newCompilations = (): WeakMap<PolicySpec, Map<number, CompiledPolicy>> => new WeakMap();

/** Compiles a decoded spec, once. It must not change afterwards. */
export function compilePolicy(spec: PolicySpec, kubernetes: Kubernetes): CompiledPolicy {
  const compilations = kubernetes.shared(newCompilations);
  const byMinor = compilations.get(spec) ?? new Map<number, CompiledPolicy>();
  const compiled = byMinor.get(kubernetes.minor) ?? compileAll(spec, kubernetes);
  compilations.set(spec, byMinor.set(kubernetes.minor, compiled));
  return compiled;
}
