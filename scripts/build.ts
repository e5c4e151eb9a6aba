/** Builds `dist/`: the bundles, the launcher that runs them, and the launcher's code cache. */
import { spawnSync } from "node:child_process"
import { createHash } from "node:crypto"
import * as fs from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import * as esbuild from "esbuild"
import { slimBundles } from "../src/programs/slimBundles.ts"
import { buildWeb } from "./buildWeb.ts"
import { licencesOf } from "./licences.ts"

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
    build.onResolve(
      { filter: /^node:(child_process|crypto|http|https|zlib|readline|net|os|fs\/promises)$/ },
      ({ path, namespace }) => (namespace === "lazy" ? { path, external: true } : { path, namespace: "lazy" }),
    )
    build.onLoad({ filter: /./, namespace: "lazy" }, async ({ path }) => {
      const names = Object.keys(await import(path)).filter((name) => name !== "default")
      const getters = names.map((name) => `get ${name}() { return require("${path}").${name} }`)
      return { contents: `module.exports = { ${getters.join(", ")} }` }
    })
  },
}

/** better-sqlite3 searches a dozen folders for its addon, though both a download and a compile leave it in this one. */
const sqliteAddon: esbuild.Plugin = {
  name: "sqlite-addon",
  setup(build) {
    const addon = "better-sqlite3/build/Release/better_sqlite3.node"
    build.onResolve({ filter: /^bindings$/ }, ({ path }) => ({ path, namespace: "addon" }))
    build.onResolve({ filter: /\.node$/, namespace: "addon" }, ({ path }) => ({ path, external: true }))
    build.onLoad({ filter: /./, namespace: "addon" }, () => ({
      contents: `module.exports = () => require("${addon}")`,
    }))
  },
}

/** The API's client asks of each request whether it is a form. None is, and the global's first use loads all of `fetch`. */
const noForms: esbuild.Plugin = {
  name: "no-forms",
  setup(build) {
    build.onLoad({ filter: /@effect\/platform\/dist\/esm\/HttpApiClient\.js$/ }, ({ path }) => ({
      contents: `class FormData {}\n${fs.readFileSync(path, "utf8")}`,
    }))
  },
}

const keepingOnly = (kept: ReadonlyArray<string>): esbuild.Plugin => ({
  name: "keeping-only",
  setup(build) {
    const indexes = ["cli/commands.ts", "programs/cli.ts", "programs/bundles/host.ts"].map((f) => join(root, "src", f))
    build.onResolve({ filter: /^\./ }, ({ path, kind, importer }) =>
      kind === "dynamic-import" && indexes.includes(importer) && !kept.includes(path) ? { path, external: true } : null,
    )
  },
})

/** Feishu's SDK is large, and only a long connection or a QR code needs it. */
const sdkFile = "feishu-sdk.cjs"
const sdkApart: esbuild.Plugin = {
  name: "sdk-apart",
  setup(build) {
    build.onResolve({ filter: /^\.\/sdk\.ts$/ }, () => ({ path: `./${sdkFile}`, external: true }))
  },
}

/**
 * One wide character would have V8 hold the whole source at two bytes each. esbuild escapes those in strings and names,
 * which leaves regular expressions and comments.
 */
const inAscii = (code: string): string =>
  code.replace(/[\u0080-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)

const bundledFiles = new Set<string>()

const compile = async (entry: string, ...plugins: ReadonlyArray<esbuild.Plugin>): Promise<string> => {
  const { outputFiles, metafile } = await esbuild.build({
    absWorkingDir: root,
    entryPoints: [entry],
    bundle: true,
    write: false,
    metafile: true,
    platform: "node",
    target: "node20.19",
    format: "cjs",
    // Optional native helpers of `ws` and of proxies, and an interpreter for proxy scripts.
    external: ["bufferutil", "utf-8-validate", "kerberos", "pac-proxy-agent"],
    // Unused parts can be dropped only from the SDK's ES module.
    alias: { "@larksuiteoapi/node-sdk": "@larksuiteoapi/node-sdk/es/index.js" },
    // A script run from a code cache has no module loader, so `import()` must become `require`.
    // Templates become strings for the sake of `inAscii`.
    supported: { "dynamic-import": false, "template-literal": false },
    // `open` looks beside itself for a helper, and takes the system's when it finds that it has been bundled.
    define: { "import.meta.url": '"file:///ally.cjs"' },
    // Every start reads the whole bundle, so its size counts.
    minify: true,
    lineLimit: 200,
    legalComments: "eof",
    plugins: [lazyBuiltins, sqliteAddon, noForms, sdkApart, ...plugins],
  })
  for (const file of Object.keys(metafile.inputs)) bundledFiles.add(file)
  return inAscii(outputFiles.map((file) => file.text).join(""))
}

/** A command or another build may be running, and must never see half a file. */
const replace = (file: string, text: string, mode: number): void => {
  const draft = `${file}.${process.pid}`
  fs.writeFileSync(draft, text, { mode })
  fs.renameSync(draft, file)
}

/** The launcher saves a cache after a command's first run, so run the most used in a throwaway home. */
const warmCache = (): void => {
  const home = fs.mkdtempSync(join(tmpdir(), "ally-build-"))
  const ally = (...args: ReadonlyArray<string>) =>
    spawnSync(process.execPath, [launcher, ...args], { cwd: home, env: { HOME: home }, stdio: "ignore" })
  ally("assistant", "add", "build", "--workspace", home)
  ally("threads")
  fs.rmSync(home, { recursive: true })
}

await buildWeb(root)

const stamp = stampSources()
if (!isBuiltFrom(stamp)) {
  // esbuild has already printed what is wrong.
  const main = "src/programs/cli.ts"
  const [launcherText, sdk, whole, slim] = await Promise.all([
    compile("src/programs/launcher.ts"),
    compile("src/feishu/sdk.ts"),
    compile(main),
    Promise.all(slimBundles.map(async ({ name, loads }) => ({ name, code: await compile(main, keepingOnly(loads)) }))),
  ]).catch(() => process.exit(1))
  const hash = digest([whole, ...slim.map(({ code }) => code)].join(""))
  const wrapped = (code: string) => `// ${hash} ${stamp}\n(function (require, __filename, __dirname) {${code}\n})`
  fs.mkdirSync(dist, { recursive: true })
  for (const { name, code } of slim) replace(join(dist, `bundle.${name}.cjs`), wrapped(code), 0o644)
  replace(join(dist, sdkFile), sdk, 0o644)
  replace(join(dist, "licences.md"), licencesOf(root, bundledFiles), 0o644)
  replace(bundle, wrapped(whole), 0o644)
  replace(launcher, `#!/usr/bin/env node\n${launcherText}`, 0o755)
  for (const file of fs.readdirSync(dist)) {
    if (file.endsWith(".cache") && !file.startsWith(hash)) fs.rmSync(join(dist, file), { force: true })
  }
  warmCache()
}
