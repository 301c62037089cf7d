import { rulesReading } from "../../analysis/visibility.ts";
import { formatChecker } from "../../kube/formats/index.ts";
import { compatible, describe, unknown } from "../effects.ts";
import type { Check, NodeSite } from "../types.ts";
import { TYPED_FORMATS } from "../witness/languages.ts";
import { narrowing, takesOtherTypes } from "../witness/values.ts";

const NARROW_NUMBERS = new Set(["int32", "float"]);

export const format: Check<NodeSite> = {
  keys: ["format"],
  run: (site) => {
    const { old, next, roots, path } = site;
    if (old.format === next.format) return [];
    const message = describe("format", old.format || undefined, next.format || undefined);
    const isChecked = formatChecker(next.format) !== undefined && next.format !== "password";
    const change = isChecked ? narrowing(site, { message, keywords: ["format"] }) : compatible(message, "format");
    if (change.effect !== "compatible") return [change];
    if ([old, next].some((node) => TYPED_FORMATS.has(node.format)) && rulesReading(roots.next, path).length > 0) {
      return [unknown(`${message}, so rules see a value of another type`, "format")];
    }
    if (takesOtherTypes(old) && !isChecked) {
      return [
        unknown(`${message}; that refuses no ${old.type}, but the format let values of other types through`, "format"),
      ];
    }
    if (!NARROW_NUMBERS.has(next.format)) return [change];
    return [unknown(`${message}; the server does not check it, but clients may not hold every stored value`, "format")];
  },
};
