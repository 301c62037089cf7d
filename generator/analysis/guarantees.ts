import { scaleFieldsOf } from "../admission/object/scale.ts";
import { jsonEquals } from "../common/json.ts";
import type { VersionModel } from "../crd/model.ts";
import type { SchemaPath, SchemaStep } from "../crd/path.ts";
import { type Structural, structuralOf } from "../crd/structural.ts";
import type { Schema } from "../crd/types.ts";
import { childOf, structuralAt } from "../crd/walk.ts";
import type { Kubernetes } from "../kube/versions.ts";
import { canHold, gainsDefaultElsewhere, isSameSchema, keepsUndeclared, sourcesOf, storesOf } from "./holding.ts";
import { runsRules } from "./running.ts";

const ANYTHING: Schema = { "x-kubernetes-preserve-unknown-fields": true, nullable: true };

/** What a value keeps to, whatever another version prunes from it or adds to it. */
const OF_VALUES = [
  ...["type", "format", "x-kubernetes-int-or-string", "x-kubernetes-embedded-resource"],
  ...["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"],
  ...["minLength", "maxLength", "pattern", "minItems", "maxItems"],
];
/** What an object or list keeps to only while all versions agree on what is in it. */
const OF_WHOLES = ["enum", "minProperties", "maxProperties", "allOf", "anyOf", "oneOf", "not"];

/** Whether the scale subresource reads the value at a path, or one inside it. */
export function isOnScalePath({ scale }: VersionModel, path: SchemaPath): boolean {
  return scaleFieldsOf(scale).some(({ names }) =>
    path.every((step, depth) => depth < names.length && (step.kind !== "property" || step.name === names[depth])),
  );
}

/** A write to the scale makes the count, and the objects on its way, whether or not the schema has them. */
export function isWrittenByScale(version: VersionModel, path: SchemaPath): boolean {
  return path[0]?.kind === "property" && path[0].name === "spec" && isOnScalePath(version, path);
}

/** A create drops a status that is a subresource, after it has given it its default. */
function isDroppedStatus(version: VersionModel, [step, deeper]: SchemaPath): boolean {
  const isStatus = step?.kind === "property" && step.name === "status" && !deeper;
  return isStatus && sourcesOf(version).some(({ hasStatus }) => hasStatus);
}

/** Whether a field's default is on all that a version judges: on what is sent, what is stored and what is scaled. */
export function isAlwaysDefaulted(version: VersionModel, path: SchemaPath): boolean {
  const givers = version.crd.hasConversionWebhook ? [version] : [version, ...storesOf(version.crd)];
  if (isDroppedStatus(version, path) || givers.some(({ root }) => structuralAt(root, path)?.default === undefined))
    return false;
  // What a write to the scale makes gets no defaults.
  const holder = path.slice(0, -1);
  return (
    !isWrittenByScale(version, holder) || holder.every((_, end) => isAlwaysThere(version, holder.slice(0, end + 1)))
  );
}

/** Whether a field is there, if only as a null, whenever the object that holds it is. */
export function isAlwaysThere(version: VersionModel, path: SchemaPath): boolean {
  const [holder, step] = [path.slice(0, -1), path.at(-1)];
  if (step?.kind !== "property" || isDroppedStatus(version, path)) return false;
  const isRequired = ({ root }: VersionModel): boolean =>
    !canHold(root, holder) || structuralAt(root, holder)?.required.includes(step.name) === true;
  return sourcesOf(version).every(isRequired) || isAlwaysDefaulted(version, path);
}

/** One version's node for the place at hand. */
interface Source {
  root: Structural;
  node: Structural;
}

class Guarantees {
  readonly #version: VersionModel;
  readonly #nextVersion: VersionModel;
  readonly #successor: Structural;
  readonly #kubernetes: Kubernetes;

  constructor(version: VersionModel, successor: VersionModel, kubernetes: Kubernetes) {
    this.#version = version;
    this.#nextVersion = successor;
    this.#successor = successor.root;
    this.#kubernetes = kubernetes;
  }

  of(sources: readonly Source[], path: SchemaPath): Schema {
    const nodes = sources.map(({ node }) => node);
    const [first] = nodes as [Structural];
    const isTypedAlike = ({ type, format, intOrString, embedded }: Structural): boolean =>
      type === first.type &&
      format === first.format &&
      intOrString === first.intOrString &&
      embedded === first.embedded;
    if (!nodes.every(isTypedAlike)) return ANYTHING;
    const isAgreed = !["object", "array", ""].includes(first.type) || nodes.every((node) => isSameSchema(node, first));
    const shared = Object.entries(first.schema).filter(
      ([key, value]) =>
        (OF_VALUES.includes(key) || (isAgreed && OF_WHOLES.includes(key))) &&
        nodes.every(({ schema }) => jsonEquals(schema[key as keyof Schema], value)),
    );
    const next = structuralAt(this.#successor, path);
    const names = [...new Set([...nodes, next].flatMap((node) => [...(node?.properties.keys() ?? [])]))];
    const fields = names.flatMap((name) => {
      const schema = this.#child(sources, path, { kind: "property", name });
      return schema ? [[name, schema] as const] : [];
    });
    const items = first.items && this.#child(sources, path, { kind: "items" });
    const isMap = nodes.every(({ values }) => values);
    const isOpen = !isMap && sources.some(({ root }) => keepsUndeclared(root, path));
    const isBrought = sources.some(({ root }) => root === this.#successor);
    const isThere = (name: string): boolean =>
      isAlwaysThere(this.#version, [...path, { kind: "property", name }]) &&
      (!isBrought || !!next?.required.includes(name));
    return {
      ...Object.fromEntries(shared),
      nullable: [...nodes, next].some((node) => node?.nullable),
      "x-kubernetes-preserve-unknown-fields": isOpen,
      "x-kubernetes-validations": isAgreed ? this.#rules(sources, path) : [],
      ...(items && { items }),
      ...(isMap && { additionalProperties: this.#child(sources, path, { kind: "values" }) ?? ANYTHING }),
      ...(!isMap && { properties: Object.fromEntries(fields), required: names.filter(isThere) }),
    };
  }

  #rules(sources: readonly Source[], path: SchemaPath): Structural["rules"][number][] {
    const { rules } = (sources[0] as Source).node;
    if (rules.length === 0 || !sources.every(({ root }) => runsRules(root, path, this.#kubernetes))) return [];
    if (sources.length === 1) return [...rules];
    return rules.filter((rule) => sources.every(({ node }) => node.rules.some((other) => jsonEquals(rule, other))));
  }

  /** None for a field that nothing can have set. */
  #child(sources: readonly Source[], parent: SchemaPath, step: SchemaStep): Schema | undefined {
    const path = [...parent, step];
    const inner: Source[] = [];
    for (const { root, node } of sources) {
      const child = childOf(node, step);
      if (child) inner.push({ root, node: child });
      else if (root !== this.#successor && canHold(root, path)) return ANYTHING;
    }
    // A default that the successor brings keeps to the successor's schema alone.
    const next = structuralAt(this.#successor, path);
    const isBrought = next?.default !== undefined && !jsonEquals(next.default, inner[0]?.node.default);
    const isGivenAlike = (): boolean =>
      sourcesOf(this.#nextVersion).every(({ root }) => isSameSchema(structuralAt(root, path), next));
    if (gainsDefaultElsewhere(this.#version, this.#nextVersion, path) && !(isBrought && isGivenAlike()))
      return ANYTHING;
    if (inner.length === 0 && isWrittenByScale(this.#version, path)) return ANYTHING;
    if (isBrought && inner.every(({ node }) => node !== next)) inner.push({ root: this.#successor, node: next });
    return inner.length > 0 ? this.of(inner, path) : undefined;
  }
}

/**
 * A schema that is true of every object that a version accepts or finds stored, also once its successor has given it
 * new defaults. It lacks the rules that never run, and what other versions of the CRD do not check too. It has no
 * defaults: `required` names each field that is sure to be there.
 */
export function guaranteedBy(version: VersionModel, successor: VersionModel, kubernetes: Kubernetes): Structural {
  const roots = sourcesOf(version).map(({ root }) => root);
  const distinct = roots.filter((root, index) => roots.findIndex((other) => isSameSchema(root, other)) === index);
  const sources = distinct.map((root) => ({ root, node: root }));
  return structuralOf(new Guarantees(version, successor, kubernetes).of(sources, []));
}
