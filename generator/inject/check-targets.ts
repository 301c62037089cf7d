import type { Diagnostic } from "../common/diagnostic.ts";
import type { JsonPath } from "../common/json.ts";
import { configError } from "../config/reader.ts";
import { DEFAULT_TARGETS, targetShape } from "../config/targets.ts";
import type { Config, Target } from "../config/types.ts";
import { formatPath } from "../crd/path.ts";
import { sitesAt } from "../crd/sites.ts";
import type { Draft } from "./draft.ts";
import { SCOPES } from "./places.ts";
import { select, selected, unknownKind } from "./select.ts";

const NAME_TARGETS = 'Say where label rules go under "targets".';

function checkTarget(config: Config, all: readonly Draft[], target: Target, at: JsonPath): Diagnostic[] {
  const drafts = selected(all, target);
  if (drafts.length === 0 && !target.at) return [];
  const hint = target.at ? undefined : `That is a default target. ${NAME_TARGETS}`;
  const selection = { ...target, at: target.at ?? at, versions: undefined, paths: [{ value: target.path, at }] };
  const { errors } = select(config, all, selection, SCOPES.schema);
  if (errors.length > 0) return errors.map((one) => ({ ...one, hint: hint ?? one.hint }));
  const unfit = drafts.flatMap((draft) => sitesAt(draft.value, target.path)).find(({ schema }) => !targetShape(schema));
  if (!unfit) return [];
  const subject = `${formatPath(unfit.path)} of ${unfit.crd.spec.names.kind} ${unfit.version.name}`;
  const message = `label rules go on a string or a map, but ${subject} is of type ${unfit.schema.type ?? "any"}`;
  return [configError(config, "bad-target", at, message, hint)];
}

function kindsOf(targets: readonly Target[]): string[] {
  return [...new Set(targets.flatMap(({ kinds = [] }) => kinds))];
}

/** A kind in `except` may be absent as a default target may, but it may not be made up. */
function checkExceptions(config: Config, drafts: readonly Draft[]): Diagnostic[] {
  const kinds = [...drafts.map(({ kind }) => kind), ...kindsOf(DEFAULT_TARGETS)];
  return [...config.domains.flatMap(({ labels }) => labels), ...config.deniedLabels].flatMap(({ except, at }) =>
    except.flatMap((kind, index) =>
      kinds.includes(kind) ? [] : unknownKind(config, [...at, "except", index], kind, kinds),
    ),
  );
}

/** Whether the label rules have somewhere to go. */
export function checkTargets(config: Config, drafts: readonly Draft[]): Diagnostic[] {
  if (config.crds.length === 0) return [];
  const entries = [
    ...config.domains.map(({ name, at }) => ({ subject: `the domain "${name}"`, at })),
    ...config.deniedLabels.map(({ key, at }) => ({ subject: `the denied label "${key}"`, at })),
  ];
  const errors = config.targets.flatMap((target) => {
    const at = target.at ? [...target.at, "path"] : entries[0]?.at;
    return at ? checkTarget(config, drafts, target, at) : [];
  });
  const isReached = config.targets.some((target) => selected(drafts, target).length > 0);
  if (errors.length > 0 || isReached) return [...errors, ...checkExceptions(config, drafts)];
  const kinds = kindsOf(config.targets).join(", ");
  const reason = kinds ? `the CRDs hold none of ${kinds}` : '"targets" is empty';
  return entries.map(({ subject, at }) =>
    configError(config, "no-target", at, `${subject} reaches no target: ${reason}`, NAME_TARGETS),
  );
}
