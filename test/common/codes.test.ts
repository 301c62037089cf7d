import { expect, test } from "vitest";
import { CODES } from "../../generator/common/codes/index.ts";
import { readTree } from "../support/cli.ts";

const codes = Object.values(CODES).flatMap(Object.keys);
const row = (...cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;

test("each code has one entry, and some source gives it", () => {
  const sources = Object.entries(readTree("generator")).filter(([file]) => !/codes[/\\]/.test(file));
  expect(codes.filter((code, index) => codes.indexOf(code) !== index)).toEqual([]);
  expect(codes.filter((code) => !sources.some(([, text]) => text.includes(`"${code}"`)))).toEqual([]);
});

// `npm test -- --update` writes the page anew.
test("docs/codes.md is made from the registry", async () => {
  const topics = Object.entries(CODES).flatMap(([topic, entries]) => [
    `## ${topic}`,
    [
      row("Code", "Meaning"),
      row("---", "---"),
      ...Object.entries(entries).map(([code, { meaning, cure }]) =>
        row(`\`${code}\``, cure ? `${meaning} ${cure}` : meaning),
      ),
    ].join("\n"),
  ]);
  const page = [
    "# Codes",
    "Every error and warning has a code, shown in brackets after its message. Most messages also say what to do. The config's [`ignore`](config.md#ignore) silences a code.",
    ...topics,
  ];
  await expect(`${page.join("\n\n")}\n`).toMatchFileSnapshot("../../docs/codes.md");
});
