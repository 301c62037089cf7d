import { describe, expect, test } from "vitest";
import { writeFiles } from "../support/cli.ts";
import {
  domainOf,
  IN_PLACE,
  KEY_TARGET,
  project,
  RULES,
  SPEC,
  specOf,
  specWith,
  TO_OUT,
  widgetYaml,
} from "../support/widgets.ts";

const BOTH_TARGETS = "targets: [{ kind: Widget, path: spec.key }, { kind: Widget, path: spec.labels }]\n";
const MESSAGE = 'label domain "acme.io" is restricted';
const rulesOn = (text: string, field: string, version = 0) => specOf(text, version).properties[field][RULES];
const withRules = (...rules: object[]) => ({ "crds/w.yaml": widgetYaml({ v1: specWith("size", { [RULES]: rules }) }) });
const sizeRule = (fields: string) => `rules: [{ kinds: [Widget], path: spec.size, ${fields} }]\n`;

describe("label rules", () => {
  test.each([
    {
      given: domainOf("a, { name: b, except: [Widget] }, c"),
      string: 'self in ["acme.io/a", "acme.io/c"] || !self.find("^([^/]+)").endsWith("acme.io")',
      map: 'self.all(x, x in ["acme.io/a", "acme.io/c"] || !x.find("^([^/]+)").endsWith("acme.io"))',
    },
    {
      given: domainOf(""),
      string: '!self.find("^([^/]+)").endsWith("acme.io")',
      map: 'self.all(x, !x.find("^([^/]+)").endsWith("acme.io"))',
    },
    {
      given: "domains: [{ name: acme.io, match: subdomain, labels: [a] }]",
      string: 'self in ["acme.io/a"] || !("." + self.find("^([^/]+)")).endsWith(".acme.io")',
      map: 'self.all(x, x in ["acme.io/a"] || !("." + x.find("^([^/]+)")).endsWith(".acme.io"))',
    },
    {
      given: "deniedLabels: [k, { name: other, except: [Widget] }]",
      message: 'label "k" is restricted',
      string: 'self != "k"',
      map: 'self.all(x, x != "k")',
    },
  ])("$given", async ({ given, string, map, message = MESSAGE }) => {
    const { run, read } = project(TO_OUT + BOTH_TARGETS + given);
    expect((await run()).diagnostics).toEqual([]);
    expect(rulesOn(read("out/w.yaml"), "key")).toEqual([{ message, rule: string }]);
    expect(rulesOn(read("out/w.yaml"), "labels")).toEqual([{ message, rule: map }]);
  });

  test("go to every version that has the path, before denied labels and custom rules", async () => {
    const config = `${TO_OUT + KEY_TARGET}rules: [{ kinds: [Widget], versions: [v3], path: spec.key, rule: "true", message: m }]
deniedLabels: [k]\n${domainOf("a")}`;
    const { run, read } = project(config, {
      "crds/w.yaml": widgetYaml({ v1: SPEC, v2: { type: "object" }, v3: SPEC }),
    });
    await run();
    const messages = (version: number) => rulesOn(read("out/w.yaml"), "key", version).map(({ message }) => message);
    expect(messages(0)).toEqual([MESSAGE, 'label "k" is restricted']);
    expect(specOf(read("out/w.yaml"), 1)).toEqual({ type: "object" });
    expect(messages(2)).toEqual([MESSAGE, 'label "k" is restricted', "m"]);
  });
});

describe("a rule that the CRD has already", () => {
  const upstream = { message: "m", rule: "self>0&&'a'=='a'" };

  test("stays as it is if its CEL parses the same", async () => {
    const { run, read } = project(TO_OUT + sizeRule(`message: m, rule: 'self > 0 && "a" == "a"'`), withRules(upstream));
    expect((await run()).diagnostics).toEqual([]);
    expect(read("out/w.yaml")).toBe(read("crds/w.yaml"));
  });

  test("is known by its text if it has no message", async () => {
    const { run, read } = project(TO_OUT + sizeRule("rule: self > 0"), withRules({ rule: "self>0" }));
    await run();
    expect(read("out/w.yaml")).toBe(read("crds/w.yaml"));
  });

  test("is an error that shows both if it differs", async () => {
    const { diagnostics, files } = await project(
      TO_OUT + sizeRule("message: m, rule: self > 1"),
      withRules(upstream),
    ).run();
    expect(diagnostics).toMatchObject([{ code: "rule-conflict", line: 3 }]);
    expect(diagnostics[0].message).toMatch(/w\.yaml:\d+.*self>0&&.*self > 1/s);
    expect(files).toEqual([]);
  });

  test("is replaced where it stands, doubles too, if the config says so", async () => {
    const other = { message: "other", rule: "true" };
    const { run, read } = project(
      TO_OUT + sizeRule("message: m, rule: self > 1, replace: true"),
      withRules(upstream, other, upstream),
    );
    await run();
    expect(rulesOn(read("out/w.yaml"), "size")).toEqual([{ message: "m", rule: "self > 1" }, other]);
  });

  test("is not taken over along with its namesake", async () => {
    const config = IN_PLACE + sizeRule("message: m, rule: self < 9");
    const { dir, run, read } = project(config, withRules(upstream, { message: "m", rule: "self < 9" }));
    await run();
    writeFiles(dir, { "crdsmith.yaml": IN_PLACE });
    await run();
    expect(rulesOn(read("crds/w.yaml"), "size")).toHaveLength(2);
  });
});

test("in place, a rule follows the config and leaves no trace", async () => {
  const { dir, run, read } = project(IN_PLACE + KEY_TARGET + domainOf("a") + sizeRule("message: m, rule: self > 0"));
  const step = async (config: string) => {
    writeFiles(dir, { "crdsmith.yaml": IN_PLACE + KEY_TARGET + config });
    expect((await run()).diagnostics).toEqual([]);
    expect((await run(true)).diagnostics).toEqual([]);
    return read("crds/w.yaml");
  };
  await run();
  const edited = await step(domainOf("b") + sizeRule("message: m, rule: self > 0, reason: FieldValueForbidden"));
  expect(rulesOn(edited, "key")).toEqual([{ message: MESSAGE, rule: expect.stringContaining('in ["acme.io/b"]') }]);
  expect(rulesOn(edited, "size")).toEqual([{ message: "m", reason: "FieldValueForbidden", rule: "self > 0" }]);
  expect(await step("")).toBe(widgetYaml());
});

test("users' text in a rule stays text", async () => {
  const message = "a: \"b\" 'c' `d` ${e} {{f}} */ <g> | % #h";
  const rule = "self > 0 ?\n  true : \"{{\" == '\\n'";
  const { run, read } = project(
    TO_OUT + sizeRule(`message: ${JSON.stringify(message)}, rule: ${JSON.stringify(rule)}`),
  );
  expect((await run()).diagnostics).toEqual([]);
  expect(rulesOn(read("out/w.yaml"), "size")).toEqual([{ message, rule }]);
});

test.each([
  { given: "rules:\n- { kinds: [Wigdet], path: spec, rule: x }", code: "unknown-kind", want: 'did you mean "Widget"?' },
  {
    given: "rules:\n- { kinds: [Widget], path: spec.sise, rule: x }",
    code: "unknown-path",
    want: 'did you mean "spec.size"?',
  },
  {
    given: "rules:\n- { kinds: [Widget], versions: [v2], path: spec, rule: x }",
    code: "unknown-version",
    want: '"v1"',
  },
  {
    given: "rules:\n- { kinds: [Widget], path: spec.size, rule: self.x }",
    code: expect.any(String),
    want: "compilation failed",
  },
  { given: "targets:\n- { kind: Widget, path: spec.size }", code: "bad-target", want: "of type integer" },
  { given: "targets:\n- { kind: Widget, path: spec.label }", code: "unknown-path", want: '"spec.labels"' },
  { given: "targets:\n- { kind: NodePool, path: spec }", code: "unknown-kind", want: '"NodePool"' },
  { given: "domains:\n- name: acme.io", code: "no-target", want: "reaches no target" },
  { given: `deniedLabels:\n- { name: k, except: [widget] }\n${KEY_TARGET}`, code: "unknown-kind", want: '"Widget"' },
  {
    given:
      "rules: [{ kinds: [Widget], path: spec, rule: 'true', message: m },\n  { kinds: [Widget], path: spec, rule: 'false', message: m }]",
    code: "rule-conflict",
    want: "line 3",
  },
])("an error at its line in the config: $want", async ({ given, code, want }) => {
  const { diagnostics } = await project(TO_OUT + given).run();
  expect(diagnostics).toMatchObject([
    { code, line: 4, file: expect.stringMatching(/crdsmith\.yaml$/), message: expect.stringContaining(want) },
  ]);
});

test("default targets and exceptions may name a kind that is absent", async () => {
  const requirements = {
    type: "array",
    maxItems: 9,
    items: { type: "object", properties: { key: SPEC.properties.key } },
  };
  const files = { "crds/c.yaml": widgetYaml({ v1: { type: "object", properties: { requirements } } }, "NodeClaim") };
  const { run, read } = project(TO_OUT + domainOf("{ name: a, except: [NodeOverlay] }"), files);
  expect((await run()).diagnostics).toEqual([]);
  expect(read("out/c.yaml")).toContain('self in ["acme.io/a"]');
});
