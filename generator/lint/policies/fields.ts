import { literalValue } from "../../analysis/clues.ts";
import { bodyScope, type Reference, referenceOf, type Scope } from "../../analysis/references.ts";
import { childrenOf, type Expr } from "../../cel/ast.ts";
import { printExpression } from "../../cel/print.ts";
import { didYouMean } from "../../common/nearest.ts";
import { unescapeProperty } from "../../crd/cel-names.ts";
import { formatJsonPath } from "../../crd/path.ts";
import { unguardedIn } from "../unguarded-reads.ts";
import { scopesOf } from "./scopes.ts";
import { type Inlined, isName, type PolicySubject, type PolicyWarning, someNode } from "./subject.ts";

/** A field that an expression names, in an object whose schema is known. */
interface Access {
  expr: Expr;
  owner: Reference;
  field: string;
}

function accessesOf(expr: Expr, scope: Scope): Access[] {
  if (expr.kind === "macro") {
    const inner = bodyScope(expr, scope);
    return [...accessesOf(expr.target, scope), ...expr.args.flatMap((arg) => accessesOf(arg, inner))];
  }
  const below = childrenOf(expr).flatMap((child) => accessesOf(child, scope));
  if (expr.kind !== "select" && expr.kind !== "has" && expr.kind !== "index") return below;
  const [owner, field] = [
    referenceOf(expr.operand, scope),
    expr.kind === "index" ? literalValue(expr.index) : expr.field,
  ];
  return owner && typeof field === "string" ? [...below, { expr, owner, field }] : below;
}

function isOpen({ node, parent, path }: Reference): boolean {
  const isEmbeddedMetadata = parent?.node.embedded === true && path.at(-1) === "metadata";
  return node.preservesUnknown || node.allowsOtherKeys === true || node.embedded || isEmbeddedMetadata;
}

const exists = ({ owner, field }: Access): boolean => owner.node.properties.has(field) || isOpen(owner);
const keyOf = ({ owner, field }: Access): string =>
  formatJsonPath([...owner.path, field]).replace(/^oldObject/, "object");

function suggestion({ owner, field }: Access): string {
  const { properties, items } = owner.node;
  const plain = unescapeProperty(field) ?? field;
  if (properties.has(plain)) return `; a policy escapes no names, so write [${JSON.stringify(plain)}]`;
  return items ? "; it is a list" : didYouMean(field, properties.keys());
}

/** A field counts as known if any matched kind has it. Where the policy matches kinds that were not read, only a slip shows. */
export function unknownFields(subject: PolicySubject): PolicyWarning[] {
  const { compiled, policy, crds } = subject;
  const groups = (policy.spec.matchConstraints?.resourceRules ?? []).flatMap(({ apiGroups = [] }) => apiGroups);
  const isAllRead = groups.every((group) => crds.some((crd) => crd.group === group));
  const scopes = scopesOf(subject);
  const accesses = subject
    .inlined(compiled.all)
    .flatMap(({ expr, path }) =>
      scopes.flatMap(({ match, scope }) => accessesOf(expr, scope).map((access) => ({ ...access, path, match }))),
    );
  const told = new Set(accesses.filter(exists).map(keyOf));
  return accesses.flatMap((access): PolicyWarning[] => {
    const { owner, field, path, match } = access;
    if (told.has(keyOf(access))) return [];
    const isParameter = owner.path[0] === "params";
    const meant = suggestion(access);
    if (!(isAllRead || isParameter || meant)) return [];
    told.add(keyOf(access));
    const kind = isParameter
      ? policy.spec.paramKind?.kind
      : match.subresource === "scale"
        ? "Scale"
        : match.seen.crd.kind;
    const where = formatJsonPath(owner.path.slice(1)).replaceAll("[0]", "[]");
    const message = `${kind} has no field ${JSON.stringify(field)}${where && ` in ${where}`}${meant}`;
    const hint = "The server does not check this. To read the field is an error, and has() is never true of it.";
    return [{ code: "policy-unknown-field", message, path, hint }];
  });
}

/** Whether an expression reads a field of `name`, and neither it nor a condition looks at the operation or for a null. */
function readsNull({ expr }: Inlined, conditions: readonly Expr[], name: string): boolean {
  const isGuard = (node: Expr): boolean =>
    (node.kind === "select" && node.field === "operation" && isName(node.operand, "request")) ||
    ((node.kind === "has" || (node.kind === "select" && node.optional)) &&
      someNode(node, (one) => isName(one, name))) ||
    ((node.kind === "binary" || node.kind === "call") && childrenOf(node).some((child) => isName(child, name)));
  const isRead = (node: Expr): boolean => node.kind === "select" && isName(node.operand, name);
  return someNode(expr, isRead) && ![expr, ...conditions].some((one) => someNode(one, isGuard));
}

const NULL_ON = { oldObject: "CREATE", object: "DELETE" };

export function unguardedFields(subject: PolicySubject): PolicyWarning[] {
  const { compiled, policy, matches } = subject;
  const [conditions, validations] = [subject.inlined(compiled.matchConditions), subject.inlined(compiled.validations)];
  const isIgnored = policy.spec.failurePolicy === "Ignore";
  const fate = isIgnored ? "the request passes unchecked" : 'the request fails with "no such key"';
  const scopes = scopesOf(subject);
  return [...conditions, ...validations].flatMap((one) => {
    const others = (list: readonly Inlined[]): Expr[] => list.flatMap((other) => (other === one ? [] : other.expr));
    // What another validation insists on is missing only from objects that fail anyway.
    const given = [...others(conditions), ...(validations.includes(one) ? others(validations) : [])];
    const reads = scopes.flatMap(({ scope }) => unguardedIn(one.expr, scope, given));
    const names = [...new Set(reads.map(({ expr }) => printExpression(expr)))];
    const warn = (message: string, hint: string): PolicyWarning[] => [
      { code: "policy-unguarded-field", message, path: one.path, hint },
    ];
    const ofNulls = Object.entries(NULL_ON).flatMap(([name, operation]) =>
      matches.some((match) => match.operation === operation) && readsNull(one, others(conditions), name)
        ? warn(
            `the policy matches ${operation}, where ${name} is null, so ${fate}`,
            `Begin with \`${name} == null ||\`, or leave ${operation} out of the operations.`,
          )
        : [],
    );
    if (names.length === 0) return ofNulls;
    const message = `the expression reads the optional ${names.join(" and ")} without has(); where that is unset, ${fate}`;
    return [...ofNulls, ...warn(message, `Guard it with ${names.map((name) => `has(${name})`).join(" and ")}.`)];
  });
}
