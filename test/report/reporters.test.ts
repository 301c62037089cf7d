import picocolors from "picocolors";
import { expect, test } from "vitest";
import { showProgress } from "../../generator/cli/progress.ts";
import { reportProgress } from "../../generator/common/progress.ts";
import { githubReport } from "../../generator/report/github.ts";
import { jsonReport } from "../../generator/report/json.ts";
import { junitReport } from "../../generator/report/junit.ts";
import { markdownReport } from "../../generator/report/markdown.ts";
import { textReport } from "../../generator/report/text.ts";

const hostile = {
  severity: "error",
  code: "c",
  file: "a,b:`|<\n.yaml",
  line: 2,
  column: 3,
  field: "f",
  message: '"`${x}` {{y}} */ <b>|50%\n::error::\x1b[0m',
};
const report = { diagnostics: [hostile], summary: "done", files: ["ok.yaml", hostile.file] };
const plain = picocolors.createColors(false);

test("text shows the line with a caret, and what to do next", () => {
  const diagnostic = { ...hostile, file: "a.yaml", message: "wrong", column: 6, sourceLine: "  f: 1", hint: "Fix it." };
  expect(textReport({ diagnostics: [diagnostic] }, plain)).toBe(
    "a.yaml:2:6: error: f: wrong [c]\n  2 |   f: 1\n    |      ^\n  help: Fix it.\n",
  );
});

test("text cuts a long line around its caret", () => {
  const sourceLine = `${"a".repeat(500)}X${"b".repeat(500)}`;
  const [, shown, caret] = textReport(
    { diagnostics: [{ ...hostile, message: "m", column: 501, sourceLine }] },
    plain,
  ).split("\n");
  expect([shown.length < 130, shown[caret.indexOf("^")]]).toEqual([true, "X"]);
});

test("text passes on no control character", () => {
  expect(textReport(report, plain)).toBe(
    'a,b:`|<\\n.yaml:2:3: error: f: "`${x}` {{y}} */ <b>|50%\n    \\u003a:error::\\u001b[0m [c]\ndone\n',
  );
});

test("json", () =>
  expect(JSON.parse([...jsonReport({ ...report, data: { more: 1 } })].join(""))).toEqual({
    diagnostics: [hostile],
    more: 1,
  }));

test("github keeps a finding on one line", () => {
  expect(githubReport(report)).toBe(
    '::error file=a%2Cb%3A`|<%0A.yaml,line=2,col=3,title=c::a,b:`|<%0A.yaml:2:3: f: "`${x}` {{y}} */ <b>|50%25%0A\\u003a:error::\\u001b[0m\ncrdsmith: done\n',
  );
});

test("junit escapes, and lists the files that passed", () => {
  const xml = junitReport(report, "s");
  expect(xml).toContain('<testsuite name="s" tests="2" failures="1">');
  expect(xml).toContain('message="f: &quot;`${x}` {{y}} */ &lt;b&gt;|50%&#10;::error::\\u001b[0m"');
  expect(xml).toContain('<testcase classname="s" name="ok.yaml" file="ok.yaml"/>');
});

test("markdown keeps a finding in its cell", () => {
  expect(markdownReport(report, "t").split("\n")[6]).toBe(
    '| error | ``a,b:`\\|<\\n.yaml:2:3`` | f: "\\`\\${x}\\` {{y}} \\*/ &lt;b&gt;\\|50%<br>::error::\\\\u001b\\[0m | `c` |',
  );
});

test.each([
  { isTTY: true, want: ["\r\x1b[Kslow", "\r\x1b[K"] },
  { isTTY: false, want: [] },
])("progress shows late, and on a terminal only: $isTTY", ({ isTTY, want }) => {
  const written = [];
  let time = 0;
  const end = showProgress({ isTTY, write: (text) => written.push(text) }, () => time);
  reportProgress("quick");
  time = 600;
  reportProgress("slow");
  end();
  expect(written).toEqual(want);
});
