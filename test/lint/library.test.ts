import { expect, test } from "vitest";
import { lintCrds } from "../../generator/commands/lint/crds.ts";
import { integer, list, map, object, rules, string, widget } from "../diff/support.ts";
import { crdsmith, tempProject } from "../support/cli.ts";
import { TO_OUT, widgetYaml } from "../support/widgets.ts";
import { lintText } from "./support.ts";

const found = (crds, options?) =>
  lintCrds(crds, options).diagnostics.map(({ severity, code }) => `${severity} ${code}`);

test("a diagnostic names its CRD and its field, and has no file", () => {
  expect(lintCrds([widget(string({ maximum: 1 }))]).diagnostics).toEqual([
    {
      severity: "warning",
      code: "ineffective-keyword",
      message: "maximum has no effect on a value of type string",
      object: { kind: "CustomResourceDefinition", name: "widgets.example.com" },
      field: "spec",
      hint: "To give it an effect, use maxLength.",
    },
  ]);
});

test.each([
  { given: [null, 5, {}], want: Array(3).fill("error crd-api-version") },
  { given: [{ ...widget(string()), spec: 1 }], want: ["error malformed-crd"] },
  { given: [widget(string()), widget(string())], want: ["error duplicate-crd"] },
  { given: [widget(string({ maxLenght: 1 }))], want: ["error unknown-keyword"] },
  { given: [widget(object({ items: string({ maxLenght: 1 }) }))], want: ["error unknown-keyword"] },
  { given: [widget(list(string({ maxLenght: 1 })))], want: ["warning unknown-keyword"] },
  { given: [widget(map(object({ a: string({ maxLenght: 1 }) })))], want: ["warning unknown-keyword"] },
  { given: [widget(integer({ format: "int32", maximum: 2 ** 32 }))], want: ["warning later-kubernetes"] },
  { given: [widget(string(rules("isIP(self)")))], kubernetes: "1.30", want: ["error rule-compile"] },
])("lintCrds gives $want", ({ given, kubernetes, want }) => {
  expect(found(given, { kubernetes })).toEqual(want);
});

test("a CRD that was changed since is seen as it is now", () => {
  const spec = string();
  const crd = widget(spec);
  expect(found([crd])).toEqual([]);
  Object.assign(spec, { maximum: 1 });
  expect(found([crd])).toEqual(["warning ineffective-keyword"]);
});

const fields = { replicas: integer(), name: string(), "max-age": integer(), ports: list(object({ port: integer() })) };

test.each([
  ["self.replcas > 0", "undefined field 'replcas'", "replcas > 0", 'did you mean "replicas"?'],
  ["self.ports.all(p, has(p.prot))", "undefined field 'prot'", "prot))", 'did you mean "port"?'],
  ["self.max-age > 0", "undefined field 'max' (and 1 more error)", "max-age > 0", 'did you mean "max__dash__age"?'],
  ["self.zzz > 0", "undefined field 'zzz'", "zzz > 0", "The fields are replicas, name, max__dash__age, ports."],
  ["self.name.startWith('a')", "undeclared reference to 'startWith'", "startWith('a')", 'did you mean "startsWith"?'],
  ["len(self.name) > 0", "undeclared reference to 'len'", "len(self.name) > 0", 'did you mean "size"?'],
  ["self.name.length > 0", "type 'string' does not support", ".length > 0", 'did you mean "size"?'],
  ["true and false", "syntax error: ", "and false", 'did you mean "&&"?'],
  ["self.replicas = 1", "syntax error: ", "= 1", 'did you mean "=="?'],
  ["replicas > 0", "undeclared reference to 'replicas'", "replicas > 0", 'did you mean "self.replicas"?'],
  ["self.name > 0", "found no matching overload for '>' applied to '(string, int)'", "> 0", undefined],
  [
    "self.name.matches('^(?!a)')",
    "error parsing regexp: invalid or unsupported Perl syntax: `(?!`",
    "'^(?!a)')",
    "RE2 has no lookahead",
  ],
  [
    "self.name.find('(?=a)') == ''",
    "error parsing regexp: invalid or unsupported Perl syntax: `(?=`",
    "'(?=a)') == ''",
    "RE2 has no lookahead",
  ],
  ["self.replicas", "the expression is of type int, and must evaluate to a bool", "self.replicas", undefined],
  ["self.replicas >", "syntax error: ", "", undefined],
])("the compile error of %s leads with its cause", (rule, cause, atCaret, hint) => {
  const crd = widget(object(fields, { required: Object.keys(fields), ...rules(rule) }));
  const [first, source, caret, help] = lintText(crd).split("\n");
  expect(first.split("error: ").slice(1).join("error: ").slice(0, cause.length)).toBe(cause);
  expect(source.slice(caret.indexOf("^"))).toBe(atCaret);
  expect(help).toEqual(hint ? expect.stringContaining(hint) : "");
  expect(lintCrds([crd]).diagnostics[0].message).toMatch(/^Invalid value: .*ValidationRule|^Invalid value: \{/);
});

test("a schema's pattern with a lookahead is explained too", () => {
  expect(lintText(widget(string({ pattern: "^(?!a)" })))).toContain("RE2 has no lookahead");
});

test("text folds the repeats of a warning", () => {
  const crd = widget(object(Object.fromEntries(["a", "bb", "ccc"].map((name) => [name, string({ maximum: 1 })]))));
  expect(found([crd])).toHaveLength(3);
  expect(lintText(crd).match(/warning: \S+|also: .*/g)).toEqual([
    "warning: spec.a:",
    expect.stringMatching(/^also: 2 more like it, at f:\d+ \(spec.bb\), f:\d+ \(spec.ccc\)$/),
  ]);
});

test("generate warns of the config's own rules, once for all versions, and of no others", () => {
  const spec = object(
    {
      min: integer(),
      max: integer(),
      ports: list(object({ port: integer() }, { required: ["port"] }), { maxItems: 900 }),
    },
    rules("self.min >= 0"),
  );
  const config = `${TO_OUT}rules:
  - { path: spec, rule: self.min <= self.max, message: m }
  - { path: spec.ports, uniqueBy: [port] }
`;
  const cwd = tempProject({ "crdsmith.yaml": config, "crds/w.yaml": widgetYaml({ v1: spec, v2: spec }) });
  const { diagnostics } = crdsmith(["generate", "--format", "json"], { cwd }).json;
  expect(diagnostics.map(({ code, file, line }) => `${file}:${line} ${code}`)).toEqual([
    "crdsmith.yaml:4 unguarded-optional-field",
    "crdsmith.yaml:5 run-time-cost",
  ]);
});

test("generate asks about each label of the config that is one slip from a provider's", () => {
  const config = `${TO_OUT}targets: [{ path: spec.key }]
domains:
  - name: karpenter.k8s.aws
    labels:
      - instance-famliy
      - instance-size
      - instance-colour
deniedLabels: [kubernetes.io/hostnme, kubernetes.io/hostname]
placement:
  workloads:
    web: [{ affinityType: Hard, key: karpenter.sh/capacity_type, op: Exists }]
`;
  const run = (more) => {
    const files = {
      "crdsmith.yaml": config + more,
      "crds/w.yaml": widgetYaml({ v1: object({ key: string({ maxLength: 99 }) }) }),
    };
    const { diagnostics } = crdsmith(["generate", "--format", "json"], { cwd: tempProject(files) }).json;
    return diagnostics.map(({ code, line, message }) => `${line} ${code} ${message.split("; ")[1]}`);
  };
  expect(run("")).toEqual([
    '7 misspelt-label did you mean "karpenter.k8s.aws/instance-family"?',
    '10 misspelt-label did you mean "kubernetes.io/hostname"?',
    '13 misspelt-label did you mean "karpenter.sh/capacity-type"?',
  ]);
  expect(run("ignore: [{ code: misspelt-label, reason: ours }]\n")).toEqual([]);
});
