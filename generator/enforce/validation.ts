import { resolveFieldPath } from "../admission/rules/field-path.ts";
import type { Expr } from "../cel/ast.ts";
import { type Parsed, parse, STORED } from "../cel/parse.ts";
import { formatPath } from "../crd/path.ts";
import { type RuleSite, whyNeverRun } from "../crd/sites.ts";
import { structuralAt } from "../crd/walk.ts";
import { trimSpace } from "../kube/formats/text.ts";
import type { Kubernetes } from "../kube/versions.ts";
import { type Bindings, translateExpression } from "./expression.ts";
import { Context, type Variables } from "./names.ts";
import { and, cel, concat, freeNames, NoTranslation, not, or, placeOrNull, text } from "./syntax.ts";
import { isCollection, jsonShape, memberOf, PLAIN, type Shape } from "./terms.ts";
import { type Roots, Walk } from "./walk.ts";

/** A validation of a policy, before it is told which kinds and versions it is for. */
export interface Check {
  holds: Expr;
  message: string;
  /** Where the message has parts that only the object can fill in. */
  messageExpression: Expr | undefined;
}

export interface Settings {
  kubernetes: Kubernetes;
  variables: Variables;
  /** What to call a long list of constants in the rule. */
  listName: string;
  roots: Roots;
  /** Narrows when a value counts as unchanged. */
  ratchetsIf?: Expr | undefined;
}

function shapeOfSelf({ root, node, path }: RuleSite): Shape {
  const last = path.at(-1);
  const parent = structuralAt(root, path.slice(0, -1));
  if (!last || !parent) return jsonShape(node, false, true);
  const isMetadata = last.kind === "property" && last.name === "metadata" && (parent === root || parent.embedded);
  return isMetadata ? memberOf(jsonShape(parent, false, true), last.name).shape : jsonShape(node);
}

function bindingsOf(site: RuleSite, walk: Walk): Bindings {
  const { value, old } = walk;
  const shape = shapeOfSelf(site);
  const bindings = new Map([["self", { expr: value, shape }]]);
  if (!site.rule.usesOldSelf) return bindings;
  if (!old) throw new NoTranslation("it reads oldSelf in a list whose items cannot be paired with the old ones");
  if (site.rule.written.optionalOldSelf !== true) return bindings.set("oldSelf", { expr: old, shape });
  // The server gives an optional object or list without its schema, and so just as a policy sees it.
  return bindings.set("oldSelf", {
    expr: cel`${walk.isNew} ? optional.none() : optional.of(${old})`,
    shape: { kind: "optional", value: isCollection(site.node) ? PLAIN : shape },
  });
}

/** When the server lets a failure through. It never does for the whole object, its type or its metadata. */
function ratchetOf({ rule, path }: RuleSite, walk: Walk): Expr | undefined {
  const places = rule.written["x-crdsmith-ratchets-on"];
  const { value, old } = walk;
  if (places && old)
    return and(
      not(walk.isNew),
      ...places.map((place) => cel`${placeOrNull(value, place)} == ${placeOrNull(old, place)}`),
    );
  return [".", "apiVersion", "kind", "metadata"].includes(formatPath(path)) ? undefined : walk.isUnchanged();
}

function holdsOf(site: RuleSite, walk: Walk, bindings: Bindings, context: Context, ratchetsIf?: Expr): Expr {
  const { usesOldSelf, written } = site.rule;
  const holds = translateExpression(site.expr, bindings, context);
  if (usesOldSelf) return or(written.optionalOldSelf !== true && walk.isNew, holds);
  const isUnchanged = ratchetOf(site, walk);
  // `||` would also let an error through, which the server does not.
  return isUnchanged ? cel`${holds} ? true : ${and(isUnchanged, ratchetsIf)}` : holds;
}

/** As in a CRD, text that is blank or has several lines gives way to the fixed message. */
function wordsOf(site: RuleSite, source: Expr, fixed: string, bindings: Bindings, context: Context): Expr {
  const hasOldSelf = site.rule.usesOldSelf && site.rule.written.optionalOldSelf !== true;
  if (!hasOldSelf && freeNames(source).includes("oldSelf"))
    throw new NoTranslation("its messageExpression reads oldSelf, which the server does not reliably give it here");
  const words = context.fresh("words");
  const usable = cel`${words} == "" || ${words}.contains(${text("\n")}) ? ${text(fixed)} : ${words}`;
  return cel`[${translateExpression(source, bindings, context)}.trim()].map(${words}, ${usable})[0]`;
}

/** What a policy must check so as to refuse what a rule that compiles would. Throws `NoTranslation`. */
export function checkFor(site: RuleSite, { kubernetes, variables, listName, roots, ratchetsIf }: Settings): Check {
  const obstacle = whyNeverRun(site);
  if (obstacle) throw new NoTranslation(obstacle);
  const { rule, message, messageExpression, fieldPath } = site.rule.written;
  const source = messageExpression ? (parse(messageExpression, STORED) as Parsed).expr : undefined;
  const context = new Context(kubernetes, variables, listName, source ? [site.expr, source] : [site.expr]);
  const walk = new Walk(site.root, site.path, roots, site.rule.usesOldSelf, context);
  const bindings = bindingsOf(site, walk);
  const holds = holdsOf(site, walk, bindings, context, ratchetsIf);

  const blamed = fieldPath ? resolveFieldPath(fieldPath, site.node, true) : undefined;
  const below = typeof blamed === "object" ? [`${walk.place.length > 0 ? "." : ""}${blamed.pointer.field}`] : [];
  const place = [...walk.place, ...below];
  const lead = place.length > 0 ? [...place, ": "] : [];
  const fixed = message ? trimSpace(message) : `failed rule: ${trimSpace(rule)}`;
  const words = source ? wordsOf(site, source, fixed, bindings, context) : fixed;
  return {
    holds: walk.all(holds),
    message: [...lead, fixed]
      .map((piece) => (typeof piece === "string" ? piece : "*"))
      .join("")
      .replace(/[\n\r]/g, " "),
    messageExpression: source || walk.hasLoops ? walk.first(holds, concat([...lead, words])) : undefined,
  };
}
