import { readTemplates } from "../../scripts/templates.mjs";

// Stands for `#templates`, so that tests use the templates as they are now, not those of the last build.
export default Object.fromEntries(readTemplates());
