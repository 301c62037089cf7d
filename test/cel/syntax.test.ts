import { expect, test } from "vitest";
import { type Expr, walkExpr } from "../../generator/cel/ast.ts";
import { parse } from "../../generator/cel/parse.ts";
import { printExpression, quoteString } from "../../generator/cel/print.ts";

function tree(source: string): Expr {
  const parsed = parse(source);
  if (!parsed.ok) throw new Error(parsed.message);
  return parsed.expr;
}

test.for([
  { given: "(a)&&( b &&c ) // why", want: "a && b && c" },
  { given: "(a||b)&&!(c)", want: "(a || b) && !c" },
  { given: "a-(b-c)*(d%e)", want: "a - (b - c) * (d % e)" },
  { given: "(a?b:c)?(d?e:f):(g?h:i)", want: "(a ? b : c) ? (d ? e : f) : g ? h : i" },
  { given: "-(1)+ -1 + --x", want: "-(1) + -1 + x" },
  { given: "[0x10,1e2,3U,r'\\',b'\\xff',?a.?b[?0],]", want: '[16, 100.0, 3u, "\\\\", b"\\xff", ?a.?b[?0]]' },
  { given: "m.all(k,v,has(v.x)&&k in{'a':1})", want: 'm.all(k, v, has(v.x) && k in {"a": 1})' },
])("prints $given", ({ given, want }) => {
  expect(printExpression(tree(given))).toBe(want);
});

test("quotes text on one line", () => {
  expect(quoteString('a"\\\n\0\u2028é')).toBe('"a\\"\\\\\\n\\u0000\\u2028é"');
});

test("keeps macros as nodes, with their offsets", () => {
  const seen: string[] = [];
  walkExpr(tree("self.all(x, has(x.a))"), ({ kind, offset }) => seen.push(`${kind}@${offset}`));
  expect(seen).toEqual(["macro@8", "ident@0", "has@15", "ident@16"]);
});

test("echoes the line of an error, with wide marks under wide characters", () => {
  expect(parse("1 +\n\t'é😀' if")).toMatchObject({
    message: "ERROR: <input>:2:7: Syntax error: extraneous input 'if' expecting <EOF>\n |  'é😀' if\n | ..．．..^",
  });
});
