import { expect, test } from "vitest";
import { attempt, cases } from "./spec-cases.ts";

const failures = cases.flatMap(({ name, spec }) => {
  const problem = attempt(spec);
  return problem === undefined ? [] : [{ name, spec, problem }];
});

type Failure = (typeof failures)[number];
const named = (pattern: RegExp) => (failure: Failure) => pattern.test(failure.name);

// Every case is run. The first reason that fits a failure takes it, so a count is off once one of its cases passes.
const LEFT_OUT: { reason: string; count: number; fits: (failure: Failure) => boolean }[] = [
  {
    reason: "protobuf messages and enums",
    count: 658,
    fits: ({ spec }) => /TestAllTypes|google\.protobuf|cel\.expr|Enum|Nested/.test(JSON.stringify(spec)),
  },
  { reason: "extensions that Kubernetes lacks", count: 233, fits: named(/^(math|bindings|block|encoders)_ext/) },
  {
    reason: "evaluation without the type checker",
    count: 30,
    fits: ({ spec }) => Boolean(spec.disableCheck),
  },
  { reason: "list and map literals of mixed types", count: 45, fits: ({ problem }) => /^expected type/.test(problem) },
  {
    reason: "containers, dotted variables and functions that the case declares",
    count: 6,
    fits: named(/^namespace|ident_with_longest|qualified_ident$|map_field_select|function_result|multiple_parameters/),
  },
  { reason: "the older `format` that Kubernetes pins", count: 18, fits: named(/^string_ext\/format/) },
  {
    reason: "the server answers otherwise",
    count: 7,
    fits: named(/bad_key_type|repeat_key|null_entry_no_such_key|present_key_invalid_field|indexof_out_of_range/),
  },
];

const reasonFor = (failure: Failure) => LEFT_OUT.find(({ fits }) => fits(failure));

test("each official case passes or has a reason not to", () => {
  expect(failures.filter((failure) => !reasonFor(failure))).toEqual([]);
  expect([cases.length, cases.length - failures.length]).toEqual([2344, 1347]);
});

test.for(LEFT_OUT)("left out: $reason", (group) => {
  expect(failures.filter((failure) => reasonFor(failure) === group)).toHaveLength(group.count);
});
