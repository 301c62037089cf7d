import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { readTree, tempProject } from "../support/cli.ts";
import { follow, shell } from "./follow.ts";
import { blocksOf } from "./pages.ts";

const README = blocksOf("README.md");
const TUTORIAL = blocksOf("docs/tutorial.md");

/** The first form of each file that the tutorial has the reader save. */
const tutorialFiles = (...names: string[]) =>
  Object.fromEntries(names.map((name) => [name, TUTORIAL.find(({ file }) => file === name).text]));

test("the tutorial's commands print what it shows", () => {
  follow(TUTORIAL, tempProject());
});

test("the guide to house rules prints what it shows, as far as it needs no cluster", () => {
  const blocks = blocksOf("docs/house-rules.md").filter(({ text }) => !text.includes("$ kubectl"));
  follow(blocks, tempProject({ "crds.yaml": readFileSync("crds/karpenter.sh_nodepools.yaml") }));
});

describe("the README", () => {
  test("shows a real run", () => {
    follow(README, tempProject(tutorialFiles("crds/backups.yaml", "fixtures/nightly.yaml")));
  });

  test("starts each reader with commands that succeed", () => {
    const under = (folder: string, source: string) =>
      Object.entries(readTree(source)).map(([name, text]) => [`${folder}/${name}`, text]);
    const cwd = tempProject({
      ...Object.fromEntries([...under("config/crd", "out/crds"), ...under("manifests", "test/fixtures/examples")]),
      "crds.yaml": Object.values(readTree("out/crds")).join("---\n"),
    });
    const scripts = README.filter(({ language, text }) => language === "sh" && text.startsWith("npx "));
    expect(scripts).toHaveLength(2);
    for (const { text } of scripts) expect(shell(`set -e\n${text}`, cwd)).toMatchObject({ status: 0 });
  });
});
