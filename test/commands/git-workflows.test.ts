import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { runGenerate } from "../../generator/commands/generate/index.ts";
import { nodeHost } from "../../generator/node/host.ts";
import { tempProject, writeFiles } from "../support/cli.ts";
import { widgetYaml } from "../support/widgets.ts";

const GADGET = widgetYaml(undefined, "Gadget");

/** Its two limits lie far enough apart for git to merge changes to both, here and in the CRD. */
const config = ({ key = 1, size = 1, output = "{ crds: out, helm: chart }" } = {}) => `crds: crds
output: ${output}
rules:
  - { path: spec.key, rule: size(self) > ${key}, message: short }
  #
  #
  - { path: spec.size, rule: self > ${size}, message: small }
`;

function checkout(dir: string) {
  const git = (...args: string[]) =>
    spawnSync("git", ["-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "commit.gpgSign=false", ...args], {
      cwd: dir,
      encoding: "utf8",
    });
  const read = (name: string) => readFileSync(join(dir, name), "utf8");
  async function run(options = {}, variables = {}) {
    const host = { ...nodeHost, variable: (name) => variables[name] };
    const ended = await runGenerate(host, { config: join(dir, "crdsmith.yaml"), ...options }).catch((thrown) => thrown);
    if (!ended.diagnostics) throw ended;
    return ended.diagnostics.map(({ code }) => code);
  }
  function commit(files = {}) {
    writeFiles(dir, files);
    git("add", "-A");
    expect(git("commit", "-m", "a change").status).toBe(0);
  }
  /** Changes some files, generates with no finding, and commits. */
  async function change(files, variables = {}) {
    writeFiles(dir, files);
    expect(await run({}, variables)).toEqual([]);
    commit();
  }
  function clone(...options: string[]) {
    const other = tempProject();
    git("clone", ...options, dir, other);
    return checkout(other);
  }
  return { dir, git, read, run, commit, change, clone };
}

async function repository(files = {}, variables = {}) {
  const repo = checkout(tempProject());
  repo.git("init", "-b", "main");
  await repo.change({ "crdsmith.yaml": config(), "crds/w.yaml": widgetYaml(), ...files }, variables);
  return repo;
}

/** On main, beside the branch `topic`. Each has run `generate` after its own change. */
async function diverged(ours, theirs, first = {}) {
  const repo = await repository(first);
  repo.git("switch", "-c", "topic");
  await repo.change(theirs);
  repo.git("switch", "main");
  await repo.change(ours);
  return repo;
}

test("editing a rule needs no flag, committed or not, even if the lock is put back", async () => {
  const { dir, git, run, read } = await repository();
  for (const size of [2, 3, 4]) {
    writeFiles(dir, { "crdsmith.yaml": config({ size }) });
    expect([await run(), read("chart/w.yaml")]).toEqual([[], expect.stringContaining(`self > ${size}`)]);
    if (size === 3) git("checkout", "crdsmith.lock");
  }
});

test.each(["", "out\nchart\n"])("switching branches needs no flag, with %j ignored", async (ignored) => {
  const theirs = { "crdsmith.yaml": config({ size: 2 }), "crds/g.yaml": GADGET };
  const { dir, git, run } = await diverged({ "crdsmith.yaml": config({ size: 3 }) }, theirs, { ".gitignore": ignored });
  for (const branch of ["topic", "main", "topic"]) {
    git("switch", branch);
    expect([await run(), git("status", "--porcelain").stdout]).toEqual([[], ""]);
    expect(existsSync(join(dir, "out/g.yaml"))).toBe(branch === "topic");
  }
});

describe.each(["merge", "rebase", "cherry-pick"])("after a %s of two branches that both ran generate", (verb) => {
  test.each([{ side: "" }, { side: "--theirs" }])("the lock is resolved, or taken from $side", async ({ side }) => {
    const { git, run, read } = await diverged(
      { "crdsmith.yaml": config({ key: 2 }) },
      { "crdsmith.yaml": config({ size: 2 }) },
    );
    expect(git(verb, "topic").stdout).toContain("conflict in crdsmith.lock");
    if (side) for (const args of [["checkout", side], ["add"]]) git(...args, "crdsmith.lock");
    expect(await run({ check: true })).toEqual(["drift"]);
    expect([await run(), await run({ check: true })]).toEqual([[], []]);
    expect(read("out/w.yaml")).toMatch(/size\(self\) > 2.*self > 2/s);
  });

  test("outputs with conflict markers are written anew", async () => {
    const { dir, git, run, read } = await diverged(
      { "crdsmith.yaml": config({ size: 2 }) },
      { "crdsmith.yaml": config({ size: 3 }) },
    );
    git(verb, "topic");
    expect(read("out/w.yaml")).toContain("<<<<<<<");
    writeFiles(dir, { "crdsmith.yaml": config({ size: 4 }) });
    expect([await run(), await run({ check: true })]).toEqual([[], []]);
  });

  test("a line that was typed into a conflict stops the run, and stays", async () => {
    const { dir, git, run, read } = await diverged(
      { "crdsmith.yaml": config({ size: 2 }) },
      { "crdsmith.yaml": config({ size: 3 }) },
    );
    git(verb, "topic");
    const typed = `${read("out/w.yaml")}# mine\n`;
    writeFiles(dir, { "crdsmith.yaml": config({ size: 4 }), "out/w.yaml": typed });
    expect([await run(), read("out/w.yaml")]).toEqual([["foreign-file"], typed]);
  });
});

describe("a merge of two branches that patch in place", () => {
  const inPlace = (limits = {}) => ({ "crdsmith.yaml": config({ output: "{ crds: crds }", ...limits }) });

  test.each([{ side: "" }, { side: "--ours" }])(
    "leaves the rules of both crdsmith's; lock from $side",
    async ({ side }) => {
      const { dir, git, run, read } = await diverged(inPlace({ key: 2 }), inPlace({ size: 2 }), inPlace());
      expect(git("merge", "topic").stdout).toContain("conflict in crdsmith.lock");
      if (side) git("checkout", side, "crdsmith.lock");
      expect(await run()).toEqual([]);
      writeFiles(dir, { "crdsmith.yaml": "crds: crds\noutput: { crds: crds }" });
      expect([await run(), read("crds/w.yaml")]).toEqual([[], widgetYaml()]);
    },
  );

  test("resolves a conflict that is about crdsmith's rules alone", async () => {
    const { dir, git, run, read } = await diverged(inPlace({ size: 2 }), inPlace({ size: 3 }), inPlace());
    git("merge", "topic");
    writeFiles(dir, inPlace({ size: 4 }));
    expect([await run(), await run({ check: true })]).toEqual([[], []]);
    expect(read("crds/w.yaml")).toContain("self > 4");
  });

  test.each(["type: number", "type: integer # theirs"])("leaves a conflict about %j to its authors", async (line) => {
    const repo = await repository(inPlace());
    repo.git("switch", "-c", "topic");
    await repo.change({
      ...inPlace({ size: 3 }),
      "crds/w.yaml": repo.read("crds/w.yaml").replace("type: integer", line),
    });
    repo.git("switch", "main");
    await repo.change({
      ...inPlace({ size: 2 }),
      "crds/w.yaml": repo.read("crds/w.yaml").replace("type: integer", "type: integer # ours"),
    });
    repo.git("merge", "topic");
    writeFiles(repo.dir, inPlace({ size: 4 }));
    const before = repo.read("crds/w.yaml");
    expect([(await repo.run()).length, repo.read("crds/w.yaml")]).toEqual([1, before]);
  });
});

test("a merge with a branch whose lock is of format 1 needs no flag", async () => {
  const { git, commit, change, run } = await repository();
  const old = (...files) => ({
    "crdsmith.lock": `version: 1\nfiles:\n${files.map((file) => `  - ${file}\n`).join("")}rules: []\n`,
  });
  commit(old("chart/w.yaml", "out/w.yaml"));
  git("switch", "-c", "topic");
  commit({ ...old("chart/w.yaml", "out/g.yaml", "out/w.yaml"), "crds/g.yaml": GADGET, "out/g.yaml": GADGET });
  git("switch", "main");
  await change({ "crdsmith.yaml": config({ size: 2 }) });
  expect(git("merge", "topic").stdout).toContain("conflict in crdsmith.lock");
  expect([await run(), await run({ check: true })]).toEqual([[], []]);
});

describe("with an ignored output folder", () => {
  const ignored = { ".gitignore": "out/\nchart/\n" };

  test("pulling needs no flag, and removes what is stale", async () => {
    const theirs = await repository({ ...ignored, "crds/g.yaml": GADGET });
    const ours = theirs.clone();
    await ours.run();
    rmSync(join(theirs.dir, "crds/g.yaml"));
    await theirs.change({ "crdsmith.yaml": config({ size: 2 }) });
    ours.git("pull");
    expect([await ours.run(), ours.git("status", "--porcelain").stdout]).toEqual([[], ""]);
    expect([ours.read("out/w.yaml"), existsSync(join(ours.dir, "out/g.yaml"))]).toEqual([
      theirs.read("out/w.yaml"),
      false,
    ]);
  });

  test("an edit there stops the run, in a worktree too", async () => {
    const dir = join(tempProject(), "tree");
    (await repository(ignored)).git("worktree", "add", dir);
    const { run, read } = checkout(dir);
    await run();
    writeFiles(dir, { "crdsmith.yaml": config({ size: 2 }) });
    expect(await run()).toEqual([]);
    writeFiles(dir, { "out/w.yaml": `${read("out/w.yaml")}# mine\n` });
    expect(await run()).toEqual(["foreign-file"]);
  });

  test.each(["dir: dist", 'dir: "dist/${VERSION}"', 'dir: dist, name: "all-${VERSION}.yaml"'])(
    "a release build to %s leaves the lock alone",
    async (place) => {
      const patches = 'patches: [{ at: metadata.labels, set: { version: "${VERSION}" } }]';
      const text = `variables: [VERSION]\n${config({ output: `{ crds: [out, { ${place}, ${patches} }] }` })}`;
      const { git, run } = await repository({ ".gitignore": "/dist\n", "crdsmith.yaml": text }, { VERSION: "v0" });
      for (const VERSION of ["v1", "v2", "v1"]) {
        expect([await run({}, { VERSION }), git("status", "--porcelain").stdout]).toEqual([[], ""]);
      }
    },
  );

  test("a CRD that is patched in place there follows a pull", async () => {
    const inPlace = (size) => ({ "crdsmith.yaml": config({ size, output: "{ crds: crds }" }) });
    const theirs = await repository({ ".gitignore": "crds/\n", ...inPlace(1) });
    const ours = theirs.clone();
    writeFiles(ours.dir, { "crds/w.yaml": widgetYaml() });
    await ours.run();
    await theirs.change(inPlace(2));
    ours.git("pull");
    expect([await ours.run(), ours.read("crds/w.yaml")]).toEqual([[], theirs.read("crds/w.yaml")]);
  });
});

test("a CRLF checkout needs no flag", async () => {
  const { dir, git, run, read } = (await repository()).clone("-c", "core.autocrlf=true");
  expect([read("crdsmith.lock"), await run(), git("status", "--porcelain").stdout]).toEqual([
    expect.stringContaining("\r\n"),
    [],
    "",
  ]);
  writeFiles(dir, { "crdsmith.yaml": config({ size: 2 }) });
  expect(await run()).toEqual([]);
});

test("a file that already has the right bytes is taken over", async () => {
  const first = await repository();
  first.git("rm", "crdsmith.lock");
  first.commit();
  const { change } = first.clone();
  await change({});
  await change({ "crdsmith.yaml": config({ size: 2 }) });
});

describe("an edit to an output", () => {
  test.each([
    { state: "not added", steps: [], want: "foreign-file" },
    { state: "only staged", steps: ["add -A"], want: "foreign-file" },
    { state: "hidden from git", steps: ["update-index --assume-unchanged out/w.yaml"], want: "foreign-file" },
    { state: "committed", steps: ["commit -am edit"], want: "edit-replaced" },
    { state: "committed, but not listed", steps: ["rm crdsmith.lock", "commit -am edit"], want: "foreign-file" },
  ])("that is $state gives $want", async ({ steps, want }) => {
    for (const next of [config(), config({ output: "{ helm: chart }" })]) {
      if (steps.includes("rm crdsmith.lock") && next !== config()) continue;
      const { dir, git, run, read } = await repository();
      writeFiles(dir, { "out/w.yaml": `${read("out/w.yaml")}# mine\n`, "crdsmith.yaml": next });
      for (const step of steps) git(...step.split(" "));
      expect(await run()).toEqual([want]);
      expect(existsSync(join(dir, "out/w.yaml")) && read("out/w.yaml").includes("# mine")).toBe(
        want === "foreign-file",
      );
    }
  });

  test("that a merge brings is reported when it goes", async () => {
    const { git, run, read, commit, change } = await repository();
    git("switch", "-c", "topic");
    await change({ "crdsmith.yaml": config({ key: 2 }) });
    commit({ "out/w.yaml": `# mine\n${read("out/w.yaml")}` });
    git("switch", "main");
    await change({ "crdsmith.yaml": config({ size: 2 }) });
    git("merge", "topic");
    expect(await run()).toEqual(["edit-replaced"]);
  });
});

test("a file that is output on one branch and kept by hand on another stays there", async () => {
  const { git, run, read, commit } = await repository();
  git("switch", "-c", "topic");
  git("rm", "crdsmith.lock");
  commit({ "crdsmith.yaml": config({ output: "{ crds: out }" }) });
  const before = read("chart/w.yaml");
  expect([await run(), read("chart/w.yaml")]).toEqual([[], before]);
});
