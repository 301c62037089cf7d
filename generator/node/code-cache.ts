import { ifPossible } from "./if-possible.ts";

// An `import` would also load each module's lazy parts, which costs more than all that happens here.
const fs: typeof import("node:fs") = process.getBuiltinModule("node:fs");
const { tmpdir } = process.getBuiltinModule("node:os");
const { join } = process.getBuiltinModule("node:path");
const { Script } = process.getBuiltinModule("node:vm");
const { crc32 } = process.getBuiltinModule("node:zlib");

/** A checksum and a count. V8 would copy data that does not start at a multiple of eight. */
const HEADER_BYTES = 8;
const FIRST_RENEWAL_MS = 5000;

interface Cache {
  data: Buffer;
  /** How often it has been renewed. */
  renewals: number;
}

/** V8 runs what it is given, so only a folder that nobody else can write to will do. */
function privateFolder(): string | undefined {
  const user = process.getuid?.();
  const folder = join(tmpdir(), `crdsmith-code-${user ?? "cache"}`);
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stats = fs.lstatSync(folder);
  const isPrivate = user === undefined || (stats.uid === user && (stats.mode & 0o077) === 0);
  return stats.isDirectory() && isPrivate ? folder : undefined;
}

/** V8 checks that the data is of its own version, but neither that it is whole nor that it is of this very code. */
function readCache(file: string, build: string): Cache | undefined {
  const stored = fs.readFileSync(file);
  const data = stored.subarray(HEADER_BYTES);
  return stored.readUInt32BE() === crc32(data, crc32(build)) ? { data, renewals: stored.readUInt32BE(4) } : undefined;
}

function writeCache(file: string, build: string, { data, renewals }: Cache): void {
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeUInt32BE(crc32(data, crc32(build)));
  header.writeUInt32BE(renewals, 4);
  const temporary = `${file}.${process.pid}`;
  try {
    fs.writeFileSync(temporary, Buffer.concat([header, data]));
    fs.renameSync(temporary, file);
  } finally {
    fs.rmSync(temporary, { force: true });
  }
}

/**
 * The run that made a cache may have needed little of the program. So later runs add to it, but at ever longer
 * intervals, since that takes time.
 */
function saveIfDue(file: string, build: string, script: InstanceType<typeof Script>, used: Cache | undefined): void {
  if (used && Date.now() - fs.statSync(file).mtimeMs < FIRST_RENEWAL_MS * 2 ** used.renewals) return;
  const fresh = script.createCachedData();
  // In a long run, V8 drops code that it has not used for a while.
  const data = used && used.data.length >= fresh.length ? used.data : fresh;
  writeCache(file, build, { data, renewals: used ? used.renewals + 1 : 0 });
}

/**
 * Evaluates `code`, with the functions that V8 compiled for it in earlier runs under the same `name`. When the process
 * ends, it leaves them for the next. `build` identifies the code.
 */
export function evaluateCached(code: string, build: string, name: string): unknown {
  const folder = process.env.NODE_DISABLE_COMPILE_CACHE ? undefined : ifPossible(privateFolder);
  // Two projects may use other releases, of crdsmith or of Node, in turn.
  const file = folder && join(folder, `${name}-${crc32(build + process.version).toString(16)}`);
  const cache = file === undefined ? undefined : ifPossible(() => readCache(file, build));
  const script = new Script(code, { filename: "crdsmith", cachedData: cache?.data });
  const used = script.cachedDataRejected ? undefined : cache;
  // A run that could not do its work has compiled too little to be of use to the next.
  if (file) process.once("exit", (status) => status !== 2 && ifPossible(() => saveIfDue(file, build, script, used)));
  return script.runInThisContext();
}
