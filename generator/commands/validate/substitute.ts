import { type Diagnostic, error, InputError, warning } from "../../common/diagnostic.ts";
import { isObject, type Json, type JsonObject, type JsonPath, setOwn, valueAt } from "../../common/json.ts";
import type { Located } from "../../common/located.ts";
import { formatJsonPath } from "../../crd/path.ts";
import type { Host } from "../../workspace/host.ts";
import type { Manifest } from "../../yaml/manifests.ts";
import { parseSource } from "../../yaml/source.ts";
import { envsubst, SubstitutionError, type Variables } from "./envsubst.ts";
import { type Placeholders, placeholdersIn } from "./placeholders.ts";

/** What a text comes to as the value of a YAML field. Undefined if it breaks the YAML. */
function readAsField(text: string): Json | undefined {
  try {
    const [document] = parseSource("", `field: ${text}\n`).documents;
    return document?.kubectlError ? undefined : valueAt(document?.value, ["field"]);
  } catch (thrown) {
    if (thrown instanceof InputError) return undefined;
    throw thrown;
  }
}

/**
 * Flux prints an object anew, substitutes in that text, and reads the result. A string has quotes there only if it
 * needs them, whatever it had in the file. So `"${PORT}"` becomes a number.
 */
function substituteScalar(text: string, variables: Variables): Json {
  if (text.includes("\n")) return envsubst(text, variables);
  const printed = readAsField(text) === text ? text : `'${text.replaceAll("'", "''")}'`;
  const value = readAsField(envsubst(printed, variables));
  if (value === undefined) throw new SubstitutionError("the result is not valid YAML");
  return value;
}

/** An object after Flux's post-build substitution, with the environment for its variables. */
export function substitute(
  { value: object, locate }: Located,
  host: Pick<Host, "variable">,
): { value: Json; diagnostics: Diagnostic[] } {
  const diagnostics: Diagnostic[] = [];

  function fill(text: string, path: JsonPath, part: "key" | "value"): Json {
    if (!/\$[{$]/.test(text)) return text;
    const place = (): Partial<Diagnostic> => ({ ...locate(path, part), field: formatJsonPath(path) });
    const unset = new Set<string>();
    let result: Json = text;
    try {
      result = substituteScalar(text, (name, hasDefault) => {
        const value = host.variable(name);
        if (value === undefined && !hasDefault) unset.add(name);
        // Flux takes the line breaks out of a value.
        return value?.replaceAll("\n", "") ?? "";
      });
    } catch (thrown) {
      if (!(thrown instanceof SubstitutionError)) throw thrown;
      unset.clear();
      const hint = "Write $${ for a ${ that is to stay.";
      diagnostics.push(
        error("bad-substitution", `Flux cannot substitute this: ${thrown.message}`, { ...place(), hint }),
      );
    }
    for (const name of unset) {
      const message = `the variable ${name} is not set, and is taken as empty`;
      diagnostics.push(warning("unset-placeholder", message, { ...place(), brief: { foldKey: message } }));
    }
    return result;
  }

  function walk(value: Json, path: JsonPath): Json {
    if (typeof value === "string") return fill(value, path, "value");
    if (Array.isArray(value)) return value.map((item, index) => walk(item, [...path, index]));
    if (!isObject(value)) return value;
    const copy: JsonObject = {};
    for (const [key, field] of Object.entries(value))
      setOwn(copy, String(fill(key, [...path, key], "key") ?? ""), walk(field, [...path, key]));
    return copy;
  }

  return { value: walk(object, []), diagnostics };
}

/** For an object of `--old`. An earlier manifest was substituted too, but one from the cluster, with its uid, is done. */
export function asDeployed(old: Manifest, placeholders: Placeholders | undefined, host: Host): Manifest {
  const isDone = placeholdersIn(old.value, placeholders) !== "env" || valueAt(old.value, ["metadata", "uid"]);
  return isDone ? old : { ...old, value: substitute(old, host).value };
}
