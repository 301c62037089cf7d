import { expect, test } from "vitest";
import { trimSpace } from "../../generator/kube/formats/text.ts";

test("trimSpace takes off Unicode's white space, and nothing else", () => {
  const characters = Array.from({ length: 0x10000 }, (_, code) => String.fromCharCode(code));
  expect(characters.filter((one) => trimSpace(`${one}a b${one}`) === "a b")).toEqual(
    characters.filter((one) => /\p{White_Space}/u.test(one)),
  );
  expect(["", " \n"].map(trimSpace)).toEqual(["", ""]);
});
