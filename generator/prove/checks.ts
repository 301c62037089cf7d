import { readsOf } from "../analysis/reads.ts";
import type { Location } from "../common/diagnostic.ts";
import { groupBy } from "../common/group.ts";
import { stringifyJson } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import { rulesOf } from "../config/written-rules.ts";
import { documentPathOf, formatPath } from "../crd/path.ts";
import { ruleName, ruleOn } from "../crd/rules.ts";
import { type SchemaSite, sitesOf } from "../crd/sites.ts";
import { derived, type Structural } from "../crd/structural.ts";
import type { Crd, ValidationRule } from "../crd/types.ts";
import { structuralAt } from "../crd/walk.ts";
import { type Keyword, keywordName, keywordsAt } from "./keywords.ts";

/** A rule or a keyword, at one of its places. */
export type Check = SchemaSite & { locate(): Location } & (
    | { rule: ValidationRule; keyword?: undefined }
    | { keyword: Keyword; rule?: undefined }
  );

/** How a report refers to it. */
export function checkName({ rule, keyword }: Check): string {
  return `the ${keyword ? keywordName(keyword) : ruleName(rule)}`;
}

function keywordsOf(crd: Located<Crd>): Check[] {
  return sitesOf(crd.value).flatMap((site) =>
    keywordsAt(site).map((keyword) => {
      const index = keyword.name === "required" ? [site.schema.required?.indexOf(String(keyword.value)) ?? 0] : [];
      const locate = (): Location =>
        crd.locate([...documentPathOf(site.version.index, site.path), keyword.name, ...index]);
      return { ...site, keyword, locate };
    }),
  );
}

function ownType({ type, format, intOrString, listType }: Structural): string {
  return [type, format, intOrString, listType].join();
}

/** Gives each type a short name, the same wherever that type is embedded. */
function createTypeNamer(): (node: Structural) => number {
  const names = new Map<string, number>();
  const nameOf = (node: Structural): number => derived(node, name);
  function name(node: Structural): number {
    const fields = Array.from(node.properties, ([key, field]) => [key, nameOf(field)]);
    const element = node.items ?? node.values;
    const text = JSON.stringify([ownType(node), fields.sort(), element && nameOf(element)]);
    if (!names.has(text)) names.set(text, names.size);
    return names.get(text) as number;
  }
  return nameOf;
}

/**
 * A rule is the same where it reads the same fields of the same types, also in a struct that embeds its own. A keyword
 * is the same on the same field of the same type of object.
 */
function identityOf({ version, path, rule, keyword }: Check, typeOf: (node: Structural) => number): string {
  if (keyword) {
    const last = path.findLastIndex(({ kind }) => kind === "property");
    const depth = keyword.name === "required" ? path.length : Math.max(last, 0);
    const holder = structuralAt(version.root, path.slice(0, depth)) as Structural;
    return stringifyJson([keyword, typeOf(holder), formatPath(path.slice(depth))]);
  }
  const node = structuralAt(version.root, path) as Structural;
  const reads = readsOf(ruleOn(node, rule), node, path.length === 0).map(({ reference, whole }) => [
    reference.path,
    whole ? typeOf(reference.node) : reference.node.type,
  ]);
  return stringifyJson([Object.entries(rule).sort(), node.type, reads]);
}

/** The checks of the served versions. Those that are repeated with their type come together. */
export function distinctChecks(crds: readonly Located<Crd>[], withKeywords: boolean): Check[][] {
  const typeOf = createTypeNamer();
  const checks = crds
    .flatMap((crd): Check[] => [...rulesOf(crd), ...(withKeywords ? keywordsOf(crd) : [])])
    .filter(({ version }) => version.isServed);
  return [...groupBy(checks, (check) => identityOf(check, typeOf)).values()];
}
