import { quoteString } from "../../cel/print.ts";
import { groupBy } from "../../common/group.ts";
import { type Json, stringifyJson } from "../../common/json.ts";
import { didYouMean } from "../../common/nearest.ts";
import type { NamedRules } from "../../config/rules.ts";
import { isTypedFormat } from "../../crd/walk.ts";
import { valueOfType } from "../../synthesis/typed-values.ts";
import { combinations } from "./cases.ts";
import {
  asStored,
  checkCreatable,
  checkExclusive,
  describeType,
  type Field,
  fieldOf,
  isSet,
  listed,
  pathsOf,
  valueIn,
} from "./fields.ts";
import { type Subject, type Translation, UnfitRuleError } from "./kind.ts";

const SPELLINGS: Readonly<Record<string, RegExp>> = {
  string: /^/,
  integer: /^(?:0|-?[1-9]\d{0,14})$/,
  boolean: /^(?:true|false)$/,
};

/** The value of the discriminator that a key of `members` stands for. */
function tagOf({ name, schema }: Field, text: string): Json {
  const spelling = isTypedFormat(schema.format) ? undefined : SPELLINGS[schema.type ?? ""];
  const type = `${describeType(schema)}${schema.format ? ` of format ${schema.format}` : ""}`;
  if (!spelling)
    throw new UnfitRuleError(["discriminator"], `${name} must be a plain string, integer or boolean, not ${type}`);
  if (!spelling.test(text)) throw new UnfitRuleError(["members", text], `${name} is ${type}, which "${text}" is not`);
  const tag: Json = schema.type === "string" ? text : JSON.parse(text);
  if (!Array.isArray(schema.enum) || schema.enum.includes(tag)) return tag;
  const message = `${stringifyJson(tag)} is not in the enum of ${name}${didYouMean(text, schema.enum.map(String))}`;
  throw new UnfitRuleError(["members", text], message);
}

/** One rule for each member. Several values may share a member. */
export function union(written: NamedRules["union"], subject: Subject): Translation {
  const discriminator = fieldOf(subject, written.discriminator, ["discriminator"]);
  const members = [...groupBy(Object.entries(written.members), ([, name]) => name)].map(([name, entries]) => {
    const texts = entries.map(([text]) => text);
    const at = ["members", texts[0] as string];
    if (name === discriminator.name)
      throw new UnfitRuleError(at, `${name} is the discriminator, so it cannot be a member`);
    const member = fieldOf(subject, name, at);
    checkCreatable(subject, member, at, ` of that ${discriminator.name}`);
    return { ...member, at, tags: texts.map((text) => tagOf(discriminator, text)) };
  });
  checkExclusive(subject, members, (field) => members.find((member) => member === field)?.at ?? []);
  const fields = [discriminator, ...members];
  const allTags = members.flatMap(({ tags }) => tags);
  const unlisted = [0, 1, 2]
    .map((rank) => valueOfType(discriminator.schema, rank))
    .find((tag) => !allTags.includes(tag));
  return {
    path: subject.path,
    clauses: members.map((member) => {
      const literals = member.tags.map((tag) => (typeof tag === "string" ? quoteString(tag) : String(tag)));
      return {
        template: "union",
        values: { member, discriminator, literals: literals.join(", "), several: literals.length > 1 },
        message: `${member.name} must be set if, and only if, ${discriminator.name} is ${listed(literals, "or")}`,
        field: [member.name],
      };
    }),
    reads: pathsOf(fields),
    cases: () =>
      members.flatMap((member, index) => {
        const next = members[(index + 1) % members.length] ?? member;
        const tags = [...new Set([...member.tags, ...next.tags, unlisted ?? []].flat())];
        const valuesOf = (field: Field): Json[] =>
          field.name === discriminator.name ? tags : [valueOfType(field.schema, 1)];
        return combinations([], [...new Set([discriminator, member, next])].map(asStored), valuesOf).map((value) => ({
          value,
        }));
      }),
    holds: ({ value }) =>
      members.every((member) => isSet(value, member) === member.tags.includes(valueIn(value, discriminator) ?? null)),
  };
}
