export { Language } from "./language.ts";
export { patternLanguage } from "./pattern.ts";
export { keysAccepted, stringsAccepted } from "./rules.ts";
