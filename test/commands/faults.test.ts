import { spawnSync } from "node:child_process";
import { chmodSync, cpSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { cliPath, crdsmith, readTree, tempProject, writeFiles } from "../support/cli.ts";
import { domainOf, KEY_TARGET, project } from "../support/widgets.ts";

const config = (labels: string) =>
  `crds: crds\noutput: { crds: [crds, out], helm: helm, models: models }\n${KEY_TARGET}${domainOf(labels)}`;

/** A generated project whose config has changed since, with its files now and as the next run should leave them. */
function outdated() {
  const { dir } = project(config("a"));
  crdsmith(["generate"], { cwd: dir });
  writeFiles(dir, { "crdsmith.yaml": config("b") });
  const twin = tempProject(readTree(dir));
  crdsmith(["generate"], { cwd: twin });
  return { cwd: dir, old: readTree(dir), wanted: readTree(twin) };
}

/** Runs `generate` with the nth call of a function of node:fs cut short. */
function sabotaged(cwd: string, name: string, action: string, nth = 2) {
  const preload = `import fs from "node:fs"; import { syncBuiltinESMExports } from "node:module";
    const real = fs.${name}; let calls = 0;
    fs.${name} = (...args) => { if (++calls === ${nth}) { ${action} } return real(...args); };
    syncBuiltinESMExports();`;
  const url = pathToFileURL(join(tempProject({ "preload.mjs": preload }), "preload.mjs"));
  return crdsmith(["generate"], { cwd, env: { NODE_OPTIONS: `--import=${url}` } });
}

test("a full disk changes no file", () => {
  const { cwd, old, wanted } = outdated();
  const action = `real(args[0], "half"); throw Object.assign(new Error("full"), { errno: -28 });`;
  expect(sabotaged(cwd, "writeFileSync", action)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("no space left"),
  });
  expect(readTree(cwd)).toEqual(old);
  expect(crdsmith(["generate"], { cwd }).status).toBe(0);
  expect(readTree(cwd)).toEqual(wanted);
});

test.each(["writeFileSync", "renameSync"])(
  "a kill during %s leaves each file old or new, and the next run completes",
  (name) => {
    const { cwd, old, wanted } = outdated();
    expect(sabotaged(cwd, name, `process.kill(process.pid, "SIGKILL");`).status).toBe(null);
    const killed = readTree(cwd);
    for (const file of Object.keys(old)) expect([old[file], wanted[file]]).toContain(killed[file]);
    expect(crdsmith(["generate"], { cwd }).status).toBe(0);
    expect(readTree(cwd)).toEqual(wanted);
  },
);

test.each([3, 4])(
  "after a kill at rename %i, the next run needs no flag and can undo a patch, whatever it is to write",
  (nth) => {
    const first = "crds: crds\noutput: { crds: [crds, out], helm: helm }\n";
    const { dir: cwd } = project(first);
    crdsmith(["generate"], { cwd });
    const old = readTree(cwd);
    writeFiles(cwd, { "crdsmith.yaml": `${first}patches: [{ path: spec.key, set: { maxLength: 9 } }]` });
    expect(sabotaged(cwd, "renameSync", `process.kill(process.pid, "SIGKILL");`, nth).status).toBe(null);
    expect(readTree(cwd)["crds/w.yaml"]).toContain("maxLength: 9");
    writeFiles(cwd, { "crdsmith.yaml": first });
    expect(crdsmith(["generate"], { cwd }).status).toBe(0);
    expect(readTree(cwd)).toEqual(old);
  },
);

test.skipIf(process.platform === "win32")("a read-only folder changes no file", () => {
  const { cwd, old } = outdated();
  // Permissions do not bind root, so root runs a copy of the CLI as nobody.
  const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
  const cli = join(tempProject(), "crdsmith.mjs");
  cpSync(cliPath(), cli);
  for (const folder of [dirname(cwd), dirname(cli), cwd, join(cwd, "crds"), join(cwd, "out")]) chmodSync(folder, 0o777);
  chmodSync(join(cwd, "helm"), 0o555);
  const result = spawnSync(process.execPath, [cli, "generate"], { cwd, encoding: "utf8", ...user });
  chmodSync(join(cwd, "helm"), 0o755);
  expect(result).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("cannot write helm/w.yaml: permission denied"),
  });
  expect(readTree(cwd)).toEqual(old);
});
