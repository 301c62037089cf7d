import { escapeProperty } from "../../crd/cel-names.ts";
import { type Declared, declare, resourceView } from "../../crd/cel-types.ts";
import { derived, HAS_RULES, type Structural } from "../../crd/structural.ts";
import type { ValidationRule } from "../../crd/types.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import { type Compiled, compileStored, type Expression } from "./compile.ts";

export interface ReadyRule {
  rule: ValidationRule;
  compiled: Compiled;
}

/** The part of a schema that leads to rules. A node's rules are compiled when a value first reaches it. */
export class RuleTree {
  readonly node: Structural;
  /** The schema by which a value becomes `self`. */
  readonly view: Structural;
  readonly declared: Declared | undefined;
  readonly items: RuleTree | undefined;
  readonly values: RuleTree | undefined;
  readonly properties = new Map<string, RuleTree>();
  /** What the rules cost for each string that is known to pass them all. */
  readonly passed = new Map<string, number>();
  private readonly kubernetes: Kubernetes;
  private ready: ReadyRule[] | undefined;

  constructor(node: Structural, declared: Declared | undefined, isResource: boolean, kubernetes: Kubernetes) {
    const branch = (child: Structural | undefined, type: Declared | undefined): RuleTree | undefined =>
      child && child.contents & HAS_RULES ? new RuleTree(child, type, child.embedded, kubernetes) : undefined;
    this.node = node;
    this.view = isResource ? resourceView(node) : node;
    this.declared = declared;
    this.kubernetes = kubernetes;
    this.items = branch(node.items, declared?.element);
    this.values = branch(node.values, declared?.element);
    for (const [name, property] of node.properties) {
      if (!(property.contents & HAS_RULES)) continue;
      // The server never runs the rules under a field that its parent's type lacks, as it does if it has no type.
      const escaped = escapeProperty(name);
      const type = escaped === undefined ? declare(property) : declared?.fields?.get(escaped);
      if (type) this.properties.set(name, branch(property, type) as RuleTree);
    }
  }

  get runsAnyRule(): boolean {
    const branches = [this.items, this.values, ...this.properties.values()];
    return this.node.rules.length > 0 || branches.some((branch) => branch?.runsAnyRule);
  }

  get rules(): readonly ReadyRule[] {
    this.ready ??= this.node.rules
      .filter(({ rule }) => rule.trim() !== "")
      .map((rule) => ({ rule, compiled: this.compile(rule, "rule") }));
    return this.ready;
  }

  compile(rule: ValidationRule, which: Expression): Compiled {
    return compileStored(rule, which, this.declared as Declared, this.kubernetes);
  }
}

const newVariants = (): Map<number, RuleTree> => new Map();

export function ruleTreeOf(node: Structural, isResource: boolean, kubernetes: Kubernetes): RuleTree {
  const variants = derived(node, newVariants);
  const variant = kubernetes.minor * 2 + Number(isResource);
  let tree = variants.get(variant);
  if (!tree) {
    tree = new RuleTree(node, declare(node, isResource), isResource, kubernetes);
    variants.set(variant, tree);
  }
  return tree;
}
