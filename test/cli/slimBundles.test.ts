// A slim bundle leaves out every module that it does not list, and a command finds that out only when it gets there.
import { readFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { fileURLToPath } from "node:url"
import { expect, it } from "vitest"
import { slimBundles } from "../../src/programs/slimBundles.ts"

const cli = fileURLToPath(new URL("../../src/cli", import.meta.url))
const read = (file: string) => readFileSync(file, "utf8")
const found = (text: string, pattern: RegExp) => Array.from(text.matchAll(pattern), (match) => match.slice(1))

const offered = found(read(join(cli, "../programs/cli.ts")), /offer\(Bundles\.(\w+),\s*\(\) => import\("(.+?)"\)/g)
const entries = read(join(cli, "commands.ts")).split(/\bentry\(\s*/)

/** The text of a module of `cli/`, and of all that it imports there. */
function reach(file: string, seen = new Set([join(cli, "bundles.ts")])): string {
  if (seen.has(file) || !file.startsWith(cli)) return ""
  seen.add(file)
  const text = read(file)
  const imports = found(text, /(?:^import (?!type )[^"]+|import\()"(\.[^"]+\.ts)"/gm)
  return [text, ...imports.map(([path]) => reach(join(dirname(file), path), seen))].join("\n")
}

function loadsOf(command: string) {
  const entry = entries.find((text) => text.startsWith(`"${command.split(" ")[0]}"`))
  const [[module]] = found(entry, /import\("(.+?)"\)/g)
  const text = entry + reach(join(cli, module))
  return [module, ...offered.filter(([tag]) => new RegExp(`\\b${tag}\\b`).test(text)).map(([, path]) => path)]
}

it("finds the bundles that a command names in the table, in its module and in what that imports", () => {
  expect(offered).toHaveLength(found(read(join(cli, "bundles.ts")), /^export class/gm).length)
  expect(loadsOf("new")).toEqual(["./threads/threads.ts", "./bundles/threads.ts", "./bundles/setUp.ts"])
})

it.each(slimBundles)("lists all that the commands of the slim bundle $name can load", ({ commands, loads }) => {
  expect(commands.flatMap(loadsOf).filter((module) => !loads.includes(module))).toEqual([])
})
