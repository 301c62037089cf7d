import fc from "fast-check";
import { PREFERRED, pod, REQUIRED } from "./support.ts";

// Few keys and values, so that pods, entries and policies often meet.
const KEYS = ["zone", "example.com/size"];
const VALUES = ["1", "5", "a", ""];
export const NAMESPACES = ["default", "shop", "shop-2"];
const key = fc.constantFrom(...KEYS);

const requirement = fc.oneof(
  fc.record({
    key,
    operator: fc.constantFrom("In", "NotIn"),
    values: fc.array(fc.constantFrom(...VALUES), { minLength: 1, maxLength: 3 }),
  }),
  fc.record(
    { key, operator: fc.constantFrom("Exists", "DoesNotExist"), values: fc.constant([]) },
    { requiredKeys: ["key", "operator"] },
  ),
  fc.record({ key, operator: fc.constantFrom("Gt", "Lt"), values: fc.constant(["3"]) }),
);

/** Every node that those requirements can tell apart. */
export const NODES = ["n1", "n2"].flatMap((name) =>
  [...VALUES, "b", undefined].flatMap((zone) =>
    [...VALUES, "b", undefined].map((size) => ({ name, labels: { [KEYS[0]]: zone, [KEYS[1]]: size } })),
  ),
);

const partial = (fields) => fc.record(fields, { requiredKeys: [] });
const orNull = (arbitrary) => fc.option(arbitrary, { freq: 8 });
const mostly = (fields) =>
  fc.oneof({ arbitrary: fc.record(fields), weight: 4 }, { arbitrary: partial(fields), weight: 1 });

/** Text that means something to CEL, JMESPath, YAML or Kyverno, or that Kyverno's `Equals` takes for the same. */
export const AWKWARD_TEXTS = [
  ...["", "false", "a*", "ab", "a?", "1h", "60m", "1", "1.0", "{{ request.operation }}", "CREATE", "}}", "$(./name)"],
  ...[`it's "so"`, "`", "\\", "\\{{", "a\\'", "line\nbreak\n", " # é😀\u2028", "a && b", "- x: y"],
];

function metadata(texts, extra) {
  const text = fc.constantFrom(...texts, ...extra);
  const label = fc.constantFrom("", "x", ...extra);
  return partial({ annotations: partial({ team: text, "Example.com/a-b": text }), labels: partial({ team: label }) });
}

function podWith(texts, known) {
  const reversed = known.map((each) => (each.values ? { ...each, values: each.values.toReversed() } : each));
  const expression = known.length > 0 ? fc.oneof(requirement, fc.constantFrom(...reversed)) : requirement;
  const field = fc.record({
    key: fc.constant("metadata.name"),
    operator: fc.constantFrom("In", "NotIn"),
    values: fc.constant(["n1"]),
  });
  const term = partial({
    matchExpressions: orNull(fc.array(expression, { maxLength: 2 })),
    matchFields: orNull(fc.array(field, { maxLength: 1 })),
  });
  const preference = fc.record({ matchExpressions: fc.array(expression, { minLength: 1, maxLength: 1 }) });
  const nodeAffinity = mostly({
    [REQUIRED]: orNull(mostly({ nodeSelectorTerms: orNull(fc.array(orNull(term), { maxLength: 3 })) })),
    [PREFERRED]: orNull(fc.array(fc.record({ weight: fc.constantFrom(1, 7), preference }), { maxLength: 1 })),
  });
  const podAntiAffinity = fc.constantFrom(null, { [REQUIRED]: [{ topologyKey: "zone" }] });
  const spec = mostly({ affinity: orNull(mostly({ nodeAffinity: orNull(nodeAffinity), podAntiAffinity })) });
  const namespace = partial({ namespace: fc.constantFrom(...NAMESPACES) });
  return fc
    .tuple(spec, metadata(texts, []), namespace)
    .map(([written, meta, home]) => pod(written, { ...meta, ...home }));
}

function policiesWith(texts) {
  const namespaces = fc.record({ namespaces: fc.subarray(NAMESPACES, { minLength: 1, maxLength: 2 }) });
  const byText = metadata(texts, ["*"]);
  const both = fc.tuple(byText, namespaces).map(([first, second]) => ({ ...first, ...second }));
  const selector = fc.oneof({ arbitrary: fc.constant({}), weight: 2 }, byText, namespaces, both);
  const policy = fc.record(
    { when: selector, unless: selector, require: requirement, alongside: requirement },
    { requiredKeys: ["require"] },
  );
  return fc
    .array(policy, { minLength: 1, maxLength: 3 })
    .map((policies) => policies.map((each, index) => ({ name: `policy-${index}`, ...each })));
}

const written = requirement.map(({ operator, ...rest }) => ({ op: operator, ...rest }));
const body = fc.oneof(written, fc.record({ all: fc.array(written, { minLength: 1, maxLength: 2 }) }));
const kind = fc.constantFrom({ affinityType: "Hard" }, { affinityType: "Soft" }, { affinityType: "Soft", weight: 7 });
export const entries = fc.array(
  fc.tuple(kind, body).map(([first, second]) => ({ ...first, ...second })),
  { maxLength: 4 },
);

/** Policies, and pods that share their texts and often their requirements. */
export function scenario(pods) {
  return fc
    .shuffledSubarray(AWKWARD_TEXTS, { minLength: 2, maxLength: 2 })
    .chain((texts) =>
      policiesWith(texts).chain((policies) => {
        const known = policies.flatMap((policy) => [policy.require, policy.alongside ?? policy.require]);
        const list = fc.array(podWith(texts, known), { minLength: pods, maxLength: pods });
        return fc.record({ policies: fc.constant(policies), pods: list });
      }),
    )
    .map((value) => JSON.parse(JSON.stringify(value)));
}
