import {
  type Amount,
  addAmounts,
  amountToDouble,
  amountToInteger,
  compareAmounts,
  formatAmount,
  negateAmount,
  parseQuantity,
} from "../../kube/formats/quantity.ts";
import { BOOL, type CelType, DOUBLE, INT, STRING } from "../types.ts";
import { CelError, NO_SUCH_OVERLOAD, type Value } from "../values.ts";
import { comparisonMethods, sign } from "./comparison.ts";
import { func, LibraryValue, method, notConverted, type Overload } from "./declare.ts";
import { reading } from "./prices.ts";

const QUANTITY: CelType = { kind: "opaque", name: "kubernetes.Quantity" };

class Quantity extends LibraryValue {
  readonly amount: Amount;
  /** The server cannot take the result of `add` or `sub` as the right operand of `==`. */
  readonly computed: boolean;
  constructor(amount: Amount, computed: boolean) {
    super();
    this.amount = amount;
    this.computed = computed;
  }
  get typeName(): string {
    return "kubernetes.Quantity";
  }
  sameAs(other: Quantity): boolean {
    return compareAmounts(this.amount, other.amount) === 0n;
  }
  override equals(other: Value): boolean | CelError {
    return other instanceof Quantity && other.computed ? NO_SUCH_OVERLOAD : super.equals(other);
  }
  override toString(): string {
    return formatAmount(this.amount);
  }
  override bare(): Value {
    return notConverted("*resource.Quantity", String(this));
  }
}

function toQuantity(text: string): Value {
  const amount = parseQuantity(text);
  return typeof amount === "string" ? new CelError(amount) : new Quantity(amount, false);
}

function amountOf(operand: Quantity | bigint): Amount {
  return typeof operand === "bigint"
    ? { digits: operand, exponent: 0, big: false, notation: "exponent" }
    : operand.amount;
}

function add({ amount }: Quantity, operand: Quantity | bigint): Value {
  return new Quantity(addAmounts(amount, amountOf(operand)), true);
}

function subtract({ amount }: Quantity, operand: Quantity | bigint): Value {
  return new Quantity(addAmounts(amount, negateAmount(amountOf(operand))), true);
}

export const QUANTITIES: Overload[] = [
  func("quantity", [STRING], QUANTITY, toQuantity, { price: reading(1) }),
  func("isQuantity", [STRING], BOOL, (text: string) => toQuantity(text) instanceof Quantity, { price: reading(1) }),
  func("sign", [QUANTITY], INT, ({ amount }: Quantity) => BigInt(sign(amount.digits))),
  ...comparisonMethods(QUANTITY, (a: Quantity, b: Quantity) => sign(compareAmounts(a.amount, b.amount))),
  method("asApproximateFloat", [QUANTITY], DOUBLE, ({ amount }: Quantity) => amountToDouble(amount)),
  method("isInteger", [QUANTITY], BOOL, ({ amount }: Quantity) => amountToInteger(amount) !== undefined),
  method(
    "asInteger",
    [QUANTITY],
    INT,
    ({ amount }: Quantity) => amountToInteger(amount) ?? new CelError("cannot convert value to integer"),
  ),
  ...[QUANTITY, INT].flatMap((operand) => [
    method("add", [QUANTITY, operand], QUANTITY, add),
    method("sub", [QUANTITY, operand], QUANTITY, subtract),
  ]),
];
