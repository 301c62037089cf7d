import { expect, test } from "vitest";
import { decodeText } from "../../generator/node/text.ts";
import { crdsmith, tempProject } from "../support/cli.ts";
import { widget, widgetYaml } from "../support/widgets.ts";

const utf16 = (text: string) => Buffer.from(`\uFEFF${text.replaceAll("\n", "\r\n")}`, "utf16le");

test("UTF-16 of either byte order is read from files, folders and standard input", () => {
  const cwd = tempProject({ "crds.yaml": utf16(widgetYaml()), "d/m.yaml": utf16(widget("key: é😀")).swap16() });
  const args = ["validate", "--format", "json", "--crds", "crds.yaml", "d", "-"];
  expect(crdsmith(args, { cwd, input: utf16(widget("sise: 1")) }).json).toMatchObject({
    diagnostics: [{ code: "unknown-field", file: "<stdin>", line: 6, column: 3 }],
    summary: { valid: 1, invalid: 1 },
  });
});

test.each([Buffer.from("a\ncaf\xe9", "latin1"), utf16("a\n\uD800b"), Buffer.concat([utf16("a\n"), Buffer.from("b")])])(
  "bytes that are no text are refused at their line, %#",
  (bytes) => {
    expect(() => decodeText("f", bytes)).toThrow(
      expect.objectContaining({ diagnostics: [expect.objectContaining({ code: "not-utf8", line: 2 })] }),
    );
  },
);

test("a replacement character that was written is text", () => {
  expect(decodeText("f", Buffer.from("\uFFFD"))).toBe("\uFFFD");
});
