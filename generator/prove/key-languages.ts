import { keysAccepted, type Language, patternLanguage, stringsAccepted } from "../analysis/automata/index.ts";
import { parse, STORED } from "../cel/parse.ts";
import type { TargetShape } from "../config/targets.ts";

const DNS_LABEL = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
const PREFIX = String.raw`${DNS_LABEL}(\.${DNS_LABEL})*/`;
const NAME = String.raw`[A-Za-z0-9]([-\w.]*[A-Za-z0-9])?`;

/** The strings, or the map keys, that a rule's text accepts. */
export function acceptedBy(source: string, shape: TargetShape): Language | undefined {
  const parsed = parse(source, STORED);
  if (!parsed.ok) return undefined;
  return shape === "map" ? keysAccepted(parsed.expr) : stringsAccepted(parsed.expr);
}

/** `acceptedBy` that remembers, since kinds and versions repeat their rules. */
export function rememberingAcceptedBy(): typeof acceptedBy {
  const known = new Map<string, Language | undefined>();
  return (source, shape) => {
    const key = `${shape} ${source}`;
    if (!known.has(key)) known.set(key, acceptedBy(source, shape));
    return known.get(key);
  };
}

/** What has the form of a label key, whatever its length. */
export function wellFormedKeys(): Language {
  return patternLanguage(`^(${PREFIX})?${NAME}$`) as Language;
}

/** A member that looks like a real label, where there is one. */
export function exampleKey(keys: Language): string | undefined {
  const any = keys.example();
  return any === undefined ? any : (keys.intersect(patternLanguage(`^${PREFIX}${NAME}$`) ?? keys).example() ?? any);
}
