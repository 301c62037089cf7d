import { ACTION, actionBody, isSilent } from "./helm-actions.ts";

/** A line of a Helm template. An action of several lines counts as part of one. */
export interface TemplateLine {
  text: string;
  /** With `MARK` in place of each action, or its text where it prints a constant. */
  yaml: string;
  /** "helm" holds actions alone, "mixed" YAML and actions, and "blank" at most a comment. */
  kind: "blank" | "yaml" | "mixed" | "helm";
  indent: number;
  /** The blocks that it opens, less those that it ends. */
  opens: number;
  prints: boolean;
}

export const MARK = "\uE000";

function literalOf(action: string): string | undefined {
  const [, quoted, raw] = /^(?:"([^"\\]*)"|`([^`\n]*)`)$/.exec(actionBody(action)) ?? [];
  return /^\{\{-\s|\s-\}\}$/.test(action) ? undefined : (quoted ?? raw);
}

function opensBy(action: string): number {
  const body = actionBody(action);
  return Number(/^(?:if|with|range|define|block)\b/.test(body)) - Number(/^end\b/.test(body));
}

/** A YAML printer folds a long value even inside an action, where any white space is as good as one blank. */
function unfolded(action: string): string {
  return action.replace(/("(?:[^"\\]|\\.)*"|`[^`]*`)|\n\s*/g, (_, quoted?: string) => quoted ?? " ");
}

export function templateLines(template: string): TemplateLine[] {
  const actions: string[] = [];
  const marked = template
    .replace(/^\uFEFF|\r(?=\n)/g, "")
    .replace(ACTION, (action) => (actions.push(action) ? MARK : ""));
  let next = 0;
  return marked
    .replace(/\n$/, "")
    .split("\n")
    .map((line) => {
      const live: string[] = [];
      let text = "";
      let yaml = "";
      const hasYaml = line.replaceAll(MARK, "").trim() !== "";
      for (const [index, part] of line.split(MARK).entries()) {
        const action = index > 0 ? (actions[next++] ?? "") : "";
        const literal = index > 0 ? literalOf(action) : "";
        if (literal === undefined) live.push(action);
        text += (hasYaml ? unfolded(action) : action) + part;
        yaml += (literal ?? MARK) + part;
      }
      const rest = yaml.replaceAll(MARK, "").trim();
      const plainKind = /^(?:#|$)/.test(rest) ? "blank" : "yaml";
      return {
        text,
        yaml,
        kind: live.length === 0 ? plainKind : rest === "" ? "helm" : "mixed",
        indent: line.search(/\S|$/),
        opens: live.reduce((sum, action) => sum + opensBy(action), 0),
        prints: !live.every(isSilent),
      };
    });
}

/** How many of the first lines leave no block open and end none that they did not open. */
export function balancedLength(lines: readonly TemplateLine[]): number {
  let [depth, length] = [0, 0];
  for (const [index, { opens }] of lines.entries()) {
    depth += opens;
    if (depth < 0) break;
    if (depth === 0) length = index + 1;
  }
  return length;
}
