import type { Diagnostic } from "../common/diagnostic.ts";
import { type Json, stringAt, valueAt } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import { didYouMean } from "../common/nearest.ts";
import { subjectOf } from "../crd/kinds.ts";
import { collectFindings, NODE_CLASS_REF } from "./pool.ts";

/** With more node classes, looking for the nearest one for each pool would take too long. */
const MOST_COMPARED = 200;

/** What a node class and a reference to it have in common, as kubectl writes it: `EC2NodeClass.karpenter.k8s.aws/a`. */
function identity(group: string, kind: string, name: string | undefined): string | undefined {
  return name ? `${kind}.${group}/${name}` : undefined;
}

/** The identity of a manifest that is a node class. Every provider ends that kind's name alike. */
export function nodeClassOf(manifest: Json): string | undefined {
  if (!stringAt(manifest, ["kind"])?.endsWith("NodeClass")) return undefined;
  const { group, kind } = subjectOf(manifest);
  return identity(group, kind, stringAt(manifest, ["metadata", "name"]));
}

/** The identity of the node class that a NodePool names in full. */
export function referenceOf(pool: Json): string | undefined {
  const reference = valueAt(pool, NODE_CLASS_REF);
  const group = stringAt(reference, ["group"]);
  const kind = stringAt(reference, ["kind"]);
  return group && kind ? identity(group, kind, stringAt(reference, ["name"])) : undefined;
}

/** For a NodePool whose reference is not among `classes`. */
export function unknownClassWarnings(pool: Located, classes: ReadonlySet<string>): Diagnostic[] {
  const reference = referenceOf(pool.value) ?? "";
  const [type, name = ""] = reference.split("/");
  const candidates = classes.size > MOST_COMPARED ? [] : [...classes];
  const others = candidates.map((other) => other.split("/") as [string, string]);
  const ofType = others.flatMap(([otherType, otherName]) => (otherType === type ? otherName : []));
  const suggestion = ofType.length > 0 ? didYouMean(name, ofType) : didYouMean(reference, candidates);
  const hint = "The pool is not ready until its node class exists. If that is made elsewhere, `ignore` this code.";
  return collectFindings(pool, "unknown-node-class", hint, (note) =>
    note(
      [...NODE_CLASS_REF, ofType.length > 0 ? "name" : "kind"],
      `the input has node classes, but not ${reference}${suggestion}`,
    ),
  );
}
