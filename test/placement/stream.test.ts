import { expect, test } from "vitest";
import { joinStreams } from "../../generator/placement/stream.ts";

test.each([
  { given: [""], want: "" },
  { given: ["\uFEFF# note\r\na: 1"], want: "# note\r\na: 1" },
  { given: ['{"a": 1}\n'], want: '{"a": 1}\n' },
  { given: ["a: 1", "", "\uFEFFb: 2"], want: "a: 1\n---\nb: 2\n" },
  { given: ["a: 1\n", "# note\n---\nb: 2\n"], want: "a: 1\n# note\n---\nb: 2\n" },
  { given: ["a: 1\n", "%YAML 1.1\n---\nb: 2\n"], want: "a: 1\n...\n%YAML 1.1\n---\nb: 2\n" },
  { given: ['{"a": 1}', "b: 2\n"], want: '---\n{"a": 1}\n---\nb: 2\n' },
  { given: ['{"a": 1}\n{"b": 2}'], want: '---\n{"a": 1}\n---\n{"b": 2}\n' },
])("$given", ({ given, want }) => {
  expect(joinStreams(given)).toBe(want);
  expect(joinStreams([want])).toBe(want);
});
