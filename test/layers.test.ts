import { isBuiltin } from "node:module";
import { posix } from "node:path";
import ts from "typescript";
import { expect, test } from "vitest";
import { readTree } from "./support/cli.ts";

const FEATURES = ["inject", "enforce", "emit", "models", "prove", "lint", "diff", "placement"];
const LAYERS = [
  ["cli"],
  ["index"],
  ["browser"],
  ["node"],
  ["commands"],
  ["workspace"],
  ["report"],
  FEATURES,
  ["karpenter", "crossplane"],
  ["config"],
  ["synthesis"],
  ["analysis"],
  ["runtime"],
  ["cluster"],
  ["admission"],
  ["crd"],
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

const local = imports
  .filter(({ name }) => name.startsWith("."))
  .map(({ file, name }) => ({
    file: file.replaceAll("\\", "/"),
    target: posix.join(posix.dirname(file.replaceAll("\\", "/")), name),
  }));

test("imports point down the layers, and no feature imports another", () => {
  expect(local.length).toBeGreaterThan(500);
  expect(
    local.filter(({ file, target }) => folderOf(file) !== folderOf(target) && depthOf(target) <= depthOf(file)),
  ).toEqual([]);
});

/** An expression and a value each hold others of their kind, and some of their files refer to each other. */
const RECURSIVE = ["cel", "crd"];

test("no file imports itself through others, not even for a type", () => {
  let left = local.filter(({ file }) => !RECURSIVE.includes(folderOf(file)));
  for (let count = 0; count !== left.length; ) {
    count = left.length;
    const [importers, imported] = [new Set(left.map(({ file }) => file)), new Set(left.map(({ target }) => target))];
    left = left.filter(({ file, target }) => imported.has(file) && importers.has(target));
  }
  expect(left).toEqual([]);
});

const isForNode = (file: string) => ["cli", "node"].includes(folderOf(file));

test("only the command line and the host for Node use Node's modules", () => {
  const ofNode = ({ name }) => isBuiltin(name) || ["tinyglobby", "ts-morph", "commander"].includes(name);
  expect(imports.filter(ofNode).length).toBeGreaterThan(10);
  expect(imports.filter((one) => ofNode(one) && !isForNode(one.file))).toEqual([]);
});

test("nor does any other file use Node's globals", () => {
  const globals = ["Buffer", "NodeJS", "__dirname", "__filename", "global", "process", "require", "setImmediate"];
  const users = Object.entries(readTree("generator")).flatMap(([file, text]) => {
    const [used, declared] = [new Set(), new Set()];
    const visit = (node: ts.Node) => {
      if (ts.isIdentifier(node) && globals.includes(node.text)) {
        if (node.parent.name !== node) used.add(node.text);
        else if (!ts.isPropertyAccessExpression(node.parent)) declared.add(node.text);
      }
      ts.forEachChild(node, visit);
    };
    visit(ts.createSourceFile(file, text, ts.ScriptTarget.Latest, true));
    return [...used].filter((name) => !declared.has(name)).map((name) => ({ file, name }));
  });
  expect(users.map(({ name }) => name)).toEqual(expect.arrayContaining(["Buffer", "process"]));
  expect(users.filter(({ file }) => !isForNode(file))).toEqual([]);
});

test("no raw string has a character that the single file writes as an escape", () => {
  const files = Object.entries(readTree("generator"));
  expect(files.filter(([, text]) => /String\.raw`[^`]*[^`\p{ASCII}]/u.test(text)).map(([file]) => file)).toEqual([]);
});
