import fc from "fast-check";
import { object, rules } from "../admission/support.ts";

const text = { type: "string", maxLength: 8 };
const list = (items, more = {}) => ({ type: "array", maxItems: 5, items, ...more });
const keyed = (items, ...keys) => list(items, { "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": keys });
const set = list(text, { "x-kubernetes-list-type": "set" });
const preserving = { "x-kubernetes-preserve-unknown-fields": true };

const SPEC = object(
  {
    text,
    count: { type: "integer" },
    size: { "x-kubernetes-int-or-string": true },
    maybe: { ...text, nullable: true },
    mode: { ...text, default: "a" },
    fixed: { ...text, ...rules("self == oldSelf") },
    tags: set,
    steps: list(object({ text, mode: { ...text, default: "b" } })),
    ports: keyed(
      object(
        { port: { type: "integer" }, protocol: { ...text, default: "a" }, text, tags: set },
        { required: ["port"] },
      ),
      "port",
      "protocol",
    ),
    labels: { type: "object", additionalProperties: text },
    groups: { type: "object", additionalProperties: object({ text, tags: set }) },
    selector: object({ a: text, b: text }, { "x-kubernetes-map-type": "atomic" }),
    source: object({ git: object({ text }), image: text }, rules("!(has(self.git) && has(self.image))")),
    limits: object({ low: { type: "integer", default: 1 }, text }, { default: {} }),
    optional: object({ text }, { nullable: true }),
    open: object({ known: object({ text }) }, preserving),
    anything: preserving,
    template: { type: "object", "x-kubernetes-embedded-resource": true, ...preserving },
  },
  rules("!has(self.ports) || size(self.ports) < 5"),
);

/** One CRD with each way in which a field can merge. */
export const GADGETS = {
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: { name: "gadgets.apply.example.com" },
  spec: {
    group: "apply.example.com",
    scope: "Namespaced",
    names: { kind: "Gadget", plural: "gadgets" },
    versions: [
      {
        name: "v1",
        served: true,
        storage: true,
        subresources: { status: {} },
        schema: { openAPIV3Schema: object({ spec: SPEC, status: object({ phase: text }) }) },
      },
    ],
  },
};

const word = fc.constantFrom("a", "b", "c");
const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 2 },
    word,
    fc.constantFrom(1, null),
    fc.dictionary(word, tie("json")),
    fc.array(tie("json"), { maxLength: 2 }),
  ),
}));
const rarely = (weight, rare, usual) => fc.oneof({ weight, arbitrary: rare }, { weight: 60, arbitrary: usual });

function fieldsOf(schema, faultiness) {
  const known = Object.entries(schema.properties ?? {}).map(([name, field]) => {
    const value = valuesOf(field, faultiness);
    const often = Object.keys(schema.properties).length > 5 ? 40 : 70;
    return [name, schema.required?.includes(name) ? value : rarely(often, value, fc.constant(undefined))];
  });
  const unknown = rarely(
    schema["x-kubernetes-preserve-unknown-fields"] ? 60 : faultiness,
    json,
    fc.constant(undefined),
  );
  return fc.record({ ...Object.fromEntries(known), extra: unknown });
}

function fittingValuesOf(schema, faultiness) {
  if (schema["x-kubernetes-embedded-resource"]) {
    const metadata = fc.record({ name: word, labels: fc.dictionary(word, word) }, { requiredKeys: [] });
    return fc.record(
      { apiVersion: fc.constant("v1"), kind: word, metadata, data: json },
      { requiredKeys: ["apiVersion", "kind"] },
    );
  }
  if (schema.additionalProperties)
    return fc.dictionary(word, valuesOf(schema.additionalProperties, faultiness), { maxKeys: 2 });
  if (schema.type === "object") return fieldsOf(schema, faultiness);
  if (schema.type === "array") {
    const selector = (item) => JSON.stringify(item?.port === undefined ? item : [item.port, item.protocol ?? "a"]);
    const item = valuesOf(schema.items, faultiness);
    return rarely(4 * faultiness, fc.array(item, { maxLength: 3 }), fc.uniqueArray(item, { maxLength: 3, selector }));
  }
  if (schema.type === "integer" || schema["x-kubernetes-int-or-string"]) return fc.integer({ min: 1, max: 3 });
  return schema.type ? word : json;
}

function valuesOf(schema, faultiness) {
  const odd = fc.constantFrom(null, null, null, null, {}, [], 1.5);
  return rarely(
    schema.nullable || schema.default ? 15 : faultiness,
    schema.nullable || schema.default ? fc.constant(null) : odd,
    fittingValuesOf(schema, faultiness),
  );
}

/** A manifest's content. With a `faultiness` of 1, now and then a value is null, of the wrong type, or unknown. */
export function manifestBody(faultiness) {
  const strings = fc.dictionary(word, word, { maxKeys: 2 });
  const finalizers = fc.uniqueArray(fc.constantFrom("x.io/a", "x.io/b", "x.io/c"));
  return fc.noBias(
    fc.record({
      metadata: fc.record({ labels: strings, annotations: strings, finalizers }, { requiredKeys: [] }),
      spec: rarely(4, fc.constantFrom(undefined, {}, null), fieldsOf(SPEC, faultiness)),
      status: rarely(6, fc.record({ phase: word }), fc.constant(undefined)),
    }),
  );
}
