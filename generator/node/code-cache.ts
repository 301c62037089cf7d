// An `import` would also load each module's lazy parts, which costs more than all that happens here.
const fs: typeof import("node:fs") = process.getBuiltinModule("node:fs");
const { tmpdir } = process.getBuiltinModule("node:os");
const { join } = process.getBuiltinModule("node:path");
const { Script } = process.getBuiltinModule("node:vm");
const { crc32 } = process.getBuiltinModule("node:zlib");

/** The checksum takes four, but V8 copies data that does not start at a multiple of eight. */
const HEADER_BYTES = 8;

/** The cache only saves time, so a failure to read or write it is no failure of the run. */
function ifPossible<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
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
function readCache(file: string, build: string): Buffer | undefined {
  const stored = fs.readFileSync(file);
  const data = stored.subarray(HEADER_BYTES);
  return stored.readUInt32BE() === crc32(data, crc32(build)) ? data : undefined;
}

function writeCache(file: string, build: string, data: Buffer): void {
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeUInt32BE(crc32(data, crc32(build)));
  const temporary = `${file}.${process.pid}`;
  try {
    fs.writeFileSync(temporary, Buffer.concat([header, data]));
    fs.renameSync(temporary, file);
  } finally {
    fs.rmSync(temporary, { force: true });
  }
}

/**
 * Evaluates `code`, with the functions that V8 compiled for it in an earlier run under the same `name`. Without such a
 * run, it leaves them for the next when the process ends, if `isTypical` says so. `build` identifies the code.
 */
export function evaluateCached(code: string, build: string, name: string, isTypical: () => boolean): unknown {
  const folder = process.env.NODE_DISABLE_COMPILE_CACHE ? undefined : ifPossible(privateFolder);
  const file = folder && join(folder, name);
  const cachedData = file === undefined ? undefined : ifPossible(() => readCache(file, build));
  const script = new Script(code, { filename: "crdsmith", cachedData });
  if (file && (!cachedData || script.cachedDataRejected)) {
    process.once("exit", () => isTypical() && ifPossible(() => writeCache(file, build, script.createCachedData())));
  }
  return script.runInThisContext();
}
