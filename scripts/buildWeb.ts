/** Builds `dist/web/`: each face of the web app, with every file gzipped as it is served. */
import { createHash } from "node:crypto"
import * as fs from "node:fs"
import { join } from "node:path"
import { gzipSync } from "node:zlib"
import type { Plugin } from "vite"

const LICENCES = "licences.md"

const filesIn = (folder: string): ReadonlyArray<string> =>
  fs
    .readdirSync(folder, { recursive: true, withFileTypes: true })
    .flatMap((entry) => (entry.isFile() ? join(entry.parentPath, entry.name) : []))
    .toSorted()

/** Effect's HTTP client can stream a body, which no page does, and that is 13 KB of the first screen's 200. */
const withoutStreamedBodies: Plugin = {
  name: "without-streamed-bodies",
  enforce: "pre",
  resolveId: (id, importer) => (id === "effect/Stream" && importer?.includes("@effect/platform") ? "\0nothing" : null),
  load: (id) => (id === "\0nothing" ? "export {}" : null),
}

export const buildWeb = async (root: string): Promise<void> => {
  const [source, outDir] = [join(root, "src/web"), join(root, "dist/web")]
  const inputs = ["src/web", "src/protocol", "src/domain"].flatMap((folder) => filesIn(join(root, folder)))
  const hash = createHash("sha256")
  for (const file of [...inputs, join(root, "package.json")]) hash.update(fs.readFileSync(file))
  const stamp = join(outDir, `${hash.digest("hex").slice(0, 16)}.stamp`)
  if (fs.existsSync(stamp)) return

  // Vite builds React for development under any other value, such as the one that the test runner sets.
  const before = process.env["NODE_ENV"]
  process.env["NODE_ENV"] = "production"
  const { build } = await import("vite")
  await build({
    root: source,
    configFile: false,
    logLevel: "error",
    plugins: [withoutStreamedBodies],
    build: {
      outDir,
      emptyOutDir: true,
      license: { fileName: LICENCES },
      // The pages' policy allows no inline script and no data URL.
      assetsInlineLimit: 0,
      modulePreload: { polyfill: false },
      reportCompressedSize: false,
      rollupOptions: { input: filesIn(source).filter((file) => file.endsWith(".html")) },
    },
  })
  process.env["NODE_ENV"] = before ?? ""
  for (const file of filesIn(outDir).filter((file) => !file.endsWith(LICENCES))) {
    fs.writeFileSync(`${file}.gz`, gzipSync(fs.readFileSync(file), { level: 9 }))
    fs.rmSync(file)
  }
  fs.writeFileSync(stamp, "")
}
