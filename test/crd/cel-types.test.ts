import { expect, test } from "vitest";
import { celTypeOf, declare } from "../../generator/crd/cel-types.ts";
import { structuralOf } from "../../generator/crd/structural.ts";
import { INTEGER, list, map, object, STRING } from "../admission/support.ts";

const declared = (schema, isResource = false) => declare(structuralOf(schema), isResource);
const UNTYPED = { "x-kubernetes-preserve-unknown-fields": true };

test.each([
  { given: STRING, want: ["string", 3_145_726n] },
  { given: { ...STRING, maxLength: 10 }, want: ["string", 40n] },
  { given: { ...STRING, enum: ["é", "abc"] }, want: ["string", 3n] },
  { given: { ...STRING, format: "byte", maxLength: 10 }, want: ["bytes", 10n] },
  { given: { ...STRING, format: "date-time" }, want: ["timestamp", 32n] },
  { given: list(INTEGER), want: ["list", 1_572_863n] },
  { given: list(object({ ab: STRING }, { required: ["ab"] })), want: ["list", 285_975n] },
  { given: map(STRING), want: ["map", 393_215n] },
  { given: list(UNTYPED), want: [undefined, undefined] },
])("$given is $want", ({ given, want }) => {
  expect([declared(given)?.kind, declared(given)?.maxSize]).toEqual(want);
});

test("a resource has its type fields and names, and no other metadata", () => {
  const { fields } = declared(object({ metadata: object({ labels: map(STRING) }) }), true);
  expect([...fields.keys()].sort()).toEqual(["apiVersion", "kind", "metadata"]);
  expect([...fields.get("metadata").fields.keys()]).toEqual(["name", "generateName"]);
});

test("an object type is named by the way to it", () => {
  const type = celTypeOf(declared(object({ "a-b": list(map(object({}))) })));
  expect(type.fields.get("a__dash__b").item.value.name).toBe("selfType.a__dash__b.@idx.@elem");
});
