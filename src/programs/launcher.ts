/**
 * `dist/ally.cjs`: runs the bundle with V8's code cache, because compiling it would otherwise take a third of a short
 * command's time. This runs before Effect is loaded, so it is plain Node.
 */
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { setFlagsFromString } from "node:v8"
import { Script } from "node:vm"

const command = /^[a-z]+$/.exec(process.argv[2] ?? "")?.[0] ?? "help"
const slimBundle = join(__dirname, `bundle.${command}.cjs`)
const bundle = existsSync(slimBundle) ? slimBundle : join(__dirname, "bundle.cjs")

// A command with a bundle of its own ends before optimised code or a full collection could repay their cost.
if (bundle === slimBundle) {
  // Once a flag has changed, Node compiles its own modules afresh, so those behind stdout are loaded first.
  void process.stdout
  setFlagsFromString("--no-turbofan --no-incremental-marking")
}

const source = readFileSync(bundle, "utf8")

// V8 checks only the source's length, so the cache is named after the hash that the build wrote on the first line.
const hash = source.slice("// ".length, source.indexOf(" ", "// ".length))
const cacheName = `${hash}-${command}-${process.version}-${process.arch}.cache`
const allyHome = (process.env["ALLY_HOME"] || "~/.ally").replace(/^~(?=\/|$)/, () => process.env["HOME"] ?? __dirname)
// The second folder serves a read-only install that is run by another Node than the one that built it.
const cacheFolders = [__dirname, join(allyHome, "cache")]

/** Tries each folder in turn. The cache only saves time, so a folder that cannot be used is no error. */
const inCacheFolder = <A>(use: (folder: string) => A): A | undefined => {
  for (const folder of cacheFolders) {
    try {
      return use(folder)
    } catch {
      continue
    }
  }
  return undefined
}

const cachedData = inCacheFolder((folder) => readFileSync(join(folder, cacheName)))
const script = new Script(source, { filename: bundle, ...(cachedData && { cachedData }) })

const saveCache = (folder: string): void => {
  const draft = join(folder, `${cacheName}.${process.pid}`)
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  try {
    writeFileSync(draft, script.createCachedData(), { mode: folder === __dirname ? 0o644 : 0o600 })
    renameSync(draft, join(folder, cacheName))
  } finally {
    rmSync(draft, { force: true })
  }
}

// A cache holds only the functions that have run, and all of it is read, so each command saves its own.
if (script.cachedDataRejected !== false && !process.argv.slice(3).some((word) => word === "--help" || word === "-h")) {
  process.once("exit", (code) => code === 0 && inCacheFolder(saveCache))
}

script.runInThisContext()(require, __filename, __dirname)
