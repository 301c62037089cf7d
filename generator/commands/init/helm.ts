import { groupBy } from "../../common/group.ts";
import {
  cloneJson,
  getOwn,
  isObject,
  type Json,
  jsonEquals,
  stringAt,
  stringifyJson,
  valueAt,
  withValueAt,
} from "../../common/json.ts";
import type { WrittenHelmOutput } from "../../config/output.ts";
import { fillPlaceholders, PLACEHOLDER_NAMES, type Placeholders, placeholdersOf } from "../../config/placeholders.ts";
import { groupKindOf, selects } from "../../config/selection.ts";
import { isCrdOrXrd, outlineGap } from "../../crd/outline.ts";
import { formatPath, type PathStep } from "../../crd/path.ts";
import type { Crd } from "../../crd/types.ts";
import { dropDescriptions } from "../../emit/descriptions.ts";
import { snippetFor } from "../../emit/helm.ts";
import { readTemplate, type TemplateParts, UnreadableTemplate } from "../../emit/read-template.ts";
import { filtersFor, joinEntries, joinPatches } from "../../inject/adopt/join.ts";
import { patchesBetween, stepsTo } from "../../inject/adopt/patches.ts";
import { RULES } from "../../inject/adopt/survey.ts";
import { SCOPES } from "../../inject/places.ts";
import type { Host } from "../../workspace/host.ts";
import { portable, stemOf } from "../../workspace/paths.ts";
import { commonFolder, templatesFolderOf } from "./files.ts";

/** A CRD as the config will generate it, and the input that it is read from. */
export interface KnownCrd {
  crd: Crd;
  input: string;
  /** What the config's rules in it are known by. */
  rules: ReadonlySet<string>;
}

/** A CRD of a chart's template, beside the generated CRD of its name. */
export interface ChartCrd extends KnownCrd {
  path: string;
  parts: TemplateParts;
  /** Every manifest of its template, those that are no CRD too. */
  manifests: readonly TemplateParts[];
  /** The template's CRD before its expressions, and the path of each expression. */
  plain: Crd;
  paths: string[];
}

const TEXT_KEYS = ["name", "before", "after", "annotations", "labels"] as const;
type Texts = Record<(typeof TEXT_KEYS)[number], string>;

/** What stands for a templated value that the generated CRD lacks, while the CRD is checked for installing. */
const STAND_INS: Record<string, Json> = {
  annotations: {},
  labels: {},
  caBundle: "",
  port: 443,
  path: "/",
  url: "https://example.com",
  served: true,
};

/** Throws an `UnreadableTemplate`. */
export function readChartCrds(path: string, text: string, known: readonly KnownCrd[]): ChartCrd[] {
  const manifests = readTemplate(text);
  const crds = manifests.filter(({ value }) => isCrdOrXrd(value));
  if (crds.length === 0) throw new UnreadableTemplate("no manifest in it is plainly a CRD");
  return crds.map((parts) => {
    const name = stringAt(parts.value, ["metadata", "name"]);
    const twin = known.find(({ crd }) => crd.metadata.name === name);
    if (!twin || outlineGap(parts.value))
      throw new UnreadableTemplate(`${name ?? "a manifest in it"} is not among the plain CRDs`);
    let plain = parts.value;
    const paths = parts.expressions.map(({ place, value }) => {
      const steps: PathStep[] | undefined = stepsTo(parts.value as unknown as Crd, place);
      if (!steps) throw new UnreadableTemplate("it has Helm text at an item of a list that no path can pick");
      const [own] = SCOPES.document.find(twin.crd, steps, undefined);
      const standIn = (own && valueAt(twin.crd, own)) ?? getOwn(STAND_INS, String(place.at(-1))) ?? "templated";
      if (value !== undefined) plain = withValueAt(plain, place, standIn);
      return formatPath(steps);
    });
    return { ...twin, path, parts, manifests, plain: plain as unknown as Crd, paths };
  });
}

/** A manifest without its rules, since a template is to get the config's own, whatever it had. */
function withoutRules(value: Json): Json {
  if (Array.isArray(value)) return value.map(withoutRules);
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, field]) => (key === RULES ? [] : [[key, withoutRules(field)]])),
  );
}

/** Whether a template says what the chart's own did, the order of keys aside. */
export function isSameTemplate(text: string, theirs: readonly TemplateParts[]): boolean {
  const comparable = ({ value, snippets, expressions }: TemplateParts): unknown => [
    `${stringAt(value, ["kind"])} ${stringAt(value, ["metadata", "name"])}`,
    { value: withoutRules(value), snippets, expressions: expressions.map((one) => stringifyJson(one)).sort() },
  ];
  const byName = (all: readonly TemplateParts[]): unknown =>
    Object.fromEntries(all.map(comparable) as [string, unknown][]);
  try {
    return jsonEquals(byName(readTemplate(text)), byName(theirs));
  } catch (thrown) {
    if (thrown instanceof UnreadableTemplate) return false;
    throw thrown;
  }
}

/** Of the ways to write the first text with placeholders, the plainest that gives the most of the texts. */
export function generalise(samples: readonly { text: string; placeholders: Placeholders }[]): string {
  const [{ text, placeholders }] = samples as [(typeof samples)[number]];
  const longestFirst = PLACEHOLDER_NAMES.toSorted((a, b) => placeholders[b].length - placeholders[a].length);
  const forms = [text];
  for (const name of longestFirst)
    forms.push(...forms.map((form) => form.replaceAll(placeholders[name], `$(${name})`)));
  const fits = (form: string): number =>
    samples.filter((one) => fillPlaceholders(form, one.placeholders) === one.text).length;
  const usable = [...new Set(forms)].filter((form) => fillPlaceholders(form, placeholders) === text);
  return usable.reduce((best, form) => (fits(form) > fits(best) ? form : best), text);
}

function slimmed(crd: Crd): Crd {
  const copy = cloneJson(crd);
  dropDescriptions(copy);
  return copy;
}

/** Whether `descriptions: false` saves patches. controller-gen's `maxDescLen=0` keeps those of printer columns. */
function isSlim({ crd, plain, rules }: ChartCrd): boolean {
  return patchesBetween(slimmed(crd), plain, rules).length < patchesBetween(crd, plain, rules).length;
}

function editsFor(members: readonly ChartCrd[], slim: boolean): Pick<WrittenHelmOutput, "patches" | "expressions"> {
  const crds = members.map(({ crd }) => crd);
  const patches = joinPatches(
    members.flatMap(({ crd, plain, rules }) => patchesBetween(slim ? slimmed(crd) : crd, plain, rules)),
    crds,
  );
  const wanted = members.flatMap(({ crd, parts, paths }) =>
    parts.expressions.map(({ place: _, ...texts }, index) => ({
      crd,
      entry: cloneJson({ at: paths[index] as string, ...texts }),
    })),
  );
  const expressions = joinEntries(wanted, crds);
  return { ...(patches.length > 0 && { patches }), ...(expressions.length > 0 && { expressions }) };
}

function entriesOfChart(
  host: Host,
  chart: readonly ChartCrd[],
  all: readonly Crd[],
  root: string,
): WrittenHelmOutput[] {
  const folder = commonFolder(
    host,
    chart.map(({ path }) => path),
  );
  const dir = portable(host, host.path.relative(root, folder)) || ".";
  let left = chart.map((one) => ({
    one,
    slim: isSlim(one),
    placeholders: placeholdersOf(one.plain, stemOf(host, one.input)),
    texts: { name: portable(host, host.path.relative(folder, one.path)), ...one.parts.snippets } as Texts,
  }));
  const entries: WrittenHelmOutput[] = [];
  for (let [first] = left; first; [first] = left) {
    const { slim } = first;
    let members = left.filter((one) => one.slim === slim);
    const forms = {} as Texts;
    for (const key of TEXT_KEYS) {
      forms[key] = generalise(members.map(({ texts, placeholders }) => ({ text: texts[key], placeholders })));
      members = members.filter(
        (one, index) => index === 0 || fillPlaceholders(forms[key], one.placeholders) === one.texts[key],
      );
    }
    left = left.filter((one) => !members.includes(one));
    const keepsNames = members.every(({ one, texts }) => texts.name === host.path.basename(one.input));
    const defaults: Texts = {
      name: keepsNames ? forms.name : "",
      before: "",
      after: "",
      labels: "",
      annotations: snippetFor({}, "annotations").join("\n"),
    };
    const texts = Object.fromEntries(
      TEXT_KEYS.filter((key) => forms[key] !== defaults[key]).map((key) => [key, forms[key]]),
    );
    const crds = members.map(({ one }) => one.crd);
    for (const filter of filtersFor(crds, all)) {
      const chosen = members.map(({ one }) => one).filter(({ crd }) => selects(filter, groupKindOf(crd)));
      entries.push({ dir, ...filter, ...texts, ...(slim && { descriptions: false }), ...editsFor(chosen, slim) });
    }
  }
  return entries;
}

/** The `output.helm` that writes some charts' CRDs. `all` is every CRD that the config reads. */
export function helmOutputFor(
  host: Host,
  crds: readonly ChartCrd[],
  all: readonly Crd[],
  root: string,
): string | WrittenHelmOutput | WrittenHelmOutput[] {
  const charts = groupBy(crds, ({ path }) => templatesFolderOf(host, path) ?? host.path.dirname(path));
  const entries = [...charts.values()].flatMap((chart) => entriesOfChart(host, chart, all, root));
  const [only, second] = entries;
  if (!only || second) return entries;
  return Object.keys(only).length === 1 ? only.dir : only;
}
