import { posix } from "node:path";
import { expect, test } from "vitest";
import { readTree } from "./support/cli.ts";

const FEATURES = ["inject", "emit", "models", "prove", "lint", "diff", "placement"];
const LAYERS = [
  ["cli"],
  ["index"],
  ["node"],
  ["commands"],
  ["report"],
  FEATURES,
  ["karpenter"],
  ["config"],
  ["synthesis"],
  ["analysis"],
  ["runtime"],
  ["admission"],
  ["schema"],
  ["cel"],
  ["kube"],
  ["yaml"],
  ["common"],
];

const folderOf = (path: string) => path.split(/[/\\.]/)[0];
const depthOf = (path: string) => LAYERS.findIndex((layer) => layer.includes(folderOf(path)));
const imports = Object.entries(readTree("generator")).flatMap(([file, text]) =>
  [...text.matchAll(/^(?:import|export|\}).* from "([^"]+)";$|\bimport\("([^"]+)"\)/gm)].map((match) => ({
    file,
    name: match[1] ?? match[2],
  })),
);

test("imports point down the layers, and no feature imports another", () => {
  const local = imports
    .filter(({ name }) => name.startsWith("."))
    .map(({ file, name }) => ({ file, target: posix.join(posix.dirname(file.replaceAll("\\", "/")), name) }));
  expect(local.length).toBeGreaterThan(500);
  expect(
    local.filter(({ file, target }) => folderOf(file) !== folderOf(target) && depthOf(target) <= depthOf(file)),
  ).toEqual([]);
});

test("only the project and the command line use Node's API, but for reading the package's own templates", () => {
  const users = imports.filter(
    ({ file, name }) => name.startsWith("node:") && !["cli", "node", "commands"].includes(folderOf(file)),
  );
  expect([...new Set(users.map(({ file }) => posix.basename(file.replaceAll("\\", "/"))))]).toEqual([
    "template-files.ts",
  ]);
});
