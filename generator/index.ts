export * from "./browser.ts";
export { type GeneratedFile, type GenerateOptions, type GenerateResult, generate } from "./node/generate.ts";
