import { afterEach, describe, expect, it, vi } from "vitest";
import { testProject } from "../../generator/commands/test/index.ts";
import { nodeHost } from "../../generator/node/host.ts";
import { crdOf, labelledSpec, projectOf, proveProject, targetsOf, withCode } from "./support.ts";

const planted = vi.hoisted(() => ({ template: "", from: "", to: "" }));

vi.mock("../../generator/common/templates.ts", async () => {
  const { default: Handlebars } = await import("handlebars");
  const { templateText } = await import("../../generator/common/template-files.ts");
  const renderTemplate = (name, values) => {
    const text = templateText(name);
    const isPlanted = name === `rules/${planted.template}.hbs`;
    if (isPlanted && !text.includes(planted.from)) throw new Error(`${name} has no ${planted.from}`);
    return Handlebars.compile(isPlanted ? text.replace(planted.from, planted.to) : text, { noEscape: true })(values);
  };
  return { renderTemplate };
});

afterEach(() => {
  planted.template = "";
});

const config = {
  targets: targetsOf("NodePool", "NodeClaim"),
  domains: [
    { name: "acme.io", labels: ["cpu", "gpu", { name: "pool", except: ["NodePool"] }] },
    { name: "corp.dev", match: "subdomain", labels: ["team"] },
    { name: "closed.net" },
  ],
  deniedLabels: ["agentpool", { name: "acme.io/gpu", except: ["NodeClaim"] }],
};
const crds = ["NodePool", "NodeClaim"].map((kind) => crdOf(kind, labelledSpec()));
const test = (changes = {}) =>
  testProject(nodeHost, { config: projectOf({ crds, config: { ...config, ...changes } }) });
const findings = ({ diagnostics }) => diagnostics.filter(({ code }) => code !== "uncovered-rule");

describe("sound templates", () => {
  it("are proved for all keys, and leave no mutant alive", async () => {
    const run = await test();
    expect(findings(run)).toEqual([]);
    expect(run.results.keys).toMatchObject({ proved: 18, refuted: 0, tested: 0, poolsFitClaims: true });
    expect(run.results.mutants.survived).toBe(0);
    expect(run.results.mutants.noticed).toBeGreaterThan(50);
    expect(run.results.secondEngine.evaluations).toBeGreaterThan(500);
  });

  it("leave coverage to the fixtures", async () => {
    expect((await test()).results.coverage).toEqual({ rules: 12, passed: 0, failed: 0, both: 0 });
  });

  it("hold for labels named like an object's own members", async () => {
    expect(findings(await test({ deniedLabels: ["constructor", "toString"] }))).toEqual([]);
  });
});

describe("a fault planted in a template", () => {
  const BOTH = ["derived-case", "all-keys"];
  it.each([
    { template: "domain-string", from: ".endsWith({{domain}})", to: ".startsWith({{domain}})", want: BOTH },
    { template: "domain-string", from: ".endsWith({{domain}})", to: ".contains({{domain}})", want: BOTH },
    { template: "domain-string", from: "] || ", to: "] && ", want: BOTH },
    { template: "domain-string", from: '"." + ', to: "", want: BOTH },
    { template: "domain-string", from: '!self.find("^([^/]+)")', to: "!self", want: BOTH },
    { template: "domain-string", from: "[{{allowed}}]", to: '[{{allowed}}, "acme.io/backdoor"]', want: ["all-keys"] },
    { template: "domain-map", from: "self.all(", to: "self.exists(", want: ["derived-case"] },
    { template: "domain-map", from: "!x.find", to: "x.find", want: BOTH },
    { template: "domain-map", from: "{{dottedDomain}}", to: "{{domain}}", want: BOTH },
    { template: "domain-map", from: "] || ", to: "] || x.size() == 99 || ", want: ["all-keys"] },
    { template: "denied-string", from: "!=", to: "==", want: BOTH },
    { template: "denied-string", from: "self != {{key}}", to: "!self.startsWith({{key}})", want: BOTH },
    { template: "denied-string", from: "self !=", to: "self.lowerAscii() !=", want: ["derived-case"] },
    { template: "denied-map", from: "x != {{key}}", to: "!x.endsWith({{key}})", want: BOTH },
    { template: "denied-map", from: "x !=", to: "self[x] !=", want: ["derived-case"] },
  ])("is found in $template: $from as $to", async ({ want, ...fault }) => {
    Object.assign(planted, fault);
    const errors = (await test()).diagnostics.filter(({ severity }) => severity === "error");
    expect(BOTH.filter((code) => withCode(errors, code).length > 0)).toEqual(want);
  });

  it("is shown with a key on which rule and config differ", async () => {
    Object.assign(planted, { template: "domain-string", from: "}}] ||", to: '}}, "acme.io/backdoor"] ||' });
    const [{ message, line }] = withCode((await test()).diagnostics, "all-keys");
    expect(message).toContain('the domain "acme.io" allows "acme.io/backdoor", which the config refuses');
    expect(line).toBeGreaterThan(1);
  });

  it("stops generate too", async () => {
    Object.assign(planted, { template: "denied-map", from: "!=", to: "==" });
    expect(withCode((await proveProject({ crds, config })).diagnostics, "derived-case")).toHaveLength(3);
  });
});

describe("a right rule in an unusual form", () => {
  it("is tested, not proved, outside the decidable forms", async () => {
    Object.assign(planted, { template: "denied-string", from: "self !=", to: "string(self) !=" });
    const run = await test();
    expect(run.results.keys).toMatchObject({ proved: 15, tested: 3, poolsFitClaims: false });
    expect(new Set(findings(run).map(({ code, severity }) => `${severity} ${code}`))).toEqual(
      new Set(["warning not-proved"]),
    );
  });

  it("is reported where the second engine cannot confirm it", async () => {
    Object.assign(planted, { template: "denied-string", from: "self !=", to: "!isIP(self) && self !=" });
    expect(withCode((await test()).diagnostics, "engines-disagree")).toHaveLength(3);
  });
});

describe("a key that a NodePool may use and a NodeClaim may not", () => {
  it.each([
    {
      given: { domains: [{ name: "acme.io", labels: [{ name: "cpu", except: ["NodeClaim"] }] }] },
      want: "acme.io/cpu",
    },
    { given: { deniedLabels: [{ name: "zone", except: ["NodePool"] }] }, want: "zone" },
  ])("is an error: $want", async ({ given, want }) => {
    const run = await test(given);
    expect(run.results.keys.poolsFitClaims).toBe(false);
    expect(withCode(run.diagnostics, "pool-exceeds-claim")[0].message).toMatch(`"${want}" is allowed at NodePool`);
  });
});

describe("derived cases", () => {
  const derive = (spec, options = {}) =>
    proveProject({
      crds: [crdOf("Pool", spec, options)],
      config: { targets: targetsOf("Pool").slice(0, 1), domains: [{ name: "acme.io", labels: ["cpu", "gpu"] }] },
    });
  const refusing = (rule) => ({ "x-kubernetes-validations": [{ rule }] });

  it.each([
    { name: "required fields", given: labelledSpec({}, { required: ["labels"] }), want: [] },
    { name: "keys that the schema finds too long", given: labelledSpec({ maxLength: 11 }), want: [] },
    { name: "an enum of keys", given: labelledSpec({ enum: ["acme.io/cpu", "acme.io/gpu"] }), want: [] },
    {
      name: "another rule that refuses near misses",
      given: labelledSpec(refusing("!self.startsWith('not')")),
      want: [],
    },
    {
      name: "another rule that refuses a label",
      given: labelledSpec(refusing("self != 'acme.io/gpu'")),
      want: ["error label-refused"],
    },
    {
      name: "a schema that no object fits",
      given: labelledSpec({}, refusing("1 > 2")),
      want: ["warning no-valid-object"],
    },
  ])("cope with $name", async ({ given, want }) => {
    const { diagnostics, summary } = await derive(given);
    expect(diagnostics.map(({ code, severity }) => `${severity} ${code}`)).toEqual(want);
    expect(summary).toMatch(/, \d\d derived cases$/);
  });

  it("still find a fault where no object can be built", async () => {
    Object.assign(planted, { template: "domain-string", from: "] || ", to: "] && " });
    const { diagnostics } = await derive(labelledSpec({}, refusing("1 > 2")));
    expect(diagnostics.map(({ code }) => code)).toEqual(["derived-case", "no-valid-object"]);
  });

  it("run in every version, served or not", async () => {
    const count = async (versions) => {
      const { diagnostics, summary } = await derive(labelledSpec(), { versions });
      expect(diagnostics).toEqual([]);
      return Number(/(\d+) derived/.exec(summary)[1]);
    };
    expect(await count([{}, {}, { served: false }])).toBe(3 * (await count([{}])));
  });
});
