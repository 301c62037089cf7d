import fc from "fast-check";
import { expect, test } from "vitest";
import {
  documentPathOf,
  formatPath,
  PathSyntaxError,
  parseDocumentPath,
  parseSchemaPath,
  schemaPathOf,
} from "../../generator/crd/path.ts";

const property = (name: string) => ({ kind: "property", name });
const RUNS = { seed: 5, numRuns: 2000 };

test.each([
  { given: ".", want: [] },
  { given: ".spec", want: [property("spec")] },
  { given: "a[].b{}", want: [property("a"), { kind: "items" }, property("b"), { kind: "values" }] },
  { given: 'a["b.c"].d', want: [property("a"), property("b.c"), property("d")] },
  { given: "a[name=Image ID]", want: [property("a"), { kind: "select", field: "name", value: "Image ID" }] },
])("$given", ({ given, want }) => expect(parseDocumentPath(given)).toEqual(want));

test.each(["", "a..b", "a.", "a[", "a[0]", "a[]b", 'a["b]', "a b", "a[name=x]"])("%j is no schema path", (given) => {
  expect(() => parseSchemaPath(given)).toThrow(PathSyntaxError);
});

test("any text parses or gives a syntax error", () => {
  const pieces = fc.string({ unit: fc.constantFrom(...'a.[]{}"\\=u0 \n') });
  fc.assert(
    fc.property(pieces, (text) => {
      try {
        const steps = parseDocumentPath(text);
        expect(parseDocumentPath(formatPath(steps))).toEqual(steps);
      } catch (thrown) {
        expect(thrown).toBeInstanceOf(PathSyntaxError);
      }
    }),
    RUNS,
  );
});

test("any path survives printing, and the trip through the CRD document", () => {
  const name = fc.oneof(fc.string(), fc.constantFrom("items", "properties"));
  const step = fc.oneof(name.map(property), fc.constantFrom({ kind: "items" }, { kind: "values" }));
  fc.assert(
    fc.property(fc.array(step), (path) => {
      expect(parseSchemaPath(formatPath(path))).toEqual(path);
      expect(schemaPathOf([...documentPathOf(1, path), "maxItems"])).toEqual(path);
    }),
    RUNS,
  );
});
