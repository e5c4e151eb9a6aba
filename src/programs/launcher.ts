/**
 * `dist/ally.cjs`: runs the bundle with V8's code cache, because compiling it would otherwise take a third of a short
 * command's time. This runs before Effect is loaded, so it is plain Node.
 */
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { setFlagsFromString } from "node:v8"
import { Script } from "node:vm"
import { slimBundles } from "./slimBundles.ts"

const words = process.argv.slice(2)
const isTyped = (command: string): boolean => command.split(" ").every((word, index) => word === words[index])

const slim = slimBundles.find(({ commands }) => commands.some(isTyped))
const command = slim?.commands.find(isTyped)?.replace(" ", "-") ?? /^[a-z]+$/.exec(words[0] ?? "")?.[0] ?? "help"
const bundle = join(__dirname, slim ? `bundle.${slim.name}.cjs` : "bundle.cjs")

if (slim) {
  // Once a flag has changed, Node compiles its own modules afresh, so those behind stdout are loaded first.
  void process.stdout
  setFlagsFromString(slim.v8Flags)
}

// The build leaves only ASCII in it.
const source = readFileSync(bundle, "latin1")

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
if (script.cachedDataRejected !== false && !words.slice(1).some((word) => word === "--help" || word === "-h")) {
  const saveAtExit = (code: number): unknown => code === 0 && inCacheFolder(saveCache)
  process.once("exit", saveAtExit)
  // V8 drops code that has not run lately, so by the end of a long run it has lost all that a start needs.
  setTimeout(() => process.off("exit", saveAtExit) && saveAtExit(0), 2000).unref()
}

script.runInThisContext()(require, __filename, __dirname)
