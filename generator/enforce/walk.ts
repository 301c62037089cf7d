import type { Expr } from "../cel/ast.ts";
import { formatPath, type SchemaPath } from "../crd/path.ts";
import type { Structural } from "../crd/structural.ts";
import { type Context, camelCase, variableName } from "./names.ts";
import { unchanged } from "./ratchet.ts";
import { and, cel, fieldOf, hasKey, listOf, not, or, orNull, placeOrNull } from "./syntax.ts";

/** The objects that a walk starts from. */
export interface Roots {
  object: Expr;
  oldObject: Expr;
  /** Words that go before the names of the variables that are read from them. */
  prefix: string[];
}

interface Loop {
  /** While one of these holds there is nothing to look at. */
  skips: Expr[];
  range: Expr;
  variable: Expr;
}

function singular(name: string): string {
  const one = name.replace(/ies$/, "y").replace(/(?<=ss|ch|sh|x)es$|(?<=[^su])s$/, "");
  return camelCase(one === name ? "item" : one);
}

/** The way from an object down to every value of one schema node, and to the old value that each is paired with. */
export class Walk {
  node: Structural;
  value: Expr;
  /** It is null where the old object has no such value. None under a list whose items cannot be paired. */
  old: Expr | undefined;
  /** The server's name for the place of the value, in pieces. */
  readonly place: (string | Expr)[] = [];
  readonly #context: Context;
  readonly #readsOld: boolean;
  readonly #loops: Loop[] = [];
  #skips: Expr[] = [];
  #name = "object";
  /** What is null in place of `old`, where that is another value. */
  #oldOwner: Expr | undefined;
  /** Whether the list above is unchanged, where its items cannot be paired. */
  #listIsUnchanged: Expr | undefined;

  /** With `readsOld`, an old item is looked up once and given a name. */
  constructor(root: Structural, path: SchemaPath, roots: Roots, readsOld: boolean, context: Context) {
    this.node = root;
    this.value = roots.object;
    this.old = roots.oldObject;
    this.#context = context;
    this.#readsOld = readsOld;
    const firstLoop = path.findIndex(({ kind }) => kind !== "property");
    const fixed = firstLoop < 0 ? path : path.slice(0, firstLoop);
    const names = fixed.flatMap((step) => (step.kind === "property" ? step.name : []));
    if (formatPath(path) === "metadata") this.#intoMetadata();
    else if (names.length > 0) this.#intoVariable(names, roots);
    for (const step of path.slice(fixed.length)) {
      if (step.kind === "property") this.#intoField(step.name);
      else if (step.kind === "items") this.#intoItems();
      else this.#intoValues();
    }
  }

  get hasLoops(): boolean {
    return this.#loops.length > 0;
  }

  /** Whether a value that could have an old one has none. */
  get isNew(): Expr {
    return cel`${this.#oldOwner ?? (this.old as Expr)} == null`;
  }

  /** Whether an update leaves the value as it was. */
  isUnchanged(): Expr {
    if (!this.old) return this.#listIsUnchanged as Expr;
    const isSame = unchanged(this.value, this.old, this.node, this.#context);
    return isSame.kind === "binary"
      ? isSame
      : this.#context.variables.share([camelCase(this.#name, "unchanged")], isSame);
  }

  /** Whether something holds of every value. */
  all(holds: Expr): Expr {
    return this.#loops.reduceRight(
      (inside, { skips, range, variable }) => or(...skips, cel`${range}.all(${variable}, ${inside})`),
      or(...this.#skips, holds),
    );
  }

  /** Some text about the first value of which it does not hold. If there is none, this ends in an error. */
  first(holds: Expr, about: Expr): Expr {
    const found = this.#context.fresh("found");
    const texts = this.#loops.reduceRight((inside, { range, variable }, depth) => {
      const skips = this.#loops[depth + 1]?.skips;
      if (!skips) return cel`${range}.map(${variable}, ${not(or(...this.#skips, holds))}, ${inside})`;
      const lists =
        skips.length > 0
          ? cel`${range}.map(${variable}, ${and(...skips.map(not))}, ${inside})`
          : cel`${range}.map(${variable}, ${inside})`;
      return cel`${lists}.map(${found}, size(${found}) > 0, ${found}[0])`;
    }, about);
    return this.hasLoops ? cel`${texts}[0]` : about;
  }

  #enter(name: string): void {
    this.node = this.node.properties.get(name) as Structural;
    this.place.push(name === "" ? "[]" : this.place.length > 0 ? `.${name}` : name);
    this.#name = name;
  }

  /** Every object has some. */
  #intoMetadata(): void {
    this.#enter("metadata");
    this.#oldOwner = this.old;
    this.value = fieldOf(this.value, "metadata");
    this.old &&= fieldOf(this.old, "metadata");
  }

  #intoVariable(names: readonly string[], { object, oldObject, prefix }: Roots): void {
    const { variables } = this.#context;
    for (const name of names) this.#enter(name);
    const wishes = names.map((_, count) => camelCase(...prefix, ...names.slice(-count - 1)));
    this.value = variables.share(wishes, placeOrNull(object, names));
    this.#name = variableName(this.value) as string;
    this.old = variables.share([camelCase("old", this.#name)], placeOrNull(oldObject, names));
    this.#skips.push(cel`${this.value} == null`);
  }

  #intoField(name: string): void {
    this.#enter(name);
    this.#skips.push(not(hasKey(this.value, name)));
    const optional = this.old?.kind === "call" ? this.old.target : undefined;
    this.old &&= placeOrNull(optional ?? this.old, [name]);
    this.#arriveAt(fieldOf(this.value, name));
  }

  #arriveAt(value: Expr): void {
    this.value = value;
    if (this.node.nullable) this.#skips.push(cel`${value} == null`);
  }

  #loopOver(range: Expr, variable: Expr): void {
    this.#loops.push({ skips: this.#skips, range, variable });
    this.#skips = [];
  }

  #intoItems(): void {
    const [list, { listType, listMapKeys, items }] = [this.value, this.node];
    const item = this.#context.fresh(singular(this.#name));
    if (this.old && listType !== "map") [this.#listIsUnchanged, this.old] = [this.isUnchanged(), undefined];
    this.#loopOver(list, item);
    // Equal items have equal verdicts, so the first that equals a bad one is bad.
    this.place.push("[", cel`string(${list}.indexOf(${item}))`, "]");
    this.node = items as Structural;
    this.#arriveAt(item);
    if (!this.old) return;
    const keyOf = (one: Expr): Expr => {
      const parts = listMapKeys.map((key) => placeOrNull(one, [key]));
      return parts.length === 1 ? (parts[0] as Expr) : listOf(parts);
    };
    const stored = this.#context.fresh("stored");
    const keys = this.#context.variables.share(
      [camelCase("old", this.#name, "keys")],
      cel`${this.old} == null ? [] : ${this.old}.map(${stored}, ${keyOf(stored)})`,
    );
    this.old = orNull(cel`${this.old}[?${keys}.indexOf(${keyOf(item)})]`);
    if (!this.#readsOld) return;
    const oldItem = this.#context.fresh(camelCase("old", singular(this.#name)));
    this.#loopOver(listOf([this.old]), oldItem);
    this.old = oldItem;
  }

  #intoValues(): void {
    const key = this.#context.fresh("key");
    this.#loopOver(this.value, key);
    this.place.push("[", key, "]");
    this.node = this.node.values as Structural;
    this.old &&= orNull(cel`${this.old}[?${key}]`);
    this.#arriveAt(cel`${this.value}[${key}]`);
  }
}
