import { InputError } from "../common/diagnostic.ts";
import { stringAt } from "../common/json.ts";
import { isCrdOrXrd } from "../crd/outline.ts";
import { manifestsOf } from "../yaml/manifests.ts";
import { parseSource } from "../yaml/source.ts";
import { BYTE_ORDER_MARK, splitDocuments } from "../yaml/split.ts";
import { ACTION, isSilent } from "./helm-actions.ts";

/** Stands for the name of a CRD that a template computes. */
const UNKNOWN_NAME = "";
/** Stands for what an action prints. */
const PRINTED = "\0";

function known(name: string | undefined): string {
  return name === undefined || name.includes("{{") || name.includes(PRINTED) ? UNKNOWN_NAME : name;
}

/** An undefined item is a manifest that is no CRD. */
function namesInData(text: string): (string | undefined)[] {
  return manifestsOf(parseSource("", text).documents).map(({ value }) =>
    isCrdOrXrd(value) ? known(stringAt(value, ["metadata", "name"])) : undefined,
  );
}

function scalarsOf(text: string, key: string, margin: string): string[] {
  const line = new RegExp(String.raw`^${margin}${key}:[ \t]+(["']?)(.*?)\1(?:[ \t]+#.*)?[ \t]*$`, "gm");
  return Array.from(text.matchAll(line), ([, , value = ""]) => value);
}

/** Goes by lines, since the branches of a condition need not add up to YAML. */
function namesInTemplate(text: string): (string | undefined)[] {
  const bare = text.replace(ACTION, (action) => (isSilent(action) ? "" : PRINTED));
  return splitDocuments(bare).flatMap((document) => {
    const body = document.text.replace(/^(?:---|\.\.\.)|^[ \t]*#.*/gm, "");
    if (!body.trim()) return [];
    const kinds = scalarsOf(body, "kind", "");
    // What is printed ahead of the first key may be a whole manifest.
    const isCrd = kinds.length > 0 && kinds.every((kind) => isCrdOrXrd({ kind })) && !body.trim().startsWith(PRINTED);
    if (!isCrd) return [undefined];
    const metadata = /^metadata:.*\r?\n((?:(?![a-z]).*\r?\n?)*)/m.exec(body)?.[1] ?? "";
    const margin = /^ +(?=\w)/m.exec(metadata)?.[0] ?? "";
    return [known(scalarsOf(metadata, "name", margin)[0])];
  });
}

/** The names of the CRDs in a YAML or JSON file or a Helm template. Undefined if it holds anything but CRDs. */
export function crdNamesIn(text: string): string[] | undefined {
  let names: (string | undefined)[] = [undefined];
  try {
    names = namesInData(text);
  } catch (thrown) {
    if (!(thrown instanceof InputError)) throw thrown;
  }
  if (names.includes(undefined) && text.includes("{{")) names = namesInTemplate(text.replace(BYTE_ORDER_MARK, ""));
  const hasOtherText = names.length === 0 && text.trim() !== "";
  return !hasOtherText && names.every((name) => name !== undefined) ? names : undefined;
}
