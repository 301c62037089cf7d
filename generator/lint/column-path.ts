/** A step of a printer column's JSONPath. A filter has the path that it tests in each item. */
export type ColumnStep = { kind: "field"; name: string } | { kind: "items"; tested: ColumnStep[] };

const FIELD = /^\.((?:\\.|[^\\\s.,[\]$@{}])*)/s;
const QUOTED_KEY = /^\['([^',\]]*)'\]/;
const SLICE = /^\[(?:\*|-?\d*(?::-?\d*){0,2})\]/;
const FILTER = /^\[\?\(((?:[^)'"]|'[^']*'|"[^"]*")*)\)\]/;
/** A subscript with a bare or double-quoted key, which is no index and no union. */
const BAD_SUBSCRIPT = /^\[(?!\?\()[^,\]']*(?:\]|$)/;

/**
 * The steps of a path as the server reads it, as far as each leads to one schema node: `isWhole` is false if a wildcard,
 * a union or other text follows. None if the server cannot read it.
 */
export function parseColumnPath(text: string): { steps: ColumnStep[]; isWhole: boolean } | undefined {
  const steps: ColumnStep[] = [];
  let rest = text.trim();
  while (rest !== "") {
    const [field, key, filter] = [FIELD.exec(rest), QUOTED_KEY.exec(rest), FILTER.exec(rest)];
    const match = field ?? key ?? filter ?? SLICE.exec(rest);
    if (!match) return BAD_SUBSCRIPT.test(rest) ? undefined : { steps, isWhole: false };
    if (rest.startsWith("..") || field?.[1] === "*") return { steps, isWhole: false };
    rest = rest.slice(match[0].length);
    // A quoted key is read as a path again, so its dots still need their backslashes.
    if (key) rest = `.${key[1]}${rest}`;
    else if (field) steps.push({ kind: "field", name: (field[1] as string).replaceAll("\\", "") });
    else {
      const tested = /^\s*@([^!<>=]*)/.exec(filter?.[1] ?? "")?.[1];
      steps.push({ kind: "items", tested: (tested && parseColumnPath(tested)?.steps) || [] });
    }
  }
  return { steps, isWhole: true };
}
