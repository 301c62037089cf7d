import { type Diagnostic, error, type Location } from "../common/diagnostic.ts";
import { LIMITS } from "./limits.ts";

/** `{{` where a node would start, which is how Helm actions stand in a manifest. */
const HELM_ACTION = /^(?:[^"'#]*[:-][ \t]+|[ \t]*)\{\{/;
/** The parser notices an action or a tab up to this many lines late. */
const LOOK_BACK = 3;

interface ParserError {
  reason: string;
  /** The document's lines, and the index among them of the one at fault. */
  lines: readonly string[];
  index: number;
  column: number;
  locate(index: number, column: number): Location;
}

/** Names the usual causes of a YAML error, for which the parser's own words are of little help. */
export function describeSyntaxError({ reason, lines, index, column, locate }: ParserError): Diagnostic {
  const recent = (pattern: RegExp): number | undefined =>
    Array.from({ length: LOOK_BACK + 1 }, (_, back) => index - back).findLast((at) => pattern.test(lines[at] ?? ""));

  if (reason.includes("maxDepth")) {
    const message = `the document nests deeper than the limit of ${LIMITS.depth} levels`;
    return error("limit-exceeded", message, locate(index, column));
  }
  const action = recent(HELM_ACTION);
  if (action !== undefined) {
    return error("helm-template", "this is a Helm template, not plain YAML", {
      ...locate(action, lines[action]?.indexOf("{{") ?? 0),
      hint: "Render it with `helm template` first, or point crdsmith at the file that it was made from.",
    });
  }
  if (reason.includes("duplicated mapping key")) {
    const key = /^[^:,}]*/.exec(lines[index]?.slice(column) ?? "")?.[0].trim();
    return error("duplicate-key", `duplicate key ${key}`, {
      ...locate(index, column),
      hint: "Keep one of the two. If they belong to separate documents, put --- between them.",
    });
  }
  const tabbed = recent(/^ *\t\s*\S/);
  if (tabbed !== undefined && /tab|indent|separator/.test(reason) && !/^\s*[[{]/.test(lines[0] ?? "")) {
    return error("tab-indentation", "a tab is used for indentation, which YAML does not allow", {
      ...locate(tabbed, lines[tabbed]?.indexOf("\t") ?? 0),
      hint: "Indent with spaces.",
    });
  }
  const unbreakable = recent(/^ *\u00a0|[:-]\u00a0/);
  if (unbreakable !== undefined) {
    return error("yaml-syntax", "a no-break space stands where YAML needs a plain space", {
      ...locate(unbreakable, lines[unbreakable]?.indexOf("\u00a0") ?? 0),
      hint: "Type it again. Text copied from a web page often has them.",
    });
  }
  return error("yaml-syntax", `invalid YAML: ${reason}`, {
    ...locate(index, column),
    hint: 'Check the indentation and brackets here and just above. Quote text that holds ": " or starts with a symbol.',
  });
}
