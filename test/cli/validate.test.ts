import { describe, expect, test } from "vitest";
import { crdsmith, tempProject } from "../support/cli.ts";
import { RULES, specWith, widget, widgetYaml } from "../support/widgets.ts";

const rules = [{ rule: "self >= oldSelf", message: "cannot shrink" }];
const CRDS = { "crds/w.yaml": widgetYaml({ v1: specWith("size", { maximum: 9, [RULES]: rules }) }) };
const run = (args: string, files = {}, input = "") =>
  crdsmith([...args.split(" "), "--format", "json"], { cwd: tempProject({ ...CRDS, ...files }), input });
const places = ({ json }) =>
  json.diagnostics.map(({ file, line, column, code }) => `${file}:${line}:${column} ${code}`);

describe("validate", () => {
  test("takes files, folders, globs, lists and standard input, and points at each cause", () => {
    const item = { apiVersion: "example.com/v1", kind: "Widget", metadata: { name: "w" }, spec: { size: 10 } };
    const files = {
      "a.yaml": `${widget("size: 1")}---\napiVersion: v1\nkind: Config\n---\n${widget("sise: 1")}`,
      "dir/sub/b.json": JSON.stringify({ apiVersion: "v1", kind: "List", items: [item] }, null, 1),
      "g/c.yml": widget("size: 1").replace("Widget", "Wigdet"),
    };
    const result = run("validate --crds crds a.yaml dir g/*.yml -", files, widget("size: yes"));
    expect(places(result)).toEqual([
      "a.yaml:16:3 unknown-field",
      "dir/sub/b.json:12:13 invalid",
      "g/c.yml:2:7 unknown-kind",
      "<stdin>:6:9 invalid",
    ]);
    expect(result).toMatchObject({ status: 1, json: { summary: { valid: 1, invalid: 4, skipped: 1 } } });
  });

  test("pairs old objects by kind, namespace and name", () => {
    const files = {
      "old.yaml": [widget("size: 5", "a\n  namespace: default"), widget("size: 5", "b\n  namespace: other")].join(
        "---\n",
      ),
      "new.yaml": [widget("size: 1", "b\n  namespace: mine"), widget("size: 1", "a")].join("---\n"),
    };
    expect(places(run("validate --crds crds --old old.yaml new.yaml", files))).toEqual([
      "new.yaml:14:9 rule-failed",
      "old.yaml:9:1 unpaired-old",
    ]);
  });

  test("an unreadable file is exit 1, and the others are still judged", () => {
    const result = run("validate --crds crds a.yaml b.yaml", { "a.yaml": "a: [", "b.yaml": widget("size: 10") });
    expect(result).toMatchObject({ status: 1, json: { diagnostics: [{ code: "yaml-syntax" }, { code: "invalid" }] } });
  });
});

test("a config that is only found sets no version for CRDs from elsewhere", () => {
  const elsewhere = tempProject(CRDS);
  const cwd = tempProject({ "crdsmith.yaml": "kubernetes: 1.30" });
  expect(crdsmith(["lint", elsewhere], { cwd }).stdout).toContain("for Kubernetes 1.34");
  expect(crdsmith(["lint", "--config", "crdsmith.yaml", elsewhere], { cwd }).stdout).toContain("for Kubernetes 1.30");
});

describe("a CRD that an older cluster refuses", () => {
  const files = {
    "crds/w.yaml": widgetYaml({ v1: specWith("key", { [RULES]: [{ rule: "isIP(self)" }] }) }),
    "a.yaml": widget("size: 1"),
  };

  test.each(["lint crds", "validate --crds crds a.yaml"])(
    "fails `%s`, at its rule, unless the config ignores it",
    (command) => {
      expect(run(command, files).status).toBe(0);
      const { status, json } = run(`${command} --kubernetes 1.30`, files);
      expect({ status, ...json }).toMatchObject({
        status: 1,
        diagnostics: [{ file: "crds/w.yaml", line: 26, message: expect.stringContaining("isIP") }],
      });
      expect(run(command, { ...files, "crdsmith.yaml": "kubernetes: 1.30" }).status).toBe(1);
      const config = `kubernetes: 1.30\nignore: [{ code: ${json.diagnostics[0].code} }]`;
      expect(run(`${command} --config c.yaml`, { ...files, "c.yaml": config }).status).toBe(0);
    },
  );
});

test.each([
  { given: widgetYaml().replace("k8s.io/v1", "k8s.io/v1beta1"), want: "v1beta1" },
  { given: widgetYaml().replace(/ {2}versions:.*/s, ""), want: "storage version" },
  { given: `${widgetYaml()}---\n${widgetYaml()}`, want: "two CRDs" },
])("lint finds: $want", ({ given, want }) => {
  const { status, stdout } = run("lint -", {}, given);
  expect({ status, stdout }).toEqual({ status: 1, stdout: expect.stringContaining(want) });
});
