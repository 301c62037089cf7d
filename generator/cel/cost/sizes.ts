import { codePointCount } from "../../kube/formats/text.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import { argumentsOf } from "../checker/unify.ts";
import type { Node } from "../core.ts";
import type { CelType } from "../types.ts";
import { type Path, stepsOf } from "./path.ts";
import { exactly, type Size, UNKNOWN } from "./size.ts";

/** The sizes of what a list or map holds, where the expression itself shows them. */
export interface Contents {
  kind: "list" | "map";
  key: Size;
  value: Size;
}

/** What is known of a node's value, or of a macro's variable. */
export interface Facts {
  path?: Path | undefined;
  size?: Size | undefined;
  contents?: Contents | undefined;
  /** For a macro's variable: a size to use when the schema gives none. */
  fallback?: Size | undefined;
}

const ONE = exactly(1);
const SCALARS = new Set<CelType["kind"]>(["bool", "int", "uint", "double", "duration", "timestamp"]);

/** Answers how large the value of a node can be. */
export class Sizes {
  readonly #facts = new Map<Node, Facts>();
  readonly #sizeAt: (path: readonly string[]) => bigint | undefined;
  /** Whether the estimator follows sizes through literals, macros and optionals, and keeps a size once it is read. */
  readonly tracking: boolean;

  constructor(sizeAt: (path: readonly string[]) => bigint | undefined, kubernetes: Kubernetes) {
    this.#sizeAt = sizeAt;
    this.tracking = kubernetes.has("celSizeTracking");
  }

  of(node: Node): Facts {
    let facts = this.#facts.get(node);
    if (!facts) {
      facts = {};
      this.#facts.set(node, facts);
    }
    return facts;
  }

  /** The size that follows from the expression, without the schema. */
  computed(node: Node): Size | undefined {
    return this.of(node).size ?? writtenSize(node);
  }

  known(node: Node): Size | undefined {
    const computed = this.computed(node);
    if (computed) return computed;
    const facts = this.of(node);
    const declared = facts.path && this.#declared(stepsOf(facts.path));
    if (this.tracking) facts.size = declared;
    return declared ?? (this.#isScalar(node.type) ? ONE : facts.fallback);
  }

  bounds(node: Node): Size {
    return this.known(node) ?? UNKNOWN;
  }

  /** The size of a list's items by the schema alone; none if the node is not known to be a list. */
  items(node: Node): Size | undefined {
    if (argumentsOf(node.type).length === 0) return undefined;
    const { path } = this.of(node);
    return (path && this.#declared([...stepsOf(path), "@items"])) ?? UNKNOWN;
  }

  #declared(path: string[]): Size | undefined {
    const max = this.#sizeAt(path);
    return max === undefined ? undefined : { min: 0n, max };
  }

  #isScalar(type: CelType): boolean {
    return type.kind === "optional" ? this.tracking && this.#isScalar(type.value) : SCALARS.has(type.kind);
  }
}

function writtenSize(node: Node): Size | undefined {
  if (node.kind === "list") return exactly(node.items.length);
  if (node.kind === "map") return exactly(node.entries.length);
  if (node.kind !== "literal") return undefined;
  if (typeof node.value === "string") return exactly(codePointCount(node.value));
  return node.value instanceof Uint8Array ? exactly(node.value.length) : ONE;
}
