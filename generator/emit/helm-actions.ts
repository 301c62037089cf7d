/** A Helm action, with the comment or the strings in it that may hold `}}`. */
export const ACTION = /\{\{(?:-\s)?(?:\/\*.*?\*\/(?:\s-)?|(?:"(?:[^"\\\n]|\\.)*"|`[^`]*`|[^"`{}]|\}(?!\}))*)\}\}/gs;

/** What stands between an action's braces and trim marks. */
export function actionBody(action: string): string {
  return action.replace(/^\{\{(?:-\s)?|(?:\s-)?\}\}$/g, "").trim();
}

/** Whether an action prints nothing of its own: a comment, a condition, a loop or an assignment. */
export function isSilent(action: string): boolean {
  return /^(?:\/\*|(?:if|else|with|range|end)\b|\$\w*\s*:?=)/.test(actionBody(action));
}
