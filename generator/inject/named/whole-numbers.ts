import type { Json } from "../../common/json.ts";
import type { Schema } from "../../crd/types.ts";

/** A way for CEL to tell that a text is digits alone. */
export interface DigitTest {
  terms(value: string): string[];
  /** The most digits that it takes. */
  longest: number;
  /** Texts that show whether it works, beside those that do for all. */
  samples: readonly Json[];
  /** It refuses some texts by ending in an error, which the server does not ratchet. */
  mayErr?: boolean;
}

const BY_PATTERN: DigitTest = {
  terms: (value) => [`${value}.matches("^[0-9]+$")`],
  longest: Number.POSITIVE_INFINITY,
  samples: ["1x"],
};

/** The places of the digits of the largest 64-bit integer. */
const PLACES = Array.from({ length: 19 }, (_, place) => place);
const COST_ONE_BY_ONE = 360;

const ONE_BY_ONE: DigitTest = {
  terms: (value) => [
    `${value} != ""`,
    `size(${value}) <= ${PLACES.length}`,
    `[${PLACES.join(", ")}].all(i, i >= size(${value}) || ${value}.charAt(i) >= "0" && ${value}.charAt(i) <= "9")`,
  ],
  longest: PLACES.length,
  samples: [...PLACES.map((place) => `${"9".repeat(place)}:`), "9".repeat(19), "9".repeat(20)],
};

const BY_CONVERSION: DigitTest = {
  terms: (value) => [`${value} < ":"`, `uint(${value}) >= 0u`],
  longest: PLACES.length,
  samples: ["1x", ":"],
  mayErr: true,
};

/** The plainest test within a budget. A pattern is priced by the longest value, so it needs a bound. */
export function digitTest(text: Schema, budget: number): DigitTest {
  if (text.maxLength !== undefined || text.enum !== undefined) return BY_PATTERN;
  return budget >= COST_ONE_BY_ONE ? ONE_BY_ONE : BY_CONVERSION;
}
