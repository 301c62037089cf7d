import { utf8 } from "../../kube/formats/text.ts";
import type { Kubernetes } from "../../kube/versions.ts";
import type { Literal } from "../ast.ts";
import type { Token } from "./tokens.ts";

const CONTROLS: Record<string, string> = { a: "\x07", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t", v: "\v" };
const PIECE = /\\(?:[0-3]..|[xX]..|u.{4}|U.{8}|.)|[^\\]+/g;

/** The literal that a token spells, or what is wrong with it. */
export function readLiteral(
  { type, text }: Token,
  negative: boolean,
  offset: number,
  kubernetes: Kubernetes,
): Literal | string {
  const kind = "literal";
  switch (type) {
    case "NUM_INT": {
      const value = negative ? -BigInt(text) : BigInt(text);
      return BigInt.asIntN(64, value) === value ? { kind, offset, type: "int", value } : "invalid int literal";
    }
    case "NUM_UINT": {
      const value = BigInt(text.slice(0, -1));
      return BigInt.asUintN(64, value) === value ? { kind, offset, type: "uint", value } : "invalid uint literal";
    }
    case "NUM_FLOAT": {
      const value = negative ? -Number(text) : Number(text);
      return Number.isFinite(value) ? { kind, offset, type: "double", value } : "invalid double literal";
    }
    case "STRING": {
      const parts = pieces(text);
      const codes = parts.filter((part) => typeof part === "number");
      if (!codes.every(isScalar) && kubernetes.has("celRefusesSurrogates")) return "invalid unicode code point";
      if (codes.some((code) => code > 0x10ffff)) return "unable to unescape string";
      const character = (code: number): string => String.fromCodePoint(isScalar(code) ? code : 0xfffd);
      const value = parts.map((part) => (typeof part === "number" ? character(part) : part)).join("");
      return { kind, offset, type: "string", value };
    }
    case "BYTES": {
      if (!/^.[rR]/.test(text) && text.match(PIECE)?.some((piece) => /^\\u/i.test(piece))) {
        return "unable to unescape string";
      }
      const bytes = pieces(text.slice(1)).flatMap((part) => (typeof part === "number" ? part : [...utf8(part)]));
      return { kind, offset, type: "bytes", value: Uint8Array.from(bytes) };
    }
    case "null":
      return { kind, offset, type: "null", value: null };
    default:
      return { kind, offset, type: "bool", value: type === "true" };
  }
}

function isScalar(code: number): boolean {
  return code < 0xd800 || (code > 0xdfff && code <= 0x10ffff);
}

/** The text between the quotes, with a number for each numeric escape. */
function pieces(token: string): (string | number)[] {
  const raw = token[0] === "r" || token[0] === "R";
  const quoted = token.slice(raw ? 1 : 0).replace(/\r\n?/g, "\n");
  const quotes = quoted.length >= 6 && /^(?:"""|''')/.test(quoted) ? 3 : 1;
  const body = quoted.slice(quotes, -quotes);
  if (raw || !body.includes("\\")) return [body];
  return (body.match(PIECE) ?? []).map((piece) => {
    if (piece[0] !== "\\") return piece;
    const letter = piece.charAt(1);
    if (piece.length === 2) return CONTROLS[letter] ?? letter;
    return letter <= "3" ? Number.parseInt(piece.slice(1), 8) : Number.parseInt(piece.slice(2), 16);
  });
}
