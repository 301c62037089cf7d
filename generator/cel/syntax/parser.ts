import type { Kubernetes } from "../../kube/versions.ts";
import type { BinaryOperator, Expr, ExprOf, StructField } from "../ast.ts";
import type { CompileError } from "../compile-errors.ts";
import { Cursor, END, type Follow } from "./cursor.ts";
import { readLiteral } from "./literals.ts";
import { recogniseMacro } from "./macros.ts";
import { type Token, tokenize } from "./tokens.ts";

const LITERAL_START = ["-", "true", "false", "null", "NUM_FLOAT", "NUM_INT", "NUM_UINT", "STRING", "BYTES"];
const PRIMARY_START = ["[", "{", "(", ".", "IDENTIFIER", ...LITERAL_START];
const EXPR_START = ["!", ...PRIMARY_START];
const ITEM_START = ["?", ...EXPR_START];
const NAME_START = ["IDENTIFIER", "ESC_IDENTIFIER"];
const FIELD_START = ["?", ...NAME_START];

const RELATIONS = ["==", "!=", "in", "<", "<=", ">=", ">"];
const SUMS = ["+", "-"];
const PRODUCTS = ["*", "/", "%"];

/** What may follow each part of the grammar within the rule that holds it. Only error recovery reads these. */
const AFTER = {
  all: [END],
  condition: ["?", END],
  "||": ["||", END],
  "&&": ["&&", END],
  comparand: [...RELATIONS, END],
  operand: [...SUMS, ...PRODUCTS, END],
  primary: [".", "[", END],
  item: [",", END],
  key: [":"],
  group: [END],
  call: [END],
  list: [END],
  map: [END],
};

export const MAX_DEPTH = 250;

export const RESERVED_WORDS = new Set(
  "as break const continue else false for function if import in let loop namespace null package return true var void while".split(
    " ",
  ),
);

/** Recursive descent. After an error it goes on with a stand-in node, to find the further errors that the server lists. */
export class Parser {
  readonly #in: Cursor;
  readonly #errors: CompileError[];
  readonly #kubernetes: Kubernetes;
  readonly #depth = { expr: 0, relation: 0, arithmetic: 0 };

  constructor(source: string, kubernetes: Kubernetes, errors: CompileError[]) {
    this.#in = new Cursor(tokenize(source, errors), errors);
    this.#errors = errors;
    this.#kubernetes = kubernetes;
  }

  parse(): Expr {
    const expr = this.#part(["<EOF>"], this.#expr);
    this.#in.expect("<EOF>", AFTER.all);
    return expr;
  }

  #part<T, Arg = undefined>(follow: Follow, rule: (this: Parser, arg: Arg) => T, arg?: Arg): T {
    this.#in.open.push(follow);
    const result = rule.call(this, arg as Arg);
    this.#in.open.pop();
    return result;
  }

  #descend(rule: "expr" | "relation" | "arithmetic"): void {
    if (++this.#depth[rule] > MAX_DEPTH) this.#in.abandon(`expression recursion limit exceeded: ${MAX_DEPTH}`);
  }

  #expr(): Expr {
    this.#descend("expr");
    let expr = this.#part(AFTER.condition, this.#logic, "||");
    const mark = this.#in.accept("?");
    if (mark) {
      const ifTrue = this.#part(AFTER.key, this.#logic, "||");
      const ifFalse = this.#in.expect(":", EXPR_START) ? this.#part(AFTER.all, this.#expr) : standIn(mark);
      expr = { kind: "conditional", offset: mark.offset, condition: expr, ifTrue, ifFalse };
    }
    this.#depth.expr--;
    return expr;
  }

  #logic(operator: string): Expr {
    const terms: Expr[] = [];
    const marks: Token[] = [];
    for (;;) {
      terms.push(
        operator === "||" ? this.#part(AFTER["||"], this.#logic, "&&") : this.#part(AFTER["&&"], this.#relation, true),
      );
      const mark = this.#in.accept(operator);
      if (!mark) break;
      marks.push(mark);
    }
    // The server balances a chain into a tree, whose root is the middle operator.
    const root = marks[marks.length >> 1];
    return root ? { kind: "logic", offset: root.offset, operator: operator as "&&" | "||", terms } : (terms[0] as Expr);
  }

  #relation(chain: boolean): Expr {
    this.#descend("relation");
    let left = this.#part(AFTER.comparand, this.#arithmetic, 0);
    while (chain && RELATIONS.includes(this.#in.peek().type)) {
      left = binary(this.#in.take(), left, this.#part(AFTER.comparand, this.#relation, false));
    }
    this.#depth.relation--;
    return left;
  }

  /** Reads the operators that bind tighter than `level`: 1 for sums, 2 for products. */
  #arithmetic(level: number): Expr {
    this.#descend("arithmetic");
    let left = this.#part(AFTER.operand, this.#unary);
    for (;;) {
      const { type } = this.#in.peek();
      const next = PRODUCTS.includes(type) ? 2 : Number(SUMS.includes(type));
      if (next <= level) break;
      left = binary(this.#in.take(), left, this.#part(AFTER.operand, this.#arithmetic, next));
    }
    this.#depth.arithmetic--;
    return left;
  }

  #unary(): Expr {
    if (!this.#decide("unary", EXPR_START)) return standIn(this.#in.peek());
    const first = this.#in.peek();
    const operator = first.type;
    if ((operator !== "!" && operator !== "-") || this.#atNegativeNumber()) return this.#member();
    let count = 0;
    while (this.#in.peek().type === operator) {
      if (operator === "-" && !PRIMARY_START.includes(this.#in.peek(1).type)) return this.#deadEnd("minus", 2);
      this.#in.take();
      count++;
      this.#in.repeat(operator === "!" ? EXPR_START : PRIMARY_START);
    }
    const operand = this.#member();
    return count % 2 === 0 ? operand : { kind: "unary", offset: first.offset, operator, operand };
  }

  #member(): Expr {
    let operand = this.#part(AFTER.primary, this.#primary);
    for (let mark = this.#in.peek(); mark.type === "." || mark.type === "["; mark = this.#in.peek()) {
      const { offset } = mark;
      if (this.#in.accept("[")) {
        if (!this.#in.choose(ITEM_START)) break;
        const optional = Boolean(this.#in.accept("?"));
        operand = { kind: "index", offset, operand, index: this.#part(["]"], this.#expr), optional };
        if (!this.#in.expect("]", AFTER.primary)) break;
      } else if (!FIELD_START.includes(this.#in.peek(1).type)) {
        this.#in.deadEnd("member", 2);
        break;
      } else if (this.#in.take() && this.#in.peek().type === "IDENTIFIER" && this.#in.peek(1).type === "(") {
        const call = this.#call(this.#in.take().text, operand);
        operand = call.expr;
        if (!call.closed) break;
      } else {
        const optional = Boolean(this.#in.accept("?"));
        operand = { kind: "select", offset, operand, field: this.#part(AFTER.primary, this.#fieldName), optional };
      }
    }
    return operand;
  }

  #fieldName(): string {
    const start = this.#in.peek().offset;
    if (!this.#decide("name", NAME_START)) {
      this.#errors.push({ offset: start, message: "unsupported ident kind" });
      return "";
    }
    const { type, text, offset } = this.#in.take();
    if (type !== "ESC_IDENTIFIER") return text;
    if (!this.#kubernetes.has("celQuotedFields")) this.#errors.push({ offset, message: "unsupported syntax: '`'" });
    return text.slice(1, -1);
  }

  #call(name: string, target?: Expr): { expr: Expr; closed: boolean } {
    const call: ExprOf<"call"> = { kind: "call", offset: this.#in.take().offset, name, args: [] };
    if (target) call.target = target;
    const chosen = this.#in.choose(ARGUMENTS_START);
    if (chosen && EXPR_START.includes(this.#in.peek().type)) call.args = this.#part([")"], this.#arguments);
    const closed = chosen && this.#in.expect(")", target ? AFTER.primary : AFTER.call);
    const expr = recogniseMacro(call, this.#kubernetes);
    return { expr: "kind" in expr ? expr : this.#fail(expr), closed };
  }

  #arguments(): Expr[] {
    const args = [this.#part(AFTER.item, this.#expr)];
    while (this.#in.accept(",")) args.push(this.#part(AFTER.item, this.#expr));
    return args;
  }

  #primary(): Expr {
    if (!this.#decide("primary", PRIMARY_START)) return standIn(this.#in.peek());
    const { type, offset } = this.#in.peek();
    if (type === "." || type === "IDENTIFIER") return this.#named();
    if (type === "[") return { kind: "list", offset, items: this.#enclosed("]", ITEM_START, this.#item) };
    if (type === "{") return { kind: "map", offset, entries: this.#enclosed("}", ITEM_START, this.#entry) };
    if (!this.#in.accept("(")) return this.#literal();
    const expr = this.#part([")"], this.#expr);
    this.#in.expect(")", AFTER.group);
    return expr;
  }

  #named(): Expr {
    const start = this.#in.peek();
    if (start.type === "." && this.#in.peek(1).type !== "IDENTIFIER") return this.#deadEnd("primary", 2);
    const dot = this.#in.accept(".") ? "." : "";
    const word = this.#in.take();
    let name = dot + word.text;
    let ahead = 0;
    while (this.#in.peek(ahead).type === "." && this.#in.peek(ahead + 1).type === "IDENTIFIER") ahead += 2;
    if (this.#in.peek(ahead).type === "{") {
      for (; ahead > 0; ahead--) name += this.#in.take().text;
      const { offset } = this.#in.peek();
      return { kind: "struct", offset, name, fields: this.#enclosed("}", FIELD_START, this.#field) };
    }
    const expr: Expr =
      this.#in.peek().type === "(" ? this.#call(name).expr : { kind: "ident", offset: word.offset, name };
    if (!RESERVED_WORDS.has(word.text)) return expr;
    return this.#fail({ offset: start.offset, message: `reserved identifier: ${word.text}` });
  }

  /** The members of a list, map or struct, which may end in a comma. */
  #enclosed<T>(close: "]" | "}", start: Follow, member: (this: Parser) => T | undefined): T[] {
    const members: T[] = [];
    const end = [",", close];
    this.#in.take();
    if (!this.#in.choose([...start, ...end])) return members;
    this.#in.open.push(end);
    for (let more = start.includes(this.#in.peek().type); more; ) {
      const next = member.call(this);
      if (next === undefined) break;
      members.push(next);
      more = start.includes(this.#in.peek(1).type) && Boolean(this.#in.accept(","));
    }
    this.#in.open.pop();
    if (!this.#in.choose(end)) return members;
    this.#in.accept(",");
    this.#in.expect(close, close === "]" ? AFTER.list : AFTER.map);
    return members;
  }

  #item(follow = AFTER.item): { value: Expr; optional: boolean } {
    this.#in.open.push(follow);
    const chosen = this.#in.choose(ITEM_START);
    const optional = chosen && Boolean(this.#in.accept("?"));
    const value = chosen ? this.#expr() : standIn(this.#in.peek());
    this.#in.open.pop();
    return { value, optional };
  }

  #entry(): { key: Expr; value: Expr; optional: boolean } | undefined {
    const { value: key, optional } = this.#item(AFTER.key);
    if (!this.#in.expect(":", EXPR_START)) return undefined;
    return { key, value: this.#part(AFTER.item, this.#expr), optional };
  }

  #field(): StructField | undefined {
    const optional = Boolean(this.#in.accept("?"));
    const name = this.#part(AFTER.key, this.#fieldName);
    const { offset } = this.#in.peek();
    if (!this.#in.expect(":", EXPR_START)) return undefined;
    return { offset, name, value: this.#part(AFTER.item, this.#expr), optional };
  }

  #literal(): Expr {
    const { type, offset } = this.#in.peek();
    if (type === "-" && !this.#atNegativeNumber()) return this.#deadEnd("literal", 2);
    const negative = Boolean(this.#in.accept("-"));
    const literal = readLiteral(this.#in.take(), negative, offset, this.#kubernetes);
    return typeof literal === "string" ? this.#fail({ offset, message: literal }) : literal;
  }

  #atNegativeNumber(): boolean {
    const { type } = this.#in.peek(1);
    return this.#in.peek().type === "-" && (type === "NUM_INT" || type === "NUM_FLOAT");
  }

  #decide(place: string, types: Follow): boolean {
    return this.#in.choose(types) && (types.includes(this.#in.peek().type) || this.#in.deadEnd(place, 1));
  }

  #deadEnd(place: string, length: 1 | 2): Expr {
    this.#in.deadEnd(place, length);
    return standIn(this.#in.peek());
  }

  #fail(error: CompileError): Expr {
    this.#errors.push(error);
    return standIn(error);
  }
}

const ARGUMENTS_START = [")", ...EXPR_START];

function binary({ type, offset }: Token, left: Expr, right: Expr): Expr {
  return { kind: "binary", offset, operator: type as BinaryOperator, left, right };
}

function standIn({ offset }: { offset: number }): Expr {
  return { kind: "literal", offset, type: "null", value: null };
}
