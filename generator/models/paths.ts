import { type Diagnostic, error } from "../common/diagnostic.ts";
import type { JsonPath } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import type { Crd } from "../schema/types.ts";

const GROUP = /^(?!workloads\.ts$)[a-z\d](?:[a-z\d.-]{0,251}[a-z\d])?$/i;
const NAME = /^[a-z][a-z\d-]{0,127}$/i;

/** One folder or file name of a model's path, and where the CRD gives it. */
interface Part {
  what: string;
  name: string;
  syntax: RegExp;
  at: JsonPath;
}

function partsOf({ spec }: Crd, versionIndex: number): Part[] {
  const version = spec.versions[versionIndex]?.name ?? "";
  return [
    { what: "group", name: spec.group, syntax: GROUP, at: ["spec", "group"] },
    { what: "version", name: version, syntax: NAME, at: ["spec", "versions", versionIndex, "name"] },
    { what: "kind", name: spec.names.kind, syntax: NAME, at: ["spec", "names", "kind"] },
  ];
}

/** Gives out the models' paths: for each version of a CRD in turn, it tells what is wrong with that one's, if anything. */
export function pathChecker(): (crd: Located<Crd>, versionIndex: number) => Diagnostic | undefined {
  const spellings = new Map<string, string>();
  return ({ value, locate }, versionIndex) => {
    const parts = partsOf(value, versionIndex);
    const odd = parts.find(({ name, syntax }) => !syntax.test(name));
    if (odd) {
      return error("model-name", `the ${odd.what} ${JSON.stringify(odd.name)} cannot name a model's file`, {
        ...locate(odd.at),
        hint: `Give the ${odd.what} a DNS name, in the CRD or with a patch.`,
      });
    }
    let path = "";
    for (const { what, name, at } of parts) {
      path += what === "kind" ? `${name}.ts` : `${name}/`;
      const other = spellings.get(path.toLowerCase());
      if (other !== undefined && (other !== path || what === "kind")) {
        const clash = other === path ? `${path} would be written twice` : `${other} and ${path} differ only by case`;
        const hint = "Rename one of them, or generate them into different folders.";
        return error("model-path-clash", `among the models, ${clash}`, { ...locate(at), hint });
      }
      spellings.set(path.toLowerCase(), path);
    }
    return undefined;
  };
}
