import { type Diagnostic, warning } from "../common/diagnostic.ts";
import { cloneJson, type JsonPath, jsonEquals } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import { editsOf } from "../config/output.ts";
import { configError } from "../config/reader.ts";
import { groupKindOf, selects } from "../config/selection.ts";
import type { Config, CrdOutput, HelmExpression } from "../config/types.ts";
import { formatJsonPath, startsWith } from "../crd/path.ts";
import type { Crd } from "../crd/types.ts";
import { dropDescriptions } from "../emit/descriptions.ts";
import { SECTIONS, snippetFor } from "../emit/helm.ts";
import { Draft } from "../inject/draft.ts";
import { applyPatches } from "../inject/patches.ts";
import { SCOPES } from "../inject/places.ts";
import { filterErrors, select, selected, throwIfFatal } from "../inject/select.ts";

const ADD_FIRST = 'To template what the CRD lacks, first add it with one of this output\'s "patches".';

/** A CRD as one output writes it. */
export interface OutputCrd {
  crd: Located<Crd>;
  /** What it is made from. */
  generated: Located<Crd>;
  /** Whether the output's own patches have changed it. */
  isPatched: boolean;
  /** Whether they have changed how objects are judged. */
  changesSchema: boolean;
  expressions: { expression: HelmExpression; place: JsonPath }[];
}

/** A `value` takes the place of all that is under it, so no other Helm text can be there. */
function overlapErrors(config: Config, output: CrdOutput, { crd, expressions }: OutputCrd): Diagnostic[] {
  return expressions.flatMap((one) => {
    if (one.expression.value === undefined) return [];
    const refuse = (other: string, hint?: string): Diagnostic => {
      const message = `this value replaces ${formatJsonPath(one.place)} of ${crd.value.spec.names.kind}, where ${other}`;
      return configError(config, "bad-expression", [...one.expression.at, "value"], message, hint);
    };
    const section = SECTIONS.find(
      (name) => startsWith(["metadata", name], one.place) && snippetFor(output.helm?.snippets ?? {}, name).length > 0,
    );
    if (section) return refuse(`the output's "${section}" goes`, `Set \`${section}: ""\` on the output.`);
    const rival = expressions.find(
      (other) =>
        other !== one &&
        startsWith(other.place, one.place) &&
        (other.place.length > one.place.length || other.expression.value !== undefined),
    );
    return rival ? refuse(`the expression on line ${config.locate(rival.expression.at).line} goes`) : [];
  });
}

function unusedWarnings(config: Config, output: CrdOutput, written: readonly Located<Crd>[]): Diagnostic[] {
  return editsOf(output)
    .filter((edit) => !written.some(({ value }) => selects(edit, groupKindOf(value))))
    .map(({ at }) => warning("unused-edit", "this fits none of the CRDs that its output writes", config.locate(at)));
}

/**
 * What an output makes of each generated CRD; undefined for one that it does not select. `config.patches` are the
 * output's own. Throws an `InputError` where the output does not fit the CRDs.
 */
export function outputCrds(
  config: Config,
  output: CrdOutput,
  generated: readonly Draft[],
): { crds: (OutputCrd | undefined)[]; diagnostics: Diagnostic[] } {
  if (output.descriptions && !output.kinds && !output.groups && editsOf(output).length === 0) {
    return {
      crds: generated.map((crd) => ({ crd, generated: crd, isPatched: false, changesSchema: false, expressions: [] })),
      diagnostics: [],
    };
  }
  // Edits are tried on every CRD, so that outputs which divide the CRDs between them can share one list of edits.
  const drafts = generated.map((crd) => new Draft(crd, config.locate, crd.stem));
  // Before the patches, which can then put back a description that is wanted.
  if (!output.descriptions) for (const { value } of drafts) dropDescriptions(value);
  const unpatched = config.patches.length > 0 ? drafts.map(({ value }) => cloneJson(value)) : undefined;
  const errors = [...filterErrors(config, drafts, output), ...applyPatches(config, drafts, () => false)];
  throwIfFatal(errors);
  const changedIn = (part: (crd: Crd) => unknown): Set<Draft> =>
    new Set(drafts.filter(({ value }, index) => unpatched && !jsonEquals(part(value), part(unpatched[index] as Crd))));
  const patched = changedIn((crd) => crd);
  const reshaped = changedIn(({ spec }) => [spec.versions, spec.scope]);
  const chosen = new Map(
    selected(drafts, output).map((draft): [Draft, OutputCrd] => [
      draft,
      {
        crd: patched.has(draft) || !output.descriptions ? draft : draft.input,
        generated: draft.input,
        isPatched: patched.has(draft),
        changesSchema: reshaped.has(draft),
        expressions: [],
      },
    ]),
  );
  for (const expression of output.helm?.expressions ?? []) {
    const found = select(config, drafts, expression, SCOPES.document);
    errors.push(...found.errors.map((one) => (one.code === "unknown-path" ? { ...one, hint: ADD_FIRST } : one)));
    for (const { draft, place } of found.matches) chosen.get(draft)?.expressions.push({ expression, place });
  }
  // The same overlap is in every CRD, as a rule, so the first CRD's is enough.
  errors.push(
    ...([...chosen.values()].map((one) => overlapErrors(config, output, one)).find((some) => some.length) ?? []),
  );
  throwIfFatal(errors);
  return {
    crds: drafts.map((draft) => chosen.get(draft)),
    diagnostics: [
      ...errors.filter(({ about }) => about?.some((topic) => selects(output, topic))),
      ...unusedWarnings(config, output, [...chosen.keys()]),
    ],
  };
}
