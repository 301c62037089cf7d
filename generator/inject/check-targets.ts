import type { Diagnostic } from "../common/diagnostic.ts";
import type { JsonPath } from "../common/json.ts";
import { configError } from "../config/reader.ts";
import { DEFAULT_TARGETS, sitesAt, targetShape } from "../config/targets.ts";
import type { Config, Target } from "../config/types.ts";
import { formatPath } from "../schema/path.ts";
import type { Draft } from "./draft.ts";
import { SCOPES } from "./places.ts";
import { unknownKind, unknownPath } from "./select.ts";

const NAME_TARGETS = 'Say where label rules go under "targets".';

function checkTarget(config: Config, all: readonly Draft[], target: Target, at: JsonPath): Diagnostic[] {
  const drafts = all.filter(({ kind }) => kind === target.kind);
  if (drafts.length === 0) {
    const kinds = all.map(({ kind }) => kind);
    return target.at ? [unknownKind(config, [...target.at, "kind"], target.kind, kinds)] : [];
  }
  const hint = target.at ? undefined : `That is a default target. ${NAME_TARGETS}`;
  const places = drafts.flatMap((draft) => sitesAt(draft.value, target.path));
  if (places.length === 0) return [{ ...unknownPath(config, SCOPES.schema, drafts, { value: target.path, at }), hint }];
  const unfit = places.find(({ schema }) => !targetShape(schema));
  if (!unfit) return [];
  const subject = `${formatPath(target.path)} of ${target.kind} ${unfit.version}`;
  const message = `label rules go on a string or a map, but ${subject} is of type ${unfit.schema.type ?? "any"}`;
  return [configError(config, "bad-target", at, message, hint)];
}

/** A kind in `except` may be absent as a default target may, but it may not be made up. */
function checkExceptions(config: Config, drafts: readonly Draft[]): Diagnostic[] {
  const kinds = [...drafts, ...DEFAULT_TARGETS].map(({ kind }) => kind);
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
  const isReached = drafts.some((draft) => config.targets.some(({ kind }) => kind === draft.kind));
  if (errors.length > 0 || isReached) return [...errors, ...checkExceptions(config, drafts)];
  const kinds = [...new Set(config.targets.map(({ kind }) => kind))].join(", ");
  const reason = kinds ? `the CRDs hold none of ${kinds}` : '"targets" is empty';
  return entries.map(({ subject, at }) =>
    configError(config, "no-target", at, `${subject} reaches no target: ${reason}`, NAME_TARGETS),
  );
}
