import { existsSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { fixtureShape } from "../../generator/config/fixture-shape.ts";
import { parseConfig } from "../../generator/config/parse.ts";
import { crdsmith } from "../support/cli.ts";
import { blocksOf, PAGES, proseOf } from "./pages.ts";

/** As GitHub makes them from headings. */
const anchorsOf = (page: string) =>
  [...proseOf(page).matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

const linksOf = (page: string) =>
  [...proseOf(page).matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, path, anchor]) => ({
    target: path ? posix.join(posix.dirname(page), path) : page,
    anchor,
  }));

test.each(PAGES)("the links of %s lead somewhere", (page) => {
  const isBroken = ({ target, anchor }) => !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor));
  expect(linksOf(page).filter(isBroken)).toEqual([]);
});

test("the README links to every page", () => {
  const linked = linksOf("README.md").map(({ target }) => target);
  expect(PAGES.filter((page) => !linked.includes(page))).toEqual(["README.md"]);
});

describe("YAML in the docs", () => {
  const blocks = PAGES.flatMap((page) =>
    blocksOf(page)
      .filter(({ language }) => language === "yaml")
      .map(({ text }) => ({ page, text, data: parse(text) ?? {} })),
  );
  // Manifests, workflows, pre-commit's config and fixtures. All else must be a config.
  const configs = blocks.filter(({ data }) => !["apiVersion", "jobs", "repos", "tests"].some((key) => key in data));

  test.each(configs)("a config in $page is valid", ({ text }) => {
    expect(parseConfig("crdsmith.yaml", text).diagnostics).toEqual([]);
  });

  test.each(blocks.filter(({ data }) => "tests" in data))("a fixture in $page is valid", ({ data }) => {
    expect(fixtureShape.safeParse(data).error).toBeUndefined();
  });
});

test("each option that the docs give a command exists", () => {
  const uses = PAGES.flatMap((page) => [
    ...readFileSync(page, "utf8").matchAll(/(?:^|[`|] ?|npx )crdsmith ([a-z]+) ([^`|\n]*)/gm),
  ]).flatMap(([, command, rest]) => (rest.match(/--[a-z-]+/g) ?? []).map((option) => ({ command, option })));
  expect(uses.length).toBeGreaterThan(20);
  const commands = [...new Set(uses.map(({ command }) => command))];
  const help = Object.fromEntries(commands.map((command) => [command, crdsmith([command, "--help"]).stdout]));
  expect(uses.filter(({ command, option }) => !help[command].includes(` ${option} `))).toEqual([]);
});
