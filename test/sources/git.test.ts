import { existsSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeEach, expect, test, vi } from "vitest";
import { crdsmith, readTree, tempProject, writeFiles } from "../support/cli.ts";
import { emptyCache, serve, upstream } from "../support/sources.ts";
import { project, RULES, SPEC, specOf, specWith, widget, widgetYaml } from "../support/widgets.ts";

const FILES = { "api/crds/w.yaml": widgetYaml(), "chart/t.yaml": "{{ include }}: [", "README.md": "text" };
const NEWER = { "api/crds/w.yaml": widgetYaml({ v1: specWith("size", { maximum: 9 }) }) };
const RULE = "rules: [{ path: spec.size, rule: self < 5, message: small }]\n";

const configOf = (git: string, ref = "v1", path = "api/crds") =>
  `crds:\n  - { git: ${JSON.stringify(git)}, ref: ${JSON.stringify(ref)}, path: ${path} }\noutput: { crds: out }\n`;
const codesOf = ({ diagnostics }) => diagnostics.map(({ code }) => code);

beforeEach(() => void emptyCache());

test("a tag is read, given its rules and pinned, and then needs no repository", async () => {
  const up = upstream(FILES);
  up.commit(NEWER);
  const { run, read } = project(configOf(`../${basename(up.dir)}`) + RULE, {});
  expect(codesOf(await run())).toEqual([]);
  expect(specOf(read("out/w.yaml")).properties.size).toEqual({
    type: "integer",
    [RULES]: [{ rule: "self < 5", message: "small" }],
  });
  expect(read("crdsmith.lock")).toContain(`ref: v1, commit: ${up.first}`);
  rmSync(up.dir, { recursive: true });
  expect(codesOf(await run(true))).toEqual([]);
});

test("a moved tag is an error until its pin is deleted", async () => {
  const up = upstream(FILES);
  const { run, read, dir } = project(`crds: { git: ${up.dir}, ref: v1, path: api }\n`, {});
  await run();
  const [lock, moved] = [read("crdsmith.lock"), up.commit(NEWER)];
  up.git("tag", "-f", "v1");
  emptyCache();
  const { diagnostics } = await run();
  expect(diagnostics).toMatchObject([{ code: "source-changed", line: 1, message: expect.stringContaining(moved) }]);
  expect(read("crdsmith.lock")).toBe(lock);
  writeFiles(dir, { "crdsmith.lock": lock.replace(/^.*commit.*\n/m, "") });
  expect(codesOf(await run())).toEqual([]);
  expect(read("crdsmith.lock")).toBe(lock.replace(up.first, moved));
});

test("a branch stays at its pin, through a change of path, until the ref changes", async () => {
  const up = upstream(FILES);
  const { run, read, dir } = project(configOf(up.dir, "main"), {});
  await run();
  const next = up.commit(NEWER);
  emptyCache();
  writeFiles(dir, { "crdsmith.yaml": configOf(up.dir, "main", "api") });
  expect(codesOf(await run(true))).toEqual([]);
  writeFiles(dir, { "crdsmith.yaml": configOf(up.dir, next) });
  expect(codesOf(await run(true))).toEqual(["drift", "drift"]);
  await run();
  expect(read("out/w.yaml")).toContain("maximum: 9");
  expect(read("crdsmith.lock")).not.toContain(up.first);
});

test("a pinned commit that the repository has lost is an error", async () => {
  const up = upstream(FILES);
  const { run, read, dir } = project(configOf(up.dir, "main"), {});
  await run();
  writeFiles(dir, { "crdsmith.lock": read("crdsmith.lock").replace(up.first, "a".repeat(40)) });
  expect(codesOf(await run())).toEqual(["source-changed"]);
});

test("--check wants the pin, and the sides of a merge must agree on it", async () => {
  const up = upstream(FILES);
  const { run, read, dir } = project(`crds: { git: ${up.dir}, ref: main, path: api }\n`, {});
  expect(codesOf(await run(true))).toEqual(["drift"]);
  await run();
  const both = (line: string) => `<<<<<<< a\n${line}=======\n${line.replace(up.first, "b".repeat(40))}>>>>>>> b\n`;
  writeFiles(dir, { "crdsmith.lock": read("crdsmith.lock").replace(/^.*commit.*\n/m, both) });
  expect((await run()).diagnostics).toMatchObject([{ code: "lock", message: expect.stringContaining("both") }]);
});

test.each([
  ["api/crds/w.yaml", ["w.yaml"]],
  ["./api/crds/", ["g.yaml", "w.yaml"]],
  ['"**/w.y?ml"', ["w.yaml"]],
  ['"api/*/{g,x}.yaml"', ["g.yaml"]],
  ["[api/crds/g.yaml, api]", ["g.yaml", "w.yaml"]],
  ["linked", ["g.yaml", "w.yaml"]],
])("the path %s, from a server that sends only the files asked for", async (path, names) => {
  const up = upstream({ ...FILES, "api/crds/g.yaml": widgetYaml({ v1: SPEC }, "Gadget") });
  symlinkSync("api/crds", join(up.dir, "linked"));
  up.commit();
  up.git("config", "uploadpack.allowFilter", "true");
  const { run, dir } = project(configOf(pathToFileURL(up.dir).href, "main", path), {});
  expect(codesOf(await run())).toEqual([]);
  expect(readdirSync(join(dir, "out"))).toEqual(names);
});

test("validate judges by a source, writes nothing, and needs the repository only once", () => {
  const up = upstream(FILES);
  const { dir } = project(configOf(up.dir), { "w.yaml": widget("size: big") });
  const before = readTree(dir);
  const validate = () => crdsmith(["validate", ".", "--format", "json"], { cwd: dir }).json.diagnostics;
  expect(validate()).toMatchObject([{ code: "invalid", field: "spec.size" }]);
  rmSync(up.dir, { recursive: true });
  expect(validate()).toMatchObject([{ code: "invalid", field: "spec.size" }]);
  expect(readTree(dir)).toEqual(before);
});

test("validate minds a broken CRD in a source only when it needs it", () => {
  const broken = widgetYaml({ v1: { ...SPEC, [RULES]: [{ rule: "self.sise > 0" }] } }, "Gadget");
  const { dir } = project(
    configOf(upstream({ ...FILES, "api/crds/g.yaml": broken, "api/crds/blank.yaml": "" }).dir),
    {},
  );
  const validate = (input: string) => crdsmith(["validate", "-", "--format", "json"], { cwd: dir, input }).json;
  expect(codesOf(validate(widget("size: 1")))).toEqual([]);
  expect(codesOf(validate(widget("size: 1").replace("Widget", "Gadget")))).toContain("rule-compile");
});

test("an upstream's conversion webhook needs an address only where it is written", async () => {
  const webhook = "{ clientConfig: { service: { path: /convert } }, conversionReviewVersions: [v1] }";
  const crd = widgetYaml().replace(/^spec:\n/m, `$&  conversion: { strategy: Webhook, webhook: ${webhook} }\n`);
  const config = configOf(upstream({ "api/crds/w.yaml": crd }).dir);
  expect(codesOf(await project(config, {}).run())).toContain("invalid-conversion");
  const { dir, run } = project(config.replace(/^output:.*\n/m, ""), {});
  expect(codesOf(await run())).toEqual([]);
  expect(crdsmith(["validate", "-"], { cwd: dir, input: widget("size: 1") }).status).toBe(0);
});

test("a fault in a fetched CRD is shown at its line in the source", async () => {
  const up = upstream({ "api/crds/w.yaml": widgetYaml({ v1: { ...SPEC, [RULES]: [{ rule: "self.sise > 0" }] } }) });
  const { diagnostics } = await project(configOf(up.dir), {}).run();
  expect(diagnostics).toMatchObject([
    { file: `${up.dir}@v1:api/crds/w.yaml`, sourceLine: expect.stringContaining("sise") },
  ]);
});

test("a damaged cache is fetched again, and one that cannot be written is done without", async () => {
  const cache = emptyCache();
  const { run } = project(configOf(upstream(FILES).dir), {});
  await run();
  for (const [name, text] of Object.entries(readTree(cache)))
    writeFileSync(join(cache, name), text.replace("integer", "boolean"));
  expect(codesOf(await run(true))).toEqual([]);
  vi.stubEnv("CRDSMITH_CACHE_DIR", join(tempProject({ file: "" }), "file"));
  expect(codesOf(await run(true))).toEqual([]);
});

test("a copy among the project's own CRDs is no second input, and the source's own folder is no output", async () => {
  const up = upstream(FILES);
  const source = `{ git: ${up.dir}, ref: v1, path: api/crds }`;
  const mixed = project(`crds: [crds, ${source}]\noutput: { crds: crds }\n${RULE}`, {
    "crds/g.yaml": widgetYaml({ v1: SPEC }, "Gadget"),
  });
  await mixed.run();
  expect(codesOf(await mixed.run(true))).toEqual([]);
  expect(mixed.read("crds/w.yaml")).toContain("self < 5");
  const onto = project(`crds: ${source}\noutput: { crds: ${up.dir}/api/crds }\n${RULE}`, {});
  expect(codesOf(await onto.run())).toEqual(["output-clash"]);
  expect(up.git("status", "--short")).toBe("");
});

test.each([
  [{ ref: "v9" }, "source-missing", "no such ref"],
  [{ path: "api/crd" }, "no-match", '"api/crd" is no file or folder'],
  [{ path: '"api/*.json"' }, "no-match", "matches no"],
  [{ path: "other" }, "no-crds", "there is no CRD in"],
  [{ git: "nowhere" }, "source-unreachable", "cannot read nowhere@v1: the repository does not appear"],
  [{ path: "../w.yaml" }, "config", "no path inside"],
  [{ path: "/api" }, "config", "no path inside"],
  [{ ref: "--upload-pack=touch" }, "config", "no name of a tag"],
  [{ ref: "main:refs/heads/x" }, "config", "no name of a tag"],
  [{ git: "--upload-pack=touch ran" }, "config", "no address"],
  [{ git: "ext::touch ran" }, "config", "no address"],
  [{ git: "helper://x" }, "config", "no address"],
])("%j is refused", async (change, code, message) => {
  const { git = upstream({ ...FILES, "other/a.yaml": widget("size: 1") }).dir, ref, path } = change;
  const { run, dir } = project(configOf(git, ref, path), {});
  expect((await run()).diagnostics).toMatchObject([{ code, line: 2, message: expect.stringContaining(message) }]);
  expect(readdirSync(dir)).toEqual(["crdsmith.yaml"]);
});

test("a link cannot lead out of the repository", async () => {
  const [up, outside] = [upstream(FILES), tempProject({ "g.yaml": widgetYaml({ v1: SPEC }, "Gadget") })];
  symlinkSync(join(outside, "g.yaml"), join(up.dir, "api/crds/g.yaml"));
  symlinkSync(`../${basename(outside)}`, join(up.dir, "away"));
  up.commit();
  expect(codesOf(await project(configOf(up.dir, "main"), {}).run())).toEqual(["git"]);
  expect(codesOf(await project(configOf(up.dir, "main", "away"), {}).run())).toEqual(["no-match"]);
});

test("no filter runs, and the repository of a calling hook is left alone", async () => {
  const [up, home] = [upstream({ ...FILES, ".gitattributes": "* filter=mark\n" }), upstream({ a: "" })];
  const settings = tempProject({ config: `[filter "mark"]\nsmudge = touch ${home.dir}/ran\n` });
  const before = readTree(home.dir);
  vi.stubEnv("GIT_CONFIG_GLOBAL", join(settings, "config"));
  vi.stubEnv("GIT_OBJECT_DIRECTORY", join(home.dir, ".git/objects"));
  expect(codesOf(await project(configOf(up.dir), {}).run())).toEqual([]);
  expect(existsSync(join(home.dir, "ran"))).toBe(false);
  expect(readTree(home.dir)).toEqual(before);
});

test("a server that refuses or stays silent is named, without the credentials", async () => {
  const { host } = await serve(({ url }, response) => url?.startsWith("/silent") || response.writeHead(401).end());
  vi.stubEnv("CRDSMITH_FETCH_TIMEOUT", "2");
  const [refused, silent] = await Promise.all(
    ["private", "silent"].map((name) => project(configOf(`http://s3cret@${host}/${name}`), {}).run()),
  );
  expect(refused.diagnostics[0].message).toMatch(`cannot read http://${host}/private@v1: could not read Password`);
  expect(silent.diagnostics[0].message).toMatch(/silent@v1: (?:no answer for 2 s|.*too slow)/);
  expect(JSON.stringify([refused, silent])).not.toContain("s3cret");
});
