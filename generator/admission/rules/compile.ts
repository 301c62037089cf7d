import { type Checked, check } from "../../cel/check.ts";
import { parse } from "../../cel/parse.ts";
import { type Program, plan } from "../../cel/plan.ts";
import { optionalType } from "../../cel/types.ts";
import { celTypeOf, type Declared } from "../../crd/cel-types.ts";
import type { ValidationRule } from "../../crd/types.ts";
import { type Kubernetes, WatchedKubernetes } from "../../kube/versions.ts";

export type Expression = "rule" | "messageExpression";

/** `error` is in the server's words. */
export type Compiled = { usesOldSelf: boolean } & (
  | { error: undefined; checked: Checked; program: Program }
  | { error: string }
);

const WORDING = {
  rule: { type: "bool", compile: "compilation", mistyped: "cel expression must evaluate to a bool", plan: "program" },
  messageExpression: {
    type: "string",
    compile: "messageExpression compilation",
    mistyped: "messageExpression must evaluate to a string",
    plan: "messageExpression",
  },
} as const;

/** Of types and expressions together. */
const MAX_REMEMBERED = 50_000;

interface Compilation {
  compiled: Compiled;
  under: WatchedKubernetes;
}

/** By content, so that the same rule on the same type is compiled once, in whichever version or CRD it stands. */
class Compilations {
  readonly #byRule = new Map<string, Compilation[]>();
  readonly #idBySignature = new Map<string, number>();
  #idByType = new WeakMap<Declared, number>();

  /** The list of one expression's compilations, to be added to. */
  of(expression: string, self: Declared): Compilation[] {
    if (this.#byRule.size + this.#idBySignature.size >= MAX_REMEMBERED) {
      this.#byRule.clear();
      this.#idBySignature.clear();
      this.#idByType = new WeakMap();
    }
    const key = `${this.#idOf(self)} ${expression}`;
    const compilations = this.#byRule.get(key) ?? [];
    this.#byRule.set(key, compilations);
    return compilations;
  }

  /** Equal for nodes of the same type, whatever their bounds. */
  #idOf(type: Declared): number {
    let id = this.#idByType.get(type);
    if (id !== undefined) return id;
    let signature = type.element ? `${type.kind} ${this.#idOf(type.element)}` : type.kind;
    for (const [name, field] of type.fields ?? []) signature += ` ${name} ${this.#idOf(field)}`;
    id = this.#idBySignature.get(signature) ?? this.#idBySignature.size;
    this.#idBySignature.set(signature, id);
    this.#idByType.set(type, id);
    return id;
  }
}

const newCompilations = (): Compilations => new Compilations();

/** Compiles one of a rule's two expressions, with `self` of the declared type, as that version does for a new CRD. */
export function compileExpression(
  rule: ValidationRule,
  which: Expression,
  self: Declared,
  kubernetes: Kubernetes,
): Compiled {
  const source = rule[which] ?? "";
  const isOldOptional = rule.optionalOldSelf === true;
  const earlier = kubernetes.shared(newCompilations).of(`${which} ${isOldOptional} ${source}`, self);
  let found = earlier.find(({ under }) => under.isLike(kubernetes));
  if (!found) {
    const under = new WatchedKubernetes(kubernetes);
    found = { compiled: compile(source, which, self, isOldOptional, under), under };
    earlier.push(found);
  }
  // Most rules compile alike on every version. Only their estimated cost differs, which is worked out later.
  const { compiled } = found;
  return compiled.error === undefined ? { ...compiled, checked: { ...compiled.checked, kubernetes } } : compiled;
}

/** For an expression that is already installed, a server has the libraries that only its successor lets a new one use. */
export function compileStored(
  rule: ValidationRule,
  which: Expression,
  self: Declared,
  kubernetes: Kubernetes,
): Compiled {
  const compiled = compileExpression(rule, which, self, kubernetes);
  return compiled.error === undefined
    ? compiled
    : compileExpression(rule, which, self, kubernetes.at(kubernetes.minor + 1));
}

function compile(
  source: string,
  which: Expression,
  declared: Declared,
  isOldOptional: boolean,
  kubernetes: Kubernetes,
): Compiled {
  const wording = WORDING[which];
  const self = celTypeOf(declared);
  const parsed = parse(source, kubernetes);
  const checked = parsed.ok ? check(parsed, { self, oldSelf: isOldOptional ? optionalType(self) : self }) : parsed;
  if (!checked.ok) return { usesOldSelf: false, error: `${wording.compile} failed: ${checked.message}` };
  if (checked.type.kind !== wording.type) return { usesOldSelf: false, error: wording.mistyped };
  const usesOldSelf = checked.references.has("oldSelf");
  const program = plan(checked);
  if (!program.ok) return { usesOldSelf, error: `${wording.plan} instantiation failed: ${program.message}` };
  return { usesOldSelf, error: undefined, checked, program };
}
