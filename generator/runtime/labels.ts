/** A step to every item of a list, or to every value of a map. */
export type Each = number;

/** What the config says about labels, for one kind. */
interface LabelRules {
  /** The paths of the label keys and label maps. */
  targets: (string | Each)[];
  /** The part before the slash of every key that is in a restricted domain. */
  restricted: string;
  allowed: string;
  denied: string;
  integers: string;
  /** The values of each label that declares some. */
  values: object;
}

/**
 * The parameter of `define<Kind>`. `Actual` is inferred from the argument, through the branch that is never taken, and
 * serves only to look keys up. The argument is held against the model with those keys judged, so a misspelt field is
 * found as usual and an error lands on the key.
 */
export type Checked<Actual, Model, Rules extends LabelRules> = [Actual] extends [never]
  ? Actual
  : Judged<Model, Actual, Rules["targets"], Rules>;

/** No value has this type. It stands where a key is refused, so that the compiler's message names the key. */
interface RestrictedLabel<Key> {
  restricted: Key & never;
}

/** `Model`, narrowed at the ends of `Paths` by what `Actual` holds there. `Actual` is `never` where it is unknown. */
type Judged<Model, Actual, Paths, Rules extends LabelRules> = [Paths] extends [never]
  ? Model
  : Model extends string
    ? JudgedKey<Model, Actual, Rules>
    : Model extends readonly (infer Item)[]
      ? JudgedList<Item, Known<Actual, readonly unknown[]>, After<Paths, Each>, Rules>
      : Model extends object
        ? JudgedObject<Model, Actual, Paths, Rules>
        : Model;

type JudgedObject<Model, Actual, Paths, Rules extends LabelRules> = ([] extends Paths
  ? LabelMap<Known<Actual, object>, Rules>
  : unknown) &
  ([After<Paths, Each>] extends [never]
    ? ["key"] extends Paths
      ? Requirement<Model, Known<Actual, object>, Paths, Rules>
      : WithLabels<Model, Actual, Paths, Rules>
    : Model & JudgedMap<Model[keyof Model], Known<Actual, object>, After<Paths, Each>, Rules>);

type WithLabels<Model, Actual, Paths, Rules extends LabelRules> = {
  [Name in keyof Model]: Judged<Model[Name], Field<Actual, Name>, After<Paths, Name>, Rules>;
};

type JudgedList<Item, Actual, Paths, Rules extends LabelRules> = {
  readonly [Index in keyof Actual]: Judged<Item, Actual[Index], Paths, Rules>;
};

type JudgedMap<Value, Actual, Paths, Rules extends LabelRules> = {
  [Name in keyof Actual]: Judged<Value, Actual[Name], Paths, Rules>;
};

type JudgedKey<Model, Actual, Rules extends LabelRules> = string extends Model
  ? KeyType<Known<Actual, string>, Rules>
  : KeyType<Model, Rules>;

type KeyType<Key, Rules extends LabelRules> = Key extends string
  ? IsLiteral<Key> extends false
    ? Suggested<Rules["allowed"]>
    : IsRefused<Key, Rules> extends true
      ? RestrictedLabel<Key>
      : Key
  : never;

type IsRefused<Key, Rules extends LabelRules> = Key extends Rules["allowed"]
  ? false
  : Key extends Rules["denied"]
    ? true
    : (Key extends `${infer Prefix}/${string}` ? Prefix : Key) extends Rules["restricted"]
      ? true
      : false;

type LabelMap<Actual, Rules extends LabelRules> = {
  [Key in keyof Actual]?: IsLiteral<Key> extends false
    ? unknown
    : IsRefused<Key, Rules> extends true
      ? RestrictedLabel<Key>
      : Actual[Key] extends string
        ? ValueType<Key, Actual[Key], Rules>
        : unknown;
} & { [Key in Exclude<Rules["allowed"], keyof Actual>]?: unknown };

/** An object whose `key` is a label's, so that the key has a say about `operator` and `values`. */
type Requirement<Model, Actual, Paths, Rules extends LabelRules> = Actual extends unknown
  ? {
      [Name in keyof Model]: Name extends "operator"
        ? Operator<Model[Name], Field<Actual, Name>, Known<Field<Actual, "key">, string>, Rules>
        : Name extends "values"
          ? Values<Model[Name], Field<Actual, Name>, Known<Field<Actual, "key">, string>, Rules>
          : Judged<Model[Name], Field<Actual, Name>, After<Paths, Name>, Rules>;
    }
  : never;

type Comparison = "Gt" | "Lt" | "Gte" | "Lte";

type Operator<Model, Actual, Key, Rules extends LabelRules> = [Key] extends [keyof Rules["values"]]
  ? [Known<Actual, string>] extends [Comparison]
    ? Exclude<Model, Comparison | (string extends Model ? string : never)> | NoComparisonOn<Key>
    : Model
  : Model;

/** No value has this type: a label that declares its values is not a number. */
interface NoComparisonOn<Key> {
  label: Key & never;
}

type Values<Model, Actual, Key, Rules extends LabelRules> = Model extends readonly string[]
  ? [Key] extends [keyof Rules["values"] | Rules["integers"]]
    ? Model & ValueList<Known<Actual, readonly unknown[]>, Key, Rules>
    : Model
  : Model;

type ValueList<Actual, Key, Rules extends LabelRules> = {
  readonly [Index in keyof Actual]: ValueType<Key, Known<Actual[Index], string>, Rules>;
};

type ValueType<Key, Value, Rules extends LabelRules> = Key extends keyof Rules["values"]
  ? IsLiteral<Value> extends true
    ? Rules["values"][Key]
    : Suggested<Rules["values"][Key]>
  : [Key, IsLiteral<Value>] extends [Rules["integers"], true]
    ? `${bigint}` | `0${number}`
    : string;

/** Any string, with `Texts` offered by the editor. */
type Suggested<Texts> = Texts | (string & {});

/** False for `string` and for patterns such as `a/${string}`, which only the run time can judge. */
type IsLiteral<Text> = Record<never, never> extends Record<Text & PropertyKey, 0> ? false : true;

/** `Actual` as far as it is a `Shape`, and `Shape` itself where it is absent, `any` or something else. */
type Known<Actual, Shape> = 0 extends 1 & Actual
  ? Shape
  : [Extract<Actual, Shape>] extends [never]
    ? Shape
    : Extract<Actual, Shape>;

type Field<Actual, Name> = Actual extends unknown ? (Name extends keyof Actual ? Actual[Name] : never) : never;

/** What is left of the paths that start with `Step`. */
type After<Paths, Step> = Paths extends [infer First, ...infer Rest] ? (Step extends First ? Rest : never) : never;
