import { isObject, type Json, type JsonObject, jsonEquals, setOwn } from "../../common/json.ts";
import { fieldSchema, isResourceField, type Structural } from "../../crd/structural.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import { ROOT } from "../field-pointer.ts";
import { checkMetadata, generatedName, subdomainName } from "../metadata/check.ts";
import type { Metadata } from "../metadata/codec.ts";
import { evaluateRules, type Run } from "../rules/evaluate.ts";
import { LONGEST_REMEMBERED, OBJECT_BUDGET, REMEMBERED_PER_NODE } from "../rules/run.ts";
import { type RuleTree, ruleTreeOf } from "../rules/tree.ts";
import { roughSize, SURELY_SMALL } from "../size.ts";
import type { Endpoint } from "./endpoint.ts";
import { checkKeywords, hasCombinations } from "./keywords.ts";
import { checkListTypes } from "./list-types.ts";
import { checkScale } from "./scale.ts";

// Most manifests have nothing wrong and nothing unusual, and one walk shows that where a request takes many. It never
// refuses: at a null, an unknown field, a cause or anything else of note it gives up, and the cluster is asked.

/** One object's walk, with its `roughSize` so far. */
interface Walk extends Run {
  size: number;
}

/** Not a spread, since V8 takes microseconds to add a field to what that gives. */
function copyOf(object: JsonObject): JsonObject {
  const copy: JsonObject = {};
  for (const key in object) setOwn(copy, key, object[key] as Json);
  return copy;
}

/** A schema node with its rules. */
class Place {
  private readonly node: Structural;
  private readonly tree: RuleTree | undefined;
  private readonly isRoot: boolean;
  /** Whether a list or an object needs no closer look than its entries get, besides its length and required fields. */
  private readonly isSimple: boolean;
  private readonly isFreeText: boolean;
  private readonly defaults: readonly string[];
  /** By name, or else one for all the items or values. */
  private readonly children = new Map<string | undefined, Place>();
  /**
   * What the rules cost for each text that has passed here, since manifests repeat their keys and names. Unlike a `Map`,
   * this has V8 intern the text, which speeds up each later comparison with it.
   */
  private readonly passed: Record<string, number> = Object.create(null);
  private passedCount = 0;
  private ofDefault: { value: Json | undefined; cost: number; size: number } | undefined = undefined;

  constructor(node: Structural, tree: RuleTree | undefined, root?: Pick<Endpoint, "hasStatus">) {
    const isCounted = (node.minProperties ?? node.maxProperties) !== undefined;
    this.node = node;
    this.tree = tree;
    this.isRoot = root !== undefined;
    this.isSimple = node.enum.length === 0 && !hasCombinations(node) && !node.intOrString && !isCounted;
    const hasTextKeyword = node.pattern || node.format || (node.minLength ?? node.maxLength) !== undefined;
    this.isFreeText = node.type === "string" && this.isSimple && !hasTextKeyword && !tree;
    this.defaults = node.propertiesWithDefaults.flatMap(([name, { default: value }]) =>
      value === undefined || (root?.hasStatus && name === "status") ? [] : name,
    );
  }

  /** The value with its defaults, or undefined to give up. It shares all that is unchanged. */
  pass(value: Json, walk: Walk): Json | undefined {
    if (typeof value === "string") {
      walk.size += value.length + 2;
      const cost = this.isFreeText ? 0 : this.passed[value];
      if (cost === undefined) return this.passNewText(value, walk);
      walk.budget -= cost;
      return value;
    }
    walk.size += 2;
    if (typeof value !== "object") return this.isPassingScalar(value, walk) ? value : undefined;
    if (value === null || this.node.embedded) return undefined;
    const filled = Array.isArray(value) ? this.passList(value, walk) : this.passObject(value, walk);
    if (filled === undefined || (!this.isSimple && !this.meetsKeywords(filled, walk))) return undefined;
    return this.tree === undefined || this.meetsRules(filled, walk) ? filled : undefined;
  }

  /** `pass` for its own default, which comes to the same each time. */
  passDefault(walk: Walk): Json | undefined {
    if (!this.ofDefault) {
      const own: Walk = { kubernetes: walk.kubernetes, causes: [], budget: OBJECT_BUDGET, size: 0 };
      this.ofDefault = {
        value: this.pass(this.node.default as Json, own),
        cost: OBJECT_BUDGET - own.budget,
        size: own.size,
      };
    }
    walk.budget -= this.ofDefault.cost;
    walk.size += this.ofDefault.size;
    return this.ofDefault.value;
  }

  private passNewText(text: string, walk: Walk): string | undefined {
    const { budget } = walk;
    if (!this.isPassingScalar(text, walk)) return undefined;
    if (text.length <= LONGEST_REMEMBERED && this.passedCount++ < REMEMBERED_PER_NODE)
      this.passed[text] = budget - walk.budget;
    return text;
  }

  private isPassingScalar(value: Json, walk: Walk): boolean {
    const { type, intOrString } = this.node;
    // In a create, but not in an apply, a format or int-or-string lets a value pass for another type.
    const isTyped = type === "" || (!intOrString && (typeof value === "string") === (type === "string"));
    return isTyped && this.meetsKeywords(value, walk) && this.meetsRules(value, walk);
  }

  private passList(list: Json[], walk: Walk): Json | undefined {
    const { type, items, minItems = 0, maxItems = list.length, listType } = this.node;
    if (type !== "array" || !items || list.length < minItems || list.length > maxItems) return undefined;
    const place = this.children.get(undefined) ?? this.addChild(undefined, items, this.tree?.items);
    let filled = list;
    for (let index = 0; index < list.length; index++) {
      const item = place.pass(list[index] as Json, walk);
      if (item === undefined) return undefined;
      if (typeof item !== "object" || item === list[index]) continue;
      if (filled === list) filled = [...list];
      filled[index] = item;
    }
    return (listType !== "set" && listType !== "map") || this.tellsItemsApart(list, filled) ? filled : undefined;
  }

  /** An apply also needs each item's key to be written. */
  private tellsItemsApart(written: Json[], filled: Json[]): boolean {
    const { listType, listMapKeys: keys } = this.node;
    const hasKey = (item: Json): boolean =>
      listType === "set" && keys.length === 0
        ? typeof item !== "object"
        : listType === "map" && keys.length > 0 && isObject(item) && keys.every((key) => Object.hasOwn(item, key));
    return written.every(hasKey) && checkListTypes(filled, this.node, ROOT).length === 0;
  }

  private passObject(object: JsonObject, walk: Walk): Json | undefined {
    const { node, defaults, children, isRoot } = this;
    if (node.type !== "object") return undefined;
    let filled = object;
    for (const key in object) {
      walk.size += key.length + 2;
      if (isRoot && isResourceField(key)) continue;
      const written = object[key] as Json;
      const value = (children.get(key) ?? this.field(key))?.pass(written, walk);
      if (value === undefined) return undefined;
      if (typeof value !== "object" || value === written) continue;
      if (filled === object) filled = copyOf(object);
      setOwn(filled, key, value);
    }
    for (let index = 0; index < defaults.length; index++) {
      const name = defaults[index] as string;
      if (Object.hasOwn(object, name)) continue;
      walk.size += name.length + 2;
      const value = (children.get(name) ?? this.field(name))?.passDefault(walk);
      if (value === undefined) return undefined;
      if (filled === object) filled = copyOf(object);
      setOwn(filled, name, value);
    }
    const { required } = node;
    for (let index = 0; index < required.length; index++)
      if (!Object.hasOwn(filled, required[index] as string)) return undefined;
    return filled;
  }

  field(name: string): Place | undefined {
    const { node, tree, children } = this;
    const key = node.properties.has(name) ? name : undefined;
    const child = fieldSchema(node, name);
    return child && (children.get(key) ?? this.addChild(key, child, tree?.values ?? tree?.properties.get(name)));
  }

  private addChild(key: string | undefined, node: Structural, tree: RuleTree | undefined): Place {
    const place = new Place(node, tree);
    this.children.set(key, place);
    return place;
  }

  private meetsKeywords(value: Json, { kubernetes }: Walk): boolean {
    return checkKeywords(value, this.node, ROOT, { kubernetes }).length === 0;
  }

  private meetsRules(value: Json, walk: Walk): boolean {
    const { tree } = this;
    if (tree === undefined || this.node.rules.length === 0) return true;
    evaluateRules({ value, stored: undefined, tree, pointer: ROOT, correlation: undefined }, walk);
    return walk.causes.length === 0 && walk.budget > 0;
  }
}

function isTextMap(value: Json | undefined): boolean {
  if (!isObject(value)) return false;
  let isFilled = false;
  for (const key in value) {
    if (typeof value[key] !== "string") return false;
    isFilled = true;
  }
  return isFilled;
}

/** Whether the server would keep all of it as it is, and warn of none. */
function isPlainMetadata(metadata: Json | undefined, { namespaced }: Endpoint): metadata is Metadata {
  if (!isObject(metadata)) return false;
  for (const key in metadata) {
    const value = metadata[key];
    const isName = key === "name" || key === "generateName" || (key === "namespace" && namespaced);
    const isPlain = isName
      ? typeof value === "string" && value !== ""
      : (key === "labels" || key === "annotations") && isTextMap(value);
    if (!isPlain) return false;
  }
  return true;
}

/** With the name and namespace that the server fills in. */
function addressed(given: Metadata, { namespaced }: Endpoint): Metadata {
  if (given.name && (given.namespace || !namespaced)) return given;
  const metadata: Metadata = copyOf(given);
  if (given.generateName) metadata.name ??= generatedName(given.generateName);
  if (namespaced) metadata.namespace ??= "default";
  return metadata;
}

const METADATA = ROOT.child("metadata");

/** As `Judge.takesPlainly`, for an object of one endpoint. It must be JSON as the YAML reader gives it. */
export type Shortcut = (object: JsonObject) => boolean;

export function createShortcut(endpoint: Endpoint, kubernetes: Kubernetes): Shortcut {
  const { root, version, apiVersion, kind, hasStatus, scale } = endpoint;
  const [ofVersion, ofKind, ofMetadata] = ["apiVersion", "kind", "metadata"].map((name) => fieldSchema(root, name));
  const meets = (value: Json, node: Structural | undefined): boolean =>
    !node || (node.contents === 0 && checkKeywords(value, node, ROOT, { kubernetes }).length === 0);
  if (!version.isStorage || !meets(apiVersion, ofVersion) || !meets(kind, ofKind)) return () => false;
  const limitsMetadata = ofMetadata && !jsonEquals({ type: "object" }, ofMetadata.schema);
  const place = new Place(root, ruleTreeOf(root, true, kubernetes), endpoint);
  // A create drops the status, but it gets its default when it is read.
  const status = hasStatus && root.properties.get("status")?.default !== undefined ? place.field("status") : undefined;
  return (written) => {
    const given = written.metadata;
    if (!isPlainMetadata(given, endpoint) || (hasStatus && written.status !== undefined)) return false;
    const metadata = addressed(given, endpoint);
    if (checkMetadata(metadata, METADATA, subdomainName, kubernetes).length > 0) return false;
    if (limitsMetadata && !meets(metadata, ofMetadata)) return false;
    const walk: Walk = { kubernetes, causes: [], budget: OBJECT_BUDGET, size: roughSize(metadata) };
    const filled = place.pass(metadata === given ? written : { ...written, metadata }, walk);
    if (filled === undefined || checkScale(filled as JsonObject, scale).length > 0) return false;
    if (status && status.passDefault(walk) === undefined) return false;
    return walk.budget > 0 && walk.size < SURELY_SMALL;
  };
}
