import { isObject, type Json, type JsonPath, valueAt, withValueAt } from "../common/json.ts";
import { startsWith } from "../crd/path.ts";
import { ACTION } from "./helm-actions.ts";
import { linesBelow, type PlacedExpression } from "./helm-expressions.ts";
import { MARK, type TemplateLine, templateLines } from "./template-lines.ts";

const PRINTS_VALUES =
  /^\{\{-? *with +([.$][\w.]*) *\}\}\s*\{\{- *toYaml +\. *\| *nindent +4 *\}\}\s*\{\{-? *end *\}\}$/;
const PRINTS_TEXT = /^\{\{- *(include [^{}]*?) *\| *nindent +4 *\}\}$/;
const GUARD = /^\s*\{\{- (?:if not \(hasKey )?\$given(?:Labels|Annotations) /;
const KEY = /^(["']?)([\w./-]+)\1 *:(?:\s|$)/;

/** The keys that a snippet always writes, and a test of whether it may write another. */
function keysOf(snippet: string): { fixed: string[]; mayWrite(key: string): boolean } {
  const [fixed, conditional]: [string[], string[]] = [[], []];
  let [depth, isOpen] = [0, false];
  for (const { yaml, kind, indent, opens, prints } of templateLines(snippet)) {
    const key = KEY.exec(yaml.replaceAll(MARK, prints ? MARK : "").trimStart())?.[2];
    if (key === undefined) isOpen ||= prints || (kind !== "blank" && kind !== "helm" && indent === 0);
    else (depth === 0 && indent === 0 && !yaml.startsWith(MARK) ? fixed : conditional).push(key);
    depth += opens;
  }
  return { fixed, mayWrite: (key) => isOpen || conditional.includes(key) };
}

/** A Helm pipeline for the map that a snippet renders. `isScoped` where the text around it may have moved the dot. */
function renderedMap(lines: readonly string[], isScoped: boolean): string {
  const snippet = lines.join("\n").trim();
  const values = PRINTS_VALUES.exec(snippet)?.[1];
  if (values) return `${values} | default dict`;
  const text = PRINTS_TEXT.exec(snippet)?.[1];
  if (text) return `${text} | fromYaml`;
  const body = linesBelow(lines, "    ");
  const code = (snippet.match(ACTION) ?? []).join("");
  const namesIn = (pattern: RegExp): string[] => Array.from(code.matchAll(pattern), ([, name = ""]) => name);
  const declared = namesIn(/\$(\w+)(?=\s*(?:,\s*\$\w+\s*)?:=)/g);
  const free = [...new Set(namesIn(/"(?:[^"\\]|\\.)*"|\$(\w+)/g))].filter((name) => name && !declared.includes(name));
  if (!isScoped && free.length === 0) return `tpl ${JSON.stringify(body)} . | fromYaml`;
  // tpl starts afresh, so the dot, `$` and the variables are handed in.
  const restore = free.map((name) => `{{- $${name} := .var${name} }}`).join("");
  const handed = free.map((name) => ` "var${name}" $${name}`).join("");
  const template = `${restore}{{- $ = .root }}{{- range list .dot }}${body}\n{{- end }}`;
  return `tpl ${JSON.stringify(template)} (dict "Template" $.Template "root" $ "dot" .${handed}) | fromYaml`;
}

/** What a snippet for `metadata.annotations` or `metadata.labels` stands among. */
export interface Surroundings {
  crd: Json;
  section: string;
  expressions: readonly PlacedExpression[];
  /** The output's `before`. */
  before: string | undefined;
  /** A key that is left as it is. */
  spared: string | undefined;
}

/**
 * Makes the CRD's own keys give way to a snippet's, so that Helm renders none twice. A key that the snippet always
 * writes is dropped, and one that only Helm can tell of is put under a condition.
 */
export function yieldKeys(
  lines: readonly string[],
  { crd, section, expressions, before, spared }: Surroundings,
): { crd: Json; guards: PlacedExpression[] } {
  const map = valueAt(crd, ["metadata", section]);
  if (!isObject(map)) return { crd, guards: [] };
  const { fixed, mayWrite } = keysOf(lines.join("\n"));
  const placeOf = (key: string): JsonPath => ["metadata", section, key];
  const isDropped = (key: string): boolean =>
    fixed.includes(key) && !expressions.some(({ place }) => startsWith(place, placeOf(key)));
  const kept = Object.entries(map).filter(([key]) => !isDropped(key));
  const around = [before, ...expressions.filter(({ place }) => place[0] === "metadata").map((one) => one.before)];
  const isScoped = /\{\{-?\s*(?:with|range)\b/.test(around.join());
  const given = `$given${section === "labels" ? "Labels" : "Annotations"}`;
  const guards = kept
    .filter(([key]) => key !== spared && (fixed.includes(key) || mayWrite(key)))
    .map(([key], index) => {
      const declaration = index === 0 ? `{{- ${given} := ${renderedMap(lines, isScoped)} }}\n` : "";
      const condition = `{{- if not (hasKey ${given} ${JSON.stringify(key)}) }}`;
      return { place: placeOf(key), value: undefined, before: declaration + condition, after: "{{- end }}" };
    });
  const isWhole = kept.length === Object.keys(map).length;
  return { crd: isWhole ? crd : withValueAt(crd, ["metadata", section], Object.fromEntries(kept)), guards };
}

/** A template's lines without the conditions of `yieldKeys`, which no config has to ask for. */
export function withoutGuards(lines: readonly TemplateLine[]): TemplateLine[] {
  const open: boolean[] = [];
  return lines.filter(({ text, opens }) => {
    const isGuard = GUARD.test(text);
    for (let count = 0; count < opens; count++) open.push(isGuard);
    return !(opens < 0 ? open.splice(opens).includes(true) : isGuard);
  });
}
