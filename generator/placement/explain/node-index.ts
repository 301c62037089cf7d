import { type Requirement, satisfies } from "../../karpenter/requirements.ts";
import { formatTaint, type Taint } from "../taints/taint.ts";
import { expressionsOf, isEmptyTerm, type Term } from "../terms.ts";
import { type Demands, repels } from "./demands.ts";
import { NAME_FIELD } from "./fit.ts";
import type { NodeHost } from "./node-host.ts";

/** One bit for each node, so that a step of a pod's judging takes all the nodes at once. */
type NodeSet = bigint;
type NodesByText = Map<string, NodeSet>;

function union(sets: readonly NodeSet[]): NodeSet {
  return sets.reduce((all, set) => all | set, 0n);
}

function add(sets: NodesByText, text: string, node: NodeSet): NodesByText {
  return sets.set(text, (sets.get(text) ?? 0n) | node);
}

function sizeOf(set: NodeSet): number {
  const digits = set.toString(16);
  let size = 0;
  for (let at = 0; at < digits.length; at += 8) {
    for (let word = Number.parseInt(digits.slice(at, at + 8), 16); word !== 0; word &= word - 1) size++;
  }
  return size;
}

/** The positions of the first few nodes. */
function firstOf(set: NodeSet, most: number): number[] {
  if (set === 0n || most === 0) return [];
  const lowest = set & -set;
  return [lowest.toString(2).length - 1, ...firstOf(set ^ lowest, most - 1)];
}

/** Nodes by their names, labels and taints. */
export class NodeIndex {
  readonly #nodes: readonly NodeHost[];
  readonly #all: NodeSet;
  readonly #byName: NodesByText = new Map();
  readonly #byLabel = new Map<string, NodesByText>();
  readonly #byTaint = new Map<string, { taint: Taint; nodes: NodeSet }>();

  constructor(nodes: readonly NodeHost[]) {
    this.#nodes = nodes;
    this.#all = (1n << BigInt(nodes.length)) - 1n;
    for (const [position, { name, labels, taints }] of nodes.entries()) {
      const node = 1n << BigInt(position);
      add(this.#byName, name, node);
      for (const [key, value] of labels) this.#byLabel.set(key, add(this.#byLabel.get(key) ?? new Map(), value, node));
      for (const taint of taints) {
        const text = formatTaint(taint);
        this.#byTaint.set(text, { taint, nodes: (this.#byTaint.get(text)?.nodes ?? 0n) | node });
      }
    }
  }

  /** Divides the nodes by which they pass of a pod's name, selector, terms and tolerations. */
  groupsFor(demands: Demands, examples: number): { first: NodeHost[]; count: number }[] {
    const { nodeName, selector, terms } = demands;
    const named = nodeName === undefined ? this.#all : (this.#byName.get(nodeName) ?? 0n);
    const checks = [
      this.#matchingTerm({ matchExpressions: selector }),
      union(terms.map((term) => (isEmptyTerm(term) ? 0n : this.#matchingTerm(term)))),
      union([...this.#byTaint.values()].filter(({ taint }) => repels(taint, demands)).map(({ nodes }) => nodes)),
    ];
    const parts = checks.reduce((sets, check) => sets.flatMap((set) => [set & check, set & ~check]), [named]);
    return [...parts, this.#all & ~named]
      .filter((set) => set !== 0n)
      .map((set) => ({
        first: firstOf(set, examples).map((position) => this.#nodes[position] as NodeHost),
        count: sizeOf(set),
      }));
  }

  #matchingTerm(term: Term): NodeSet {
    const ofLabels = expressionsOf(term).map((each) => this.#matching(each, this.#byLabel.get(each.key)));
    const ofFields = (term?.matchFields ?? []).map((field) =>
      this.#matching(field, field.key === NAME_FIELD ? this.#byName : new Map([["", this.#all]])),
    );
    return [...ofLabels, ...ofFields].reduce((all, set) => all & set, this.#all);
  }

  #matching(requirement: Requirement, byValue: NodesByText = new Map()): NodeSet {
    // Of the values that a list does not name, none is told from an absent label.
    const isList = requirement.operator === "In" || requirement.operator === "NotIn";
    const values = isList ? (requirement.values ?? []) : [...byValue.keys()];
    const takesAbsent = satisfies(undefined, requirement);
    const others = values.filter((value) => satisfies(value, requirement) !== takesAbsent);
    const nodes = union(others.map((value) => byValue.get(value) ?? 0n));
    return takesAbsent ? this.#all & ~nodes : nodes;
  }
}
