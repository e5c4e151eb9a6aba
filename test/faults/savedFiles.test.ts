// The files that people edit, in the forms that their editors save.
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import * as Effect from "effect/Effect"
import * as fs from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { afterEach, beforeEach, expect, it } from "vitest"
import { refreshHome } from "../../src/codex/home.ts"
import { readHooks } from "../../src/codex/hooksFile.ts"

const CONFIG = '# mine\nmodel = "完成"\nnotify = ["a",]\n'
const hooks = { hooks: { Stop: [{ hooks: [{ type: "command", command: "echo 完成" }] }] } }
const HOOKS = `${JSON.stringify(hooks, null, 2)}\n`

let from: string, to: string
beforeEach(() => void ([from, to] = [0, 1].map(() => fs.mkdtempSync(join(tmpdir(), "ally-")))))
afterEach(() => [from, to].forEach((home) => fs.rmSync(home, { recursive: true })))

const run = (work) => Effect.runPromise(Effect.provide(Effect.merge(work), NodeFileSystem.layer))
const saveBoth = (save) => (save(join(from, "config.toml"), CONFIG), save(join(from, "hooks.json"), HOOKS))
const as = (form) => (path, text) => fs.writeFileSync(path, form(text))
const copied = () => fs.readFileSync(join(to, "config.toml"), "utf8")

it.each([
  ["with a byte order mark", as((text) => `\uFEFF${text}`)],
  ["with CRLF", as((text) => text.replaceAll("\n", "\r\n"))],
  ["with no final newline", as((text) => text.trimEnd())],
  ["read-only", (path, text) => fs.writeFileSync(path, text, { mode: 0o444 })],
  ["behind a link", (path, text) => (fs.writeFileSync(`${path}.real`, text), fs.symlinkSync(`${path}.real`, path))],
])("reads files saved %s", async (_, save) => {
  saveBoth(save)
  expect(await run(readHooks(from))).toMatchObject({ document: hooks })
  expect(await run(refreshHome({ from, to }))).toEqual({ kept: [] })
  expect(copied()).toContain('model = "完成"')
})

it.each(["", "\r\n", "\uFEFF"])("takes %j for no settings", async (blank) => {
  saveBoth(as(() => blank))
  expect(await run(readHooks(from))).toHaveProperty("document", {})
  expect(await run(refreshHome({ from, to }))).toEqual({ kept: [] })
})

it.each([
  ["UTF-16", 1, (text) => Buffer.from(`\uFEFF${text}`, "utf16le")],
  ["UTF-16 BE", 1, (text) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16()],
  ["GBK", 2, (text) => Buffer.from(text.replace("完成", "\xCD\xEA\xB3\xC9"), "latin1")],
])("refuses %s by name, and copies no spoilt text", async (_, line, form) => {
  saveBoth(as(form))
  const reason = "it must be saved as UTF-8"
  expect(await run(readHooks(from))).toMatchObject({ _tag: "HooksFileBroken", reason })
  expect(await run(refreshHome({ from, to }))).toMatchObject({ _tag: "CodexConfigInvalid", line, reason })
  expect(fs.readdirSync(to)).toEqual([])
})

it.each([`// mine\n${HOOKS}`, HOOKS.replace('完成"', '完成",')])("says why %j is not JSON", async (text) => {
  fs.writeFileSync(join(from, "hooks.json"), text)
  expect(await run(readHooks(from))).toMatchObject({ reason: expect.stringContaining("comments or trailing commas") })
})
