import { expect, test } from "vitest";
import * as z from "zod/mini";
import { fixtureShape } from "../../generator/config/fixture-shape.ts";
import { configShape } from "../../generator/config/shape.ts";

// `npm test -- --update` writes the files anew.
test.each([
  { name: "crdsmith", title: "crdsmith config", shape: configShape },
  { name: "fixtures", title: "crdsmith fixture file", shape: fixtureShape },
])("schemas/$name.schema.json is made from the shape that crdsmith checks", async ({ name, title, shape }) => {
  const schema = { title, ...z.toJSONSchema(shape, { target: "draft-7", io: "input" }) };
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot(`../../schemas/${name}.schema.json`);
});
