/** Builds `dist/`: the bundle, the launcher that runs it, and the launcher's code cache. */
import { spawnSync } from "node:child_process"
import { createHash } from "node:crypto"
import * as fs from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import * as esbuild from "esbuild"

const root = fileURLToPath(new URL("..", import.meta.url))
const dist = join(root, "dist")
const launcher = join(dist, "ally.cjs")
const bundle = join(dist, "bundle.cjs")

const digest = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 16)

/** Changes whenever a file that goes into the build does. */
const stampSources = (): string => {
  const sources = fs.readdirSync(join(root, "src"), { recursive: true, encoding: "utf8" }).map((f) => join("src", f))
  const stamps = [...sources, "package.json", "package-lock.json", "scripts/build.ts"].map((file) => {
    const stats = fs.statSync(join(root, file), { throwIfNoEntry: false })
    return `${file} ${stats?.size} ${stats?.mtimeMs}`
  })
  return digest(stamps.join("\n"))
}

const isBuiltFrom = (stamp: string): boolean =>
  fs.existsSync(launcher) && fs.existsSync(bundle) && fs.readFileSync(bundle).subarray(0, 80).includes(stamp)

/** Loads the slower of Node's own modules at first use, since a listing imports them and never calls them. */
const lazyBuiltins: esbuild.Plugin = {
  name: "lazy-builtins",
  setup(build) {
    build.onResolve({ filter: /^node:(child_process|crypto|readline|net)$/ }, ({ path, namespace }) =>
      namespace === "lazy" ? { path, external: true } : { path, namespace: "lazy" },
    )
    build.onLoad({ filter: /./, namespace: "lazy" }, async ({ path }) => {
      const names = Object.keys(await import(path)).filter((name) => name !== "default")
      const getters = names.map((name) => `get ${name}() { return require("${path}").${name} }`)
      return { contents: `module.exports = { ${getters.join(", ")} }` }
    })
  },
}

const compile = async (entry: string): Promise<string> => {
  const { outputFiles } = await esbuild.build({
    absWorkingDir: root,
    entryPoints: [entry],
    bundle: true,
    write: false,
    platform: "node",
    target: "node20.19",
    format: "cjs",
    // The last two are optional native helpers of `ws`.
    external: ["better-sqlite3", "bufferutil", "utf-8-validate"],
    // A script run from a code cache has no module loader, so `import()` must become `require`.
    supported: { "dynamic-import": false },
    // Every start reads the whole bundle, so its size counts.
    minify: true,
    lineLimit: 200,
    legalComments: "eof",
    plugins: [lazyBuiltins],
  })
  return outputFiles.map((file) => file.text).join("")
}

/** A command or another build may be running, and must never see half a file. */
const replace = (file: string, text: string, mode: number): void => {
  const draft = `${file}.${process.pid}`
  fs.writeFileSync(draft, text, { mode })
  fs.renameSync(draft, file)
}

/** The launcher saves its cache after a listing, so run one in a throwaway home. */
const warmCache = (): void => {
  const home = fs.mkdtempSync(join(tmpdir(), "ally-build-"))
  const ally = (...args: ReadonlyArray<string>) =>
    spawnSync(process.execPath, [launcher, ...args], { cwd: home, env: { HOME: home }, stdio: "ignore" })
  ally("assistant", "add", "build", "--workspace", home)
  ally("threads")
  fs.rmSync(home, { recursive: true })
}

const stamp = stampSources()
if (!isBuiltFrom(stamp)) {
  // esbuild has already printed what is wrong.
  const [program, launcherText] = await Promise.all([
    compile("src/programs/cli.ts"),
    compile("src/programs/launcher.ts"),
  ]).catch(() => process.exit(1))
  const hash = digest(program)
  fs.mkdirSync(dist, { recursive: true })
  replace(bundle, `// ${hash} ${stamp}\n(function (require, __filename, __dirname) {${program}\n})`, 0o644)
  replace(launcher, `#!/usr/bin/env node\n${launcherText}`, 0o755)
  for (const file of fs.readdirSync(dist)) {
    if (file.endsWith(".cache") && !file.startsWith(hash)) fs.rmSync(join(dist, file), { force: true })
  }
  warmCache()
}
