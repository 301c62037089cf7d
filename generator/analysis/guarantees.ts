import { scaleFieldsOf } from "../admission/object/scale.ts";
import { jsonEquals } from "../common/json.ts";
import type { VersionModel } from "../crd/model.ts";
import { formatPath, type SchemaPath, type SchemaStep } from "../crd/path.ts";
import { HAS_DEFAULTS, type Structural, structuralOf } from "../crd/structural.ts";
import type { Schema, ValidationRule } from "../crd/types.ts";
import { childOf, childrenIn, nodesOn, structuralAt } from "../crd/walk.ts";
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
  return !mayBeMadeByScale(version, path.slice(0, -1));
}

function mayBeMadeByScale(version: VersionModel, path: SchemaPath): boolean {
  return isWrittenByScale(version, path) && !path.every((_, end) => isAlwaysThere(version, path.slice(0, end + 1)));
}

/**
 * Whether a value may get defaults on being read that no check has seen it with: those inside the default of a status
 * that a create drops, and those of an object that a write to the scale has made.
 */
function gainsUncheckedDefaults(version: VersionModel, path: SchemaPath): boolean {
  const nodes = nodesOn(version.root, path);
  const [top, node] = [nodes[1], nodes[path.length]];
  if (!top || !node || !childrenIn(node).some(([, child]) => child.contents & HAS_DEFAULTS)) return false;
  if (isDroppedStatus(version, path.slice(0, 1))) return top.default !== undefined;
  return sourcesOf(version).some((writer) =>
    scaleFieldsOf(writer.scale).some(({ names }) => {
      const holder = names.slice(0, -1).map((name): SchemaStep => ({ kind: "property", name }));
      const isReached = isOnScalePath(writer, path) || nodes.some((one) => one.default !== undefined);
      return isReached && isWrittenByScale(writer, path.slice(0, 1)) && mayBeMadeByScale(writer, holder);
    }),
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

/** The nodes that a value may keep to; `any` if nothing is known of it. There are none for a field that is never set. */
type Sources = readonly Source[] | "any";

function isTypedAlike(sources: readonly Source[]): boolean {
  const typeOf = ({ node }: Source): string => [node.type, node.format, node.intOrString, node.embedded].join();
  return sources.length === 1 || new Set(sources.map(typeOf)).size === 1;
}

/**
 * What is true of every object that a version accepts or finds stored, also once its successor has given it new
 * defaults. That leaves out the rules that never run, and what other versions of the CRD do not check too.
 */
export class Guarantees {
  readonly #version: VersionModel;
  readonly #successor: VersionModel;
  readonly #kubernetes: Kubernetes;
  readonly #nodes = new Map<string, Structural | undefined>();
  #roots: Sources | undefined;

  constructor(version: VersionModel, successor: VersionModel, kubernetes: Kubernetes) {
    this.#version = version;
    this.#successor = successor;
    this.#kubernetes = kubernetes;
  }

  /**
   * A schema without defaults: `required` names each field that is sure to be there. None for a field that no object
   * has.
   */
  at(path: SchemaPath): Structural | undefined {
    const key = formatPath(path);
    if (!this.#nodes.has(key)) {
      const sources = path.reduce(
        (above, _, depth) => this.#sourcesAt(above, path.slice(0, depth + 1)),
        this.#sourcesOfRoot(),
      );
      const schema = this.#schemaOf(sources, path);
      this.#nodes.set(key, schema && structuralOf(schema));
    }
    return this.#nodes.get(key);
  }

  #sourcesOfRoot(): Sources {
    this.#roots ??= sourcesOf(this.#version)
      .filter(({ root }, index, all) => all.findIndex((other) => isSameSchema(root, other.root)) === index)
      .map(({ root }) => ({ root, node: root }));
    return this.#roots;
  }

  #sourcesAt(above: Sources, path: SchemaPath): Sources {
    if (above === "any" || (above.length > 0 && !isTypedAlike(above))) return "any";
    const [version, successor] = [this.#version, this.#successor];
    const inner: Source[] = [];
    for (const { root, node } of above) {
      const child = childOf(node, path.at(-1) as SchemaStep);
      if (child) inner.push({ root, node: child });
      else if (root !== successor.root && canHold(root, path)) return "any";
    }
    if (inner.length === 0 && isWrittenByScale(version, path)) return "any";
    // A default that the successor brings keeps to the successor's schema alone.
    const next = structuralAt(successor.root, path);
    const isBrought = next?.default !== undefined && !jsonEquals(next.default, inner[0]?.node.default);
    const isGivenAlike = (): boolean =>
      sourcesOf(successor).every(({ root }) => isSameSchema(structuralAt(root, path), next));
    if (gainsDefaultElsewhere(version, successor, path) && !(isBrought && isGivenAlike())) return "any";
    return isBrought && inner.every(({ node }) => node !== next)
      ? [...inner, { root: successor.root, node: next }]
      : inner;
  }

  #schemaOf(sources: Sources, path: SchemaPath): Schema | undefined {
    if (sources.length === 0) return undefined;
    if (sources === "any" || !isTypedAlike(sources)) return ANYTHING;
    const nodes = sources.map(({ node }) => node);
    const [first] = nodes as [Structural];
    const isAgreed =
      !["object", "array", ""].includes(first.type) ||
      (nodes.every((node) => isSameSchema(node, first)) && !gainsUncheckedDefaults(this.#version, path));
    const shared = Object.entries(first.schema).filter(
      ([key, value]) =>
        (OF_VALUES.includes(key) || (isAgreed && OF_WHOLES.includes(key))) &&
        nodes.every(({ schema }) => jsonEquals(schema[key as keyof Schema], value)),
    );
    return {
      ...Object.fromEntries(shared),
      nullable: [...nodes, structuralAt(this.#successor.root, path)].some((node) => node?.nullable),
      "x-kubernetes-validations": isAgreed ? this.#rules(sources, path) : [],
      ...(["object", "array", ""].includes(first.type) && this.#contents(sources, path)),
    };
  }

  #contents(sources: readonly Source[], path: SchemaPath): Schema {
    const child = (step: SchemaStep): Schema | undefined =>
      this.#schemaOf(this.#sourcesAt(sources, [...path, step]), [...path, step]);
    if (sources.every(({ node }) => node.items)) return { items: child({ kind: "items" }) ?? ANYTHING };
    if (sources.every(({ node }) => node.values))
      return { additionalProperties: child({ kind: "values" }) ?? ANYTHING };
    const next = structuralAt(this.#successor.root, path);
    const nodes = [...sources.map(({ node }) => node), next];
    const names = [...new Set(nodes.flatMap((node) => [...(node?.properties.keys() ?? [])]))];
    const isBrought = sources.some(({ root }) => root === this.#successor.root);
    const isThere = (name: string): boolean =>
      isAlwaysThere(this.#version, [...path, { kind: "property", name }]) &&
      (!isBrought || !!next?.required.includes(name));
    const fields = names.map((name) => [name, child({ kind: "property", name })]);
    return {
      "x-kubernetes-preserve-unknown-fields": sources.some(({ root }) => keepsUndeclared(root, path)),
      properties: Object.fromEntries(fields.filter(([, schema]) => schema)),
      required: names.filter(isThere),
    };
  }

  #rules(sources: readonly Source[], path: SchemaPath): ValidationRule[] {
    const { rules } = (sources[0] as Source).node;
    if (rules.length === 0 || !sources.every(({ root }) => runsRules(root, path, this.#kubernetes))) return [];
    if (sources.length === 1) return [...rules];
    return rules.filter((rule) => sources.every(({ node }) => node.rules.some((other) => jsonEquals(rule, other))));
  }
}
