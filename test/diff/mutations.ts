import fc from "fast-check";
import { expect } from "vitest";
import { checkCrd } from "../../generator/admission/index.ts";
import { cloneJson } from "../../generator/common/json.ts";
import { CrdModel } from "../../generator/crd/model.ts";
import { formatPath, schemaAt } from "../../generator/crd/path.ts";
import { schemaNodes } from "../../generator/crd/walk.ts";
import { objectBuilder } from "../../generator/synthesis/objects.ts";
import { acceptor, changesBetween, expectEvidenceToHold } from "./support.ts";

const RULES = "x-kubernetes-validations";
const pick = (options, n) => options[n % options.length];
const names = (node) =>
  Object.keys(node.properties ?? {}).filter((name) => /^[a-z]+$/i.test(name) && name !== "namespace");
const set = (type, key, options) => ({
  fits: (node) => !type || node.type === type,
  apply: (node, n) => Object.assign(node, { [key]: pick(options, n) }),
});
const drop = (key) => ({ fits: (node) => key in node, apply: (node) => delete node[key] });
const shift = (key) => ({
  fits: (node) => key in node,
  apply: (node, n) => Object.assign(node, { [key]: Math.max(0, Number(node[key]) + pick([-1, 1], n)) }),
});
const addRule = (fits, write) => ({
  fits,
  apply: (node, n) => Object.assign(node, { [RULES]: [...(node[RULES] ?? []), { rule: write(node, n) }] }),
});
const editRule = (from, to) => ({
  fits: (node) => node[RULES]?.some(({ rule }) => from.test(rule)),
  apply: (node, n) => {
    const rule = pick(
      node[RULES].filter(({ rule }) => from.test(rule)),
      n,
    );
    rule.rule = rule.rule.replace(from, to);
  },
});
const BOUNDS = ["minLength", "maxLength", "minimum", "maximum", "minItems", "maxItems", "maxProperties"];

export const MUTATIONS = [
  ...[...BOUNDS, "enum", "pattern", "format", "default", "required", "nullable", RULES].map(drop),
  ...BOUNDS.map(shift),
  drop("x-kubernetes-preserve-unknown-fields"),
  set("string", "maxLength", [0, 3, 5000]),
  set("string", "minLength", [0, 1, 4]),
  set("string", "pattern", ["^[a-z]*$", ".*", "^[^ ]*$", "^.{0,400}$"]),
  set("string", "format", ["date-time", "uri", "password", "unheard-of"]),
  set("string", "enum", [["a"], ["a", "b", "In"]]),
  set("string", "default", ["a", ""]),
  set("integer", "type", ["number", "string"]),
  set("integer", "multipleOf", [1, 2]),
  set("integer", "exclusiveMinimum", [true]),
  set("array", "minItems", [1, 2]),
  set("array", "x-kubernetes-list-type", ["set", "atomic"]),
  set("object", "maxProperties", [1, 2]),
  set("object", "x-kubernetes-preserve-unknown-fields", [true]),
  set("", "nullable", [true]),
  { fits: (node) => node.enum?.length > 1, apply: (node, n) => node.enum.splice(n % node.enum.length, 1) },
  { fits: (node) => node.enum && node.type === "string", apply: (node) => node.enum.push("Extra") },
  { fits: (node) => names(node).length > 0, apply: (node, n) => delete node.properties[pick(names(node), n)] },
  {
    fits: (node) => names(node).length > 0,
    apply: (node, n) =>
      Object.assign(node, { required: [...new Set([...(node.required ?? []), pick(names(node), n)])] }),
  },
  {
    fits: (node) => node.properties,
    apply: (node, n) =>
      Object.assign(node.properties, { extra: { type: "string", ...pick([{}, { default: "a" }], n) } }),
  },
  addRule(
    (node) => node.type === "string",
    (_, n) => pick(["self != 'a'", "self.size() <= 300", "self != ''", "self == oldSelf"], n),
  ),
  addRule(
    (node) => node.type === "integer",
    (_, n) => pick(["self >= 0", "self < 100"], n),
  ),
  addRule(
    (node) => names(node).length > 0,
    (node, n) => `${pick(["", "!"], n >> 4)}has(self.${pick(names(node), n)})`,
  ),
  editRule(/&&/, "||"),
  editRule(/\|\|/, "&&"),
  editRule(/==/, "!="),
  editRule(/<=/, "<"),
  editRule(/!has/, "has"),
  editRule(/\.all\(/, ".exists("),
  editRule(/(?<=[<>=] )\d+/, (digits) => String(Number(digits) + 1)),
  editRule(/ in \[(["'])[^"']*\1, ?/, " in ["),
  editRule(/ in \[(?=["'])/, ' in ["extra", '),
];

const PROBES = [
  null,
  "",
  "a",
  "A b",
  "abcd",
  "x".repeat(301),
  0,
  1,
  -1,
  2,
  100,
  0.5,
  true,
  false,
  [],
  ["a", "a"],
  {},
  { extra: 1 },
];
const rootOf = (crd) => crd.spec.versions[0].schema.openAPIV3Schema;

/** Values that owe nothing to the search for witnesses: fixed ones, and those that either node names. */
function probesFor(nodes) {
  const named = nodes.flatMap((node) => [
    ...(node?.enum ?? []),
    ...[node?.minimum, node?.maximum].filter((bound) => bound !== undefined),
    ...[node?.minLength, node?.maxLength].filter((size) => size < 10_000).map((size) => "a".repeat(Number(size))),
    ...(JSON.stringify(node?.[RULES] ?? []).match(/(?<=\\"|')[\w./-]+(?=\\"|')/g) ?? []).flatMap((text) => [
      text,
      { [text]: "a" },
    ]),
  ]);
  return [...PROBES, ...named];
}

/** Requests around a node: each probe in it and in its neighbours, as a create, an update and a status write. */
function requestsAround(before, after, path) {
  const builder = objectBuilder(new CrdModel(before).versions[0]);
  const isNear = (other) =>
    formatPath(other.slice(0, -1)) === formatPath(path) ||
    formatPath(other.slice(0, -1)) === formatPath(path.slice(0, -1));
  const near = schemaNodes(rootOf(before))
    .filter((node) => isNear(node.path))
    .slice(0, 12);
  const placed = [path, ...near.map((node) => node.path)].flatMap((at, index) => {
    const nodes = [before, after].map((crd) => schemaAt(rootOf(crd), at));
    // Beside a format the server takes a list for a string, but no ordinary client sends one.
    const isOrdinary = (value) => !(nodes[0]?.format && Array.isArray(value));
    const values = index === 0 ? probesFor(nodes).filter(isOrdinary) : [null, ...(nodes[0]?.enum ?? [])];
    return [builder.withSample(at), builder.without(at), ...values.map((value) => builder.withValue(at, value))];
  });
  const objects = placed.flatMap((one) => one?.object ?? []);
  return objects.flatMap((witness) => [
    { witness },
    { witness, old: objects[0] },
    { witness, old: objects[0], subresource: "status" },
  ]);
}

/**
 * Alters one node of a CRD at random, and checks the diff both ways. `examples` are more objects to try.
 * Returns how often each effect was reported.
 */
export function checkMutations(crds, { seed, numRuns, examples = [] }) {
  const counts = { breaking: 0, compatible: 0, unknown: 0, probes: 0 };
  const check = (before, after, path) => {
    const changes = changesBetween([before], [after]);
    expectEvidenceToHold(changes, before, after);
    for (const change of changes) {
      counts[change.effect]++;
      if (change.effect === "breaking") expect(change.history, change.message).toBeDefined();
    }
    if (changes.some(({ effect }) => effect !== "compatible")) return;
    const [acceptedBefore, acceptedAfter] = [acceptor(before), acceptor(after)];
    const requests = [
      ...requestsAround(before, after, path),
      ...examples.filter(({ kind }) => kind === before.spec.names.kind).map((witness) => ({ witness })),
    ];
    const accepted = requests.filter(
      (request) => acceptedBefore(request) && (!request.old || acceptedBefore({ witness: request.old })),
    );
    counts.probes += accepted.length;
    expect(
      accepted.find((request) => !acceptedAfter(request)),
      JSON.stringify(changes),
    ).toBeUndefined();
  };
  const index = fc.noBias(fc.nat(2 ** 20));
  fc.assert(
    fc.property(index, index, index, index, (which, kind, where, how) => {
      const source = pick(crds, which);
      const original = {
        ...source,
        spec: { ...source.spec, versions: [{ ...source.spec.versions[0], served: true, storage: true }] },
      };
      const altered = cloneJson(original);
      const mutation = pick(MUTATIONS, kind);
      const fitting = schemaNodes(rootOf(altered)).filter(
        ({ schema, path }) => path.length > 0 && mutation.fits(schema),
      );
      fc.pre(fitting.length > 0);
      const { schema, path } = pick(fitting, where);
      mutation.apply(schema, how);
      fc.pre(checkCrd(altered).causes.length === 0);
      check(original, altered, path);
      check(altered, original, path);
    }),
    { seed, numRuns, endOnFailure: true },
  );
  return counts;
}
