import { type Diagnostic, hasErrors, InputError } from "../common/diagnostic.ts";
import { jsonEquals } from "../common/json.ts";
import type { Located } from "../common/located.ts";
import { enforcedBy } from "../config/enforcement.ts";
import type { CrdEdits } from "../config/lock.ts";
import type { InjectedRule } from "../config/targets.ts";
import type { Config } from "../config/types.ts";
import type { Crd } from "../crd/types.ts";
import { Draft } from "./draft.ts";
import { type History, InPlace, type Restored } from "./in-place.ts";
import { idleValueWarnings } from "./named/index.ts";
import { applyPatches } from "./patches.ts";
import { declareNamesFor, fitErrors, requestsFor } from "./requests.ts";
import { RuleKeeper } from "./rule-keeper.ts";
import { throwIfFatal } from "./select.ts";

export interface InjectInput {
  crd: Located<Crd>;
  /** For a CRD that is patched in place. */
  history?: History | undefined;
  /** The name of its file without the extension. */
  stem?: string;
}

export interface Injection {
  /** One for each input, in order. */
  crds: Draft[];
  injected: InjectedRule[];
  /** Likewise, for those that are patched in place. */
  inPlace: ({ edits: CrdEdits; restored: Restored[] } | undefined)[];
  diagnostics: Diagnostic[];
}

function attempt(config: Config, inputs: readonly InjectInput[], isRerun: boolean): Injection {
  const drafts = inputs.map(({ crd, stem }) => new Draft(crd, config.locate, stem));
  const inPlace = new Map(
    drafts.flatMap((draft, index): [Draft, InPlace][] => {
      const history = inputs[index]?.history;
      return history ? [[draft, new InPlace(draft, history, isRerun)]] : [];
    }),
  );
  const errors = applyPatches(config, drafts, (draft, removal) => inPlace.get(draft)?.isGone(removal) ?? isRerun);
  if (!errors.some(({ code }) => code === "bad-patch")) {
    declareNamesFor(config, drafts);
    errors.push(...[...inPlace.values()].flatMap((one) => one.recordPatches(config)));
    errors.push(...fitErrors(config, drafts));
  }
  throwIfFatal(errors);
  const diagnostics: Diagnostic[] = [];
  const requests = drafts.map((draft) => requestsFor(config, draft, diagnostics));
  if (hasErrors(diagnostics)) throw new InputError(...diagnostics);
  const keepers = drafts.map((draft, index) => {
    const keeper = new RuleKeeper(config, draft, inPlace.get(draft));
    keeper.keep(requests[index] ?? []);
    return keeper;
  });
  return {
    crds: drafts,
    injected: keepers.flatMap((keeper) => keeper.injected),
    inPlace: drafts.map((draft, index) =>
      inPlace.get(draft)?.finish(requests[index] ?? [], keepers[index]?.injected ?? []),
    ),
    diagnostics: [
      ...errors,
      ...diagnostics,
      ...idleValueWarnings(config, requests.flat()),
      ...[...keepers, ...inPlace.values()].flatMap((one) => one.diagnostics),
    ],
  };
}

/** Runs the patches, and adds the rules that the CRDs enforce. Throws an `InputError` where the config fits no CRD. */
export function inject(whole: Config, inputs: readonly InjectInput[]): Injection {
  const config = enforcedBy("crd", whole);
  try {
    return attempt(config, inputs, false);
  } catch (thrown) {
    if (!(thrown instanceof InputError)) throw thrown;
    // Nothing to remove is a typo, unless the inputs are this config's own output: all that it adds is there.
    const rerun = attempt(config, inputs, true);
    const adds =
      rerun.injected.length > 0 || config.patches.some(({ set, append }) => Object.keys({ ...set, ...append }).length);
    // A run that put rules into a CRD in place would have left a lock.
    const wouldBeLocked = rerun.inPlace.some((one) => one?.edits.rules?.length && one.edits.gone?.length);
    if (adds && !wouldBeLocked && rerun.crds.every(({ value }, index) => jsonEquals(value, inputs[index]?.crd.value)))
      return rerun;
    throw thrown;
  }
}
