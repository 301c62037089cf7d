/** The issuers that the server knows: how a number starts, and how many digits it has. */
const CARDS: readonly [RegExp, number][] = [
  [/^4/, 13],
  [/^(?:30[0-5]|3[68])/, 14],
  [/^(?:3[47]|2131|1800)/, 15],
  [/^(?:4|5[1-5]|6011|65|35)/, 16],
];

function weightedSum(digits: string, weigh: (digit: number, index: number) => number): number {
  return [...digits].reduce((sum, char, index) => sum + weigh(char === "X" ? 10 : Number(char), index), 0);
}

export function isCreditCard(text: string): boolean {
  const digits = text.replace(/\D/g, "");
  if (!CARDS.some(([start, length]) => digits.length === length && start.test(digits))) return false;
  const luhn = (digit: number, index: number): number =>
    (digits.length - index) % 2 === 1 ? digit : 2 * digit - (digit > 4 ? 9 : 0);
  return weightedSum(digits, luhn) % 10 === 0;
}

const compact = (isbn: string): string => isbn.replace(/[ \t\n\f\r-]/g, "");

export function isIsbn10(text: string): boolean {
  const digits = compact(text);
  return /^\d{9}[\dX]$/.test(digits) && weightedSum(digits, (digit, index) => digit * (index + 1)) % 11 === 0;
}

export function isIsbn13(text: string): boolean {
  const digits = compact(text);
  return /^\d{13}$/.test(digits) && weightedSum(digits, (digit, index) => (index % 2 ? 3 * digit : digit)) % 10 === 0;
}
