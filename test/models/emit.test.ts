import { describe, expect, it } from "vitest";
import { compilerFor, crdOf, emit, list, modelsOf, object, text, withSpec } from "./support.ts";

const pathsOf = (crds) => Object.keys(modelsOf(crds));
const modelOf = (schema, options) => modelsOf([crdOf("Widget", schema, options)])["example.com/v1/Widget.ts"];

describe("files", () => {
  it("are one for each served version, with indexes", () => {
    const versions = [{ name: "v2" }, { name: "v1" }, { name: "v0", served: false }];
    expect(pathsOf([crdOf("Widget", withSpec({}), { versions })])).toEqual([
      "example.com/index.ts",
      "example.com/v1/Widget.ts",
      "example.com/v1/index.ts",
      "example.com/v2/Widget.ts",
      "example.com/v2/index.ts",
    ]);
  });

  it("make room for a kind named Index", () => {
    expect(pathsOf([crdOf("Index", withSpec({}))])).toEqual([
      "example.com/index.ts",
      "example.com/v1/Index.ts",
      "example.com/v1/_index.ts",
    ]);
  });

  it("do not depend on the order of the CRDs", () => {
    const crds = ["B", "A", "AB"].map((kind) => crdOf(kind, withSpec({ b: object({ c: text }) })));
    expect(emit(crds)).toEqual(emit(crds.toReversed()));
  });

  it.each([
    { given: [crdOf("../Up", {})], want: ["model-name", "spec.names.kind"] },
    { given: [crdOf("", {})], want: ["model-name", "spec.names.kind"] },
    { given: [crdOf("A", {}, { group: ".." })], want: ["model-name", "spec.group"] },
    { given: [crdOf("A", {}, { group: "a\\b", versions: [{}, { name: "v2" }] })], want: ["model-name", "spec.group"] },
    { given: [crdOf("A", {}, { group: "workloads.ts" })], want: ["model-name", "spec.group"] },
    { given: [crdOf("A", {}, { versions: [{ name: "v1/.." }] })], want: ["model-name", "spec.versions.0.name"] },
    { given: [crdOf("Ab", {}), crdOf("AB", {})], want: ["model-path-clash", "spec.names.kind"] },
    { given: [crdOf("A", {}, { versions: [{}, {}] })], want: ["model-path-clash", "spec.names.kind"] },
    { given: [crdOf("A", {}), crdOf("B", {}, { group: "Example.com" })], want: ["model-path-clash", "spec.group"] },
  ])("are refused with $want (%#)", ({ given, want }) => {
    const { files, diagnostics } = emit(given);
    expect(diagnostics.map(({ code, file }) => [code, file])).toEqual([want]);
    expect(files.filter(({ path }) => !/^example\.com\/(v1\/)?\w+\.ts$/.test(path))).toEqual([]);
  });
});

describe("a model's text", () => {
  it("has the description, default, bounds and rules of a field", () => {
    const rules = [{ rule: "self != 3", message: "not three" }, { rule: "self != 4" }];
    const bounds = { minimum: 0, exclusiveMinimum: true, maximum: 2n ** 63n - 1n };
    const size = { type: "integer", description: "One.\n\nTwo.", default: 2, ...bounds };
    const zones = list({ ...text, maxLength: 9 }, { maxItems: 64 });
    expect(modelOf(withSpec({ size: { ...size, "x-kubernetes-validations": rules }, zones }))).toContain(`
export interface WidgetSpec {
  /**
   * One.
   *
   * Two.
   * @default 2
   * @exclusiveMinimum 0
   * @maximum 9223372036854775807
   * @rule not three
   * @rule self != 4
   */
  size?: number;
  /**
   * @maxItems 64
   * @each maxLength 9
   */
  zones?: string[];
}

/** As stored, with its defaults present. */
export interface StoredWidgetSpec extends WidgetSpec {
  size: number;
}
`);
  });

  it("has no stored type where nothing differs", () => {
    expect(modelOf(withSpec({ a: text }))).not.toContain("StoredWidgetSpec");
  });

  it("only gains lines from a new field or rule", () => {
    const nested = object({ a: text });
    const rule = { rule: "self.size() > 1", message: "too short" };
    const before = { template: object({ spec: nested }), key: { ...text, "x-kubernetes-validations": [rule] } };
    const key = { ...text, "x-kubernetes-validations": [rule, { rule: "self != 'a'" }] };
    const after = modelOf(withSpec({ templateSpec: nested, spec: nested, ...before, key })).split("\n");
    const lost = modelOf(withSpec(before))
      .split("\n")
      .filter((line) => !after.includes(line));
    expect(lost).toEqual(["  /** @rule too short */"]);
  });

  it("marks a deprecated version, and keeps a CRD's words as text", () => {
    const words = `a */ b \`c\` \${"d"} {{e}} \\ \u2028 \0 \n@deprecated {@link x}\r@ts-expect-error`;
    const rules = [{ rule: "true", message: words }];
    const field = { ...text, description: words, default: words, enum: [words], "x-kubernetes-validations": rules };
    const schema = withSpec({ [words]: object({ field }), plain: { ...text, description: "@ts-expect-error" } });
    const versions = [{ deprecated: true, deprecationWarning: "use v2 */" }, { name: "v2" }];
    const compiler = compilerFor(modelsOf([crdOf("Widget", schema, { versions })]));
    expect(compiler.allErrors()).toEqual([]);
    const deprecatedIn = (version) =>
      compiler
        .fileAt(`example.com/${version}/Widget.ts`)
        .getDescendants()
        .filter((node) => node.getKindName() === "JSDocDeprecatedTag")
        .map((tag) => tag.getParent().getParent().getName());
    expect(deprecatedIn("v1")).toEqual(["Widget", "StoredWidget", "defineWidget", "validateWidget"]);
    expect(deprecatedIn("v2")).toEqual([]);
  });
});
