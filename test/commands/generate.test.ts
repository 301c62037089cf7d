import { chmodSync, existsSync, lstatSync, mkdirSync, rmSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, expect, test } from "vitest";
import { crdsmith, readTree, tempProject, writeFiles } from "../support/cli.ts";
import {
  domainOf,
  KEY_TARGET,
  project,
  RULES,
  readData,
  specWith,
  TO_OUT,
  widget,
  widgetCrd,
  widgetYaml,
} from "../support/widgets.ts";

const RULED = TO_OUT + KEY_TARGET + domainOf("a");
const TWO = { "crds/w.yaml": widgetYaml(), "crds/g.yaml": widgetYaml(undefined, "Gadget") };
const statuses = ({ files }) => Object.fromEntries(files.map(({ path, status }) => [basename(path), status]));

describe("writing", () => {
  test("a failing fixture writes nothing, and says where and why", async () => {
    const { dir, run } = project(`${RULED}fixtures: f.yaml`, { ...TWO, "f.yaml": widget("key: acme.io/b") });
    const before = readTree(dir);
    expect((await run()).diagnostics).toMatchObject([
      { line: 6, field: "spec.key", message: expect.stringContaining("is restricted") },
    ]);
    expect(readTree(dir)).toEqual(before);
  });

  test("unchanged files are untouched, and changed ones keep their mode and links", async () => {
    const { dir, run, read } = project(RULED, { ...TWO, "real/w.yaml": widgetYaml() });
    mkdirSync(join(dir, "out"));
    symlinkSync("../real/w.yaml", join(dir, "out/w.yaml"));
    symlinkSync("../real/g.yaml", join(dir, "out/g.yaml"));
    chmodSync(join(dir, "real/w.yaml"), 0o640);
    await run();
    expect(["w", "g"].map((name) => lstatSync(join(dir, `out/${name}.yaml`)).isSymbolicLink())).toEqual([true, true]);
    expect(read("real/w.yaml")).toContain("acme.io/a");
    expect(statSync(join(dir, "real/w.yaml")).mode & 0o777).toBe(0o640);
    utimesSync(join(dir, "real/g.yaml"), 1, 1);
    expect(new Set(Object.values(statuses(await run())))).toEqual(new Set(["unchanged"]));
    expect(statSync(join(dir, "real/g.yaml")).mtimeMs).toBe(1000);
  });

  test("stale files that the lock lists are removed, and no others", async () => {
    const { dir, run } = project("crds: crds\noutput: { crds: out, helm: chart/templates }", {
      ...TWO,
      "out/mine.yaml": "",
    });
    await run();
    rmSync(join(dir, "crds/g.yaml"));
    writeFiles(dir, { "crdsmith.yaml": TO_OUT });
    await run();
    expect(Object.keys(readTree(dir))).toEqual([
      "crds/w.yaml",
      "crdsmith.lock",
      "crdsmith.yaml",
      "out/mine.yaml",
      "out/w.yaml",
    ]);
    expect(existsSync(join(dir, "chart"))).toBe(false);
  });

  test("a lock cannot remove an input, nor a file outside the project", async () => {
    const outside = join(tempProject({ "victim.txt": "x" }), "victim.txt");
    const lock = JSON.stringify({ version: 1, files: [outside, "crds/w.yaml", "crdsmith.yaml", "crds"], rules: [] });
    const { dir, run } = project(TO_OUT, { "crds/w.yaml": widgetYaml(), "crdsmith.lock": lock });
    expect((await run()).diagnostics).toMatchObject([{ code: "stale-outside" }]);
    expect([outside, join(dir, "crds/w.yaml"), join(dir, "crdsmith.yaml")].map(existsSync)).toEqual([true, true, true]);
  });

  test("no name in a CRD leads a write outside the output folder", async () => {
    const crd = widgetCrd();
    crd.spec.group = "../../escaped";
    const codes = (await project("crds: crds", { "crds/w.json": JSON.stringify(crd) }).run()).diagnostics.map(
      ({ code }) => ({ code }),
    );
    const config = `crds: crds\noutput: { models: a/b/models }\nignore: ${JSON.stringify(codes)}`;
    const { dir, run } = project(config, { "crds/w.json": JSON.stringify(crd) });
    await run();
    expect(Object.keys(readTree(dir)).filter((name) => !/^(crds|a\/b\/models\/)/.test(name))).toEqual([]);
  });

  test("an output folder among the inputs does not feed the next run", async () => {
    const { run } = project("crds: [up, crds]\noutput: { crds: crds, helm: crds/helm }", {
      "up/w.yaml": widgetYaml(),
      "crds/g.yaml": TWO["crds/g.yaml"],
    });
    expect((await run()).diagnostics).toEqual([]);
    expect((await run(true)).diagnostics).toEqual([]);
  });

  test("--check writes nothing, prints a diff and exits 1 on drift", async () => {
    const { dir: cwd, run } = project(RULED);
    await run();
    expect(crdsmith(["generate", "--check"], { cwd }).status).toBe(0);
    writeFiles(cwd, { "crdsmith.yaml": RULED.replace("[a]", "[b]") });
    const before = readTree(cwd);
    const { status, stdout } = crdsmith(["generate", "--check"], { cwd });
    expect(status).toBe(1);
    expect(stdout).toMatch(
      /^--- a\/out\/w\.yaml\n\+\+\+ b\/out\/w\.yaml\n@@ .*\n-[^\n]*acme\.io\/a[^\n]*\n\+[^\n]*acme\.io\/b/s,
    );
    expect(readTree(cwd)).toEqual(before);
  });

  test("the output holds nothing of the machine", () => {
    const config = 'crds: "${CORE}/crds"\noutput: { crds: "${OUT}/crds", models: out/models }\n';
    const [first, second] = ["C", "tr_TR.UTF-8"].map((LC_ALL) => {
      const cwd = tempProject({ "crdsmith.yaml": config });
      expect(
        crdsmith(["generate"], { cwd, env: { CORE: tempProject(TWO), OUT: join(cwd, "out"), LC_ALL } }).status,
      ).toBe(0);
      return readTree(cwd);
    });
    expect(first).toEqual(second);
  });
});

describe("reading", () => {
  const clean = widgetYaml();
  test.each([
    {
      name: "a mark, CRLF and no final newline",
      file: "w.yaml",
      text: `\uFEFF${clean.trimEnd().replaceAll("\n", "\r\n")}`,
    },
    { name: "empty documents and an end marker", file: "w.yml", text: `---\n# c\n---\n${clean}...\n---\n` },
    { name: "JSON in a name with spaces and accents", file: "mon café [1].json", text: JSON.stringify(widgetCrd()) },
    { name: "a merge key", file: "w.yaml", text: clean.replace("maxLength: 316", "<<: { maxLength: 316 }") },
  ])("$name gives the same CRD", async ({ file, text }) => {
    const [plain, variant] = [project(RULED), project(RULED, { [`crds/${file}`]: text })];
    await Promise.all([plain.run(), variant.run()]);
    expect(readData(variant.read(`out/${file}`))).toEqual(readData(plain.read("out/w.yaml")));
  });

  test.each([
    { want: "empty-file", files: { ...TWO, "crds/empty.yaml": "" } },
    { want: "empty-file", config: `${TO_OUT}fixtures: f.yaml`, files: { ...TWO, "f.yaml": "# soon\n" } },
    { want: "empty-output", config: "crds:\noutput: { crds: out }", files: TWO },
    { want: "malformed-crd", files: { "crds/w.yaml": clean.replace("Definition", "Defintion") } },
  ])("nothing is passed over in silence: $want", async ({ want, config = TO_OUT, files }) => {
    expect((await project(config, files).run()).diagnostics).toMatchObject([{ code: want }]);
  });

  test("a misspelt keyword is an error at its line", async () => {
    const config = `${TO_OUT}patches: [{ kinds: [Widget], path: "spec.labels{}", set: { maxLenght: 1 } }]`;
    expect((await project(config).run()).diagnostics).toMatchObject([
      { code: "unknown-keyword", severity: "error", line: 3, message: expect.stringContaining('"maxLength"?') },
    ]);
  });

  test("a document or file that is no CRD passes through", async () => {
    const other = "# policy\napiVersion: v1\nkind:   ConfigMap\n";
    const { run, read } = project(RULED, { "crds/w.yaml": `${other}---\n${clean}`, "crds/other.yaml": other });
    await run();
    expect([read("out/other.yaml"), read("out/w.yaml").slice(0, other.length)]).toEqual([other, other]);
  });

  test.each([
    { code: "helm-template", files: { "crds/w.yaml": clean.replace("metadata:\n", "metadata:\n  {{- with .X }}\n") } },
    {
      code: "crd-api-version",
      files: { "crds/w.yaml": clean.replace("k8s.io/v1", "k8s.io/v1beta1") },
      want: "v1beta1",
    },
    { code: "malformed-crd", files: { "crds/w.yaml": clean.replace("versions:", "version:") } },
    { code: "not-utf8", files: { "crds/w.yaml": Buffer.from(`# a\n# caf\xe9\n${clean}`, "latin1") }, line: 2 },
    { code: "limit-exceeded", files: { "crds/w.yaml": Buffer.alloc(65 * 2 ** 20) } },
    { code: "duplicate-crd", files: { "crds/a.yaml": clean, "crds/b.yaml": clean }, want: "a.yaml:4" },
    { code: "no-match", files: { "crd/w.yaml": clean }, want: 'did you mean "crd"?', line: 1 },
    { code: "no-match", files: { "crds/README.md": "" }, want: "holds no .yaml" },
    { code: "no-match", config: "crds: [crds, crds/*.json]", files: TWO, want: "glob" },
    { code: "no-crds", files: { "crds/w.yaml": "a: 1" } },
    { code: "unset-variable", config: "crds: ${CRDSMITH_UNSET}/crds", files: {}, want: "CRDSMITH_UNSET" },
    {
      code: "output-clash",
      files: { "crds/a/x.yaml": clean, "crds/b/x.yaml": TWO["crds/g.yaml"] },
      want: "both be written",
    },
    { code: "output-clash", config: "crds: crds\noutput: { helm: crds }", files: TWO, want: "overwrite the input" },
    { code: "output-clash", config: "crds: crds\noutput: { crds: o, helm: o }", files: TWO, want: "two outputs" },
    { code: "lock", files: { ...TWO, "crdsmith.lock": "version: 3" }, want: "later crdsmith" },
    { code: "unwritable", files: { ...TWO, out: "a file" }, want: "not a directory" },
  ])("$code: $want", ({ code, config = TO_OUT, files, want = "", line }) => {
    const { status, json, stderr } = crdsmith(["generate", "--format", "json"], { cwd: project(config, files).dir });
    expect({ status, stderr }).toEqual({ status: 2, stderr: "" });
    expect(json.diagnostics[0]).toMatchObject({
      code,
      message: expect.stringContaining(want),
      file: expect.any(String),
      ...(line && { line }),
    });
  });
});

describe("ignore", () => {
  const files = {
    "crds/w.yaml": widgetYaml({ v1: specWith("key", { minItems: 1, [RULES]: [{ rule: "isIP(self)" }] }) }),
  };
  const run = async (entries = "") =>
    (await project(`kubernetes: 1.30\ncrds: crds\nignore: [${entries}]`, files).run()).diagnostics;

  test("lets an error through by its code, kind and path, and warns of an entry that matches nothing", async () => {
    const [{ code }] = await run();
    expect(await run(`{ code: ${code}, kinds: [Widget], path: spec.key, reason: upstream }`)).toEqual([]);
    for (const miss of ["kinds: [Gadget]", "path: spec.size"]) {
      expect(await run(`{ code: ${code}, ${miss} }`)).toMatchObject([
        { code },
        { code: "unused-ignore", severity: "warning", line: 3 },
      ]);
    }
  });

  test("an entry for a warning of lint is in use", async () => {
    const [{ code }] = await run();
    const [warning] = crdsmith(["lint", "crds", "--format", "json"], { cwd: tempProject(files) }).json.diagnostics;
    expect(await run(`{ code: ${code} }, { code: ${warning.code} }`)).toEqual([]);
  });
});
