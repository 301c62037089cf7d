import { refusalCauses } from "../../admission/diagnostics.ts";
import type { Judge } from "../../admission/types.ts";
import { type Diagnostic, error, warning } from "../../common/diagnostic.ts";
import { isObject, type Json, type JsonObject, valueAt } from "../../common/json.ts";
import type { Located } from "../../common/located.ts";
import type { Config } from "../../config/types.ts";
import { formatJsonPath } from "../../crd/path.ts";
import type { Crd } from "../../crd/types.ts";
import { emitModels, modelNames, modelPath } from "../../models/index.ts";
import { printLiteral } from "../../models/literals.ts";
import type { Create } from "../../prove/creates.ts";
import type { Host } from "../../workspace/host.ts";

const MODELS = "models/";

export interface TypeCheck {
  /** How many accepted fixtures were checked; undefined if the check was skipped. */
  checked: number | undefined;
  diagnostics: Diagnostic[];
}

/**
 * A value as it would be written in TypeScript: without the nulls that the server drops or replaces by a default, and
 * with every integer as a `number`.
 */
function asTyped(written: Json, stored: Json | undefined): Json {
  if (Array.isArray(written)) return written.map((item, index) => asTyped(item, valueAt(stored, [index])));
  if (typeof written === "bigint") return Number(written);
  if (!isObject(written)) return written ?? stored ?? null;
  const kept = Object.entries(written).filter(([key, field]) => field !== null || valueAt(stored, [key]) === null);
  return Object.fromEntries(kept.map(([key, field]) => [key, asTyped(field, valueAt(stored, [key]))]));
}

/** What the server judged of an object: it ignores the status of a new object, where that is a subresource. */
function judgedPart({ version, manifest }: Create, stored: JsonObject): Json {
  const { status: _status, ...rest } = manifest.value;
  return asTyped(version.hasStatus ? rest : manifest.value, stored);
}

function fixtureModule({ crd, version }: Create, value: Json): string {
  const from = JSON.stringify(`./${MODELS}${modelPath(crd, version.name)}`);
  const { type } = modelNames(crd.spec.names.kind);
  return `import type { ${type} as Model } from ${from};\nexport const fixture: Model = ${printLiteral(value, "")};\n`;
}

/** Compiles each accepted create as a value of its kind's model, in memory. */
export async function typeCheckFixtures(
  host: Host,
  config: Config,
  crds: readonly Located<Crd>[],
  judge: Judge,
  creates: readonly Create[],
): Promise<TypeCheck> {
  const accepted = creates
    .map((create) => ({ create, verdict: judge.judge(create.manifest.value) }))
    .filter(({ verdict }) => refusalCauses(verdict).length === 0);
  if (accepted.length === 0) return { checked: 0, diagnostics: [] };
  const used = crds.filter(({ value }) => accepted.some(({ create }) => create.crd === value));
  const emitted = emitModels(used, config);
  if (emitted.diagnostics.length > 0) return { checked: undefined, diagnostics: emitted.diagnostics };

  const createIn = new Map(accepted.map(({ create }, index) => [`fixture${index}.ts`, create]));
  const messages = await host.typeCheck([
    ...emitted.files.map(({ path, text }) => ({ path: MODELS + path, text })),
    ...accepted.map(({ create, verdict }, index) => ({
      path: `fixture${index}.ts`,
      text: fixtureModule(create, judgedPart(create, verdict.object)),
    })),
  ]);
  if (!messages) {
    const message = "skipped the type check of the fixtures against the models: ts-morph is not available";
    const hint = "The npm package has it; the single-file build does not.";
    return { checked: undefined, diagnostics: [warning("type-check-skipped", message, { hint })] };
  }
  const diagnostics = messages.map(({ file, message, path }) => {
    const create = createIn.get(file);
    // A model that does not compile would let any fixture through.
    if (!create) return error("model-broken", `${file.slice(MODELS.length)} does not compile: ${message}`);
    const details = { ...create.manifest.locate(path), field: formatJsonPath(path) };
    return error("model-disagrees", `${create.title} is accepted, but does not fit its model: ${message}`, details);
  });
  return { checked: accepted.length, diagnostics };
}
