import { tests } from "@bufbuild/cel-spec/testdata/conformance.js";
import { STORED } from "../../generator/cel/parse.ts";
import { BuiltMap } from "../../generator/cel/runtime/collections.ts";
import { type CelType, DYN, listType, mapType } from "../../generator/cel/types.ts";
import { ArrayList, equal, TypeValue, typeNameOf, Uint, type Value } from "../../generator/cel/values.ts";
import { compile, evaluate } from "./support.ts";

// The cases are protobuf messages in their JSON form.
type Message = { [field: string]: Message } & string & Message[];

export const cases = (tests.suites ?? []).flatMap((file) =>
  (file.suites ?? []).flatMap((section) =>
    (section.tests ?? []).map(({ original }) => ({
      name: `${file.name}/${section.name}/${original.name}`,
      spec: original as unknown as Message,
    })),
  ),
);

const PRIMITIVES = { BOOL: "bool", INT64: "int", UINT64: "uint", DOUBLE: "double", STRING: "string", BYTES: "bytes" };

function toType(type: Message): CelType {
  if (type.primitive) return { kind: PRIMITIVES[type.primitive] };
  if (type.listType) return listType(toType(type.listType.elemType));
  if (type.mapType) return mapType(toType(type.mapType.keyType), toType(type.mapType.valueType));
  if (type.abstractType?.name === "optional_type") {
    return { kind: "optional", value: toType(type.abstractType.parameterTypes[0]) };
  }
  if ("null" in type) return { kind: "null" };
  return type.dyn ? DYN : { kind: "opaque", name: "message" };
}

function toValue(value: Message): Value {
  if ("int64Value" in value) return BigInt(value.int64Value);
  if ("uint64Value" in value) return new Uint(BigInt(value.uint64Value));
  if ("doubleValue" in value) return Number(value.doubleValue);
  if ("bytesValue" in value) return new Uint8Array(Buffer.from(value.bytesValue, "base64"));
  if ("nullValue" in value) return null;
  if (value.typeValue) return new TypeValue(value.typeValue);
  if (value.listValue) return new ArrayList((value.listValue.values ?? []).map(toValue));
  if (!value.mapValue) return value.stringValue ?? value.boolValue ?? new TypeValue("a message");
  const map = new BuiltMap();
  for (const entry of value.mapValue.entries ?? []) map.set(toValue(entry.key), toValue(entry.value));
  return map;
}

function identical(a: Value, b: Value): boolean {
  if (typeNameOf(a) !== typeNameOf(b)) return false;
  if (a instanceof ArrayList && b instanceof ArrayList) {
    return a.size === b.size && a.items.every((item, index) => identical(item, b.get(index)));
  }
  return Object.is(a, b) || equal(a, b) === true;
}

/** Nothing if the case passes, else what went wrong. */
export function attempt(spec: Message): string | undefined {
  const declared = (spec.typeEnv ?? []).filter((entry) => entry.ident);
  const types = Object.fromEntries(declared.map((entry) => [entry.name, toType(entry.ident.type)]));
  if (spec.checkOnly) {
    const checked = compile(spec.expr, types, STORED.minor);
    if (!checked.ok) return checked.errors[0]?.message;
    return JSON.stringify(checked.type) === JSON.stringify(toType(spec.typedResult.deducedType))
      ? undefined
      : "wrong type";
  }
  const values = Object.fromEntries(
    Object.entries(spec.bindings ?? {}).map(([name, { value }]) => [name, toValue(value)]),
  );
  const { stage, value, error } = evaluate(spec.expr, { types, values, kubernetes: STORED.minor });
  if (spec.evalError) {
    // The server finds some of these errors early. A name that it lacks is not one of them.
    const early = spec.disableCheck || !/^undeclared reference/.test(error ?? "");
    if (error === undefined) return "no error";
    return stage !== "compile" || early ? undefined : error;
  }
  const want = spec.value ?? spec.typedResult?.result ?? { boolValue: true };
  return error ?? (identical(value as Value, toValue(want)) ? undefined : "wrong value");
}
