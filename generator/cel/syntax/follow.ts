import { END } from "./cursor.ts";

const LITERAL_START = ["-", "true", "false", "null", "NUM_FLOAT", "NUM_INT", "NUM_UINT", "STRING", "BYTES"];
export const PRIMARY_START = ["[", "{", "(", ".", "IDENTIFIER", ...LITERAL_START];
export const EXPR_START = ["!", ...PRIMARY_START];
export const ITEM_START = ["?", ...EXPR_START];
export const NAME_START = ["IDENTIFIER", "ESC_IDENTIFIER"];
export const FIELD_START = ["?", ...NAME_START];

export const RELATIONS = ["==", "!=", "in", "<", "<=", ">=", ">"];
export const SUMS = ["+", "-"];
export const PRODUCTS = ["*", "/", "%"];

/** What may follow each part of the grammar within the rule that holds it. Only error recovery reads these. */
export const AFTER = {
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
