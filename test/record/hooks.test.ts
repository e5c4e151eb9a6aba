import * as fs from "node:fs"
import { join } from "node:path"
import { parse } from "smol-toml"
import { expect } from "vitest"
import { hookLine } from "../../src/codex/hooksLine.ts"
import { fireHook, installedLine, startTask } from "../support/capture.ts"
import { test } from "../support/fixtures.ts"
import { local } from "./local.ts"

const theirs = JSON.stringify({ hooks: { Stop: [{ hooks: [{ type: "command", command: "echo 完成" }] }] } }, null, "\t")
const fileIn = (world) => join(world.codexHome, "hooks.json")
const trust = (world) => parse(fs.readFileSync(join(world.codexHome, "config.toml"), "utf8")).hooks["state"]

test("the hook's text stays the same, since Codex trusts it by its hash", () => {
  expect(hookLine("/s")).toBe(
    `exec /bin/sh -c 'exec >/dev/null 2>&1; PATH=/usr/bin:/bin:$PATH; export LC_ALL=C; umask 077; cd -P "$1" && if [ -e ../program ]; then [ ! -e ../gone ] || rm -f ../gone; elif [ -e ../gone ]; then [ -z "$(find ../gone -mmin +60)" ]; else touch ../gone; fi && { read f </proc/sys/kernel/random/uuid || f=$(mktemp XXXXXXXXXXXX); } && cat >"$f" && mv "$f" "$f.json" || cat; exit 0' ally-record '/s/current'`,
  )
})

test.for([
  ["a byte order mark and CRLF", `\uFEFF${theirs.replaceAll("\n", "\r\n")}`],
  ["nothing in it", ""],
])("a linked hooks.json with %s is enabled once, and restored exactly", async ([, text], { world }) => {
  fs.writeFileSync(join(world.root, "dotfile"), text)
  fs.symlinkSync(join(world.root, "dotfile"), fileIn(world))
  await world.json(["record", "enable", "--yes"])
  await world.json(["record", "enable", "--yes"])
  expect(fs.readFileSync(fileIn(world), "utf8").match(/ally-record/g)).toHaveLength(5)
  expect(Object.keys(trust(world))).toHaveLength(5)
  expect(fs.readFileSync(`${fileIn(world)}.before-ally`, "utf8")).toBe(text)
  await world.json(["record", "disable"])
  expect(fs.readFileSync(fileIn(world), "utf8")).toBe(text)
  expect(fs.lstatSync(fileIn(world)).isSymbolicLink()).toBe(true)
})

test("a broken hooks.json is reported and left untouched, and nothing changes without consent", async ({ world }) => {
  expect(await world.failure(["record", "enable"])).toMatchObject({ code: "ConsentRequired" })
  expect(fs.existsSync(fileIn(world))).toBe(false)
  for (const [text, code] of [
    [`// mine\n${theirs}`, "HooksFileBroken"],
    ["[]", "HooksFileBroken"],
    [theirs.replace('"command",', '"webhook",'), "HooksNotLoaded"],
  ]) {
    fs.writeFileSync(fileIn(world), text)
    expect(await world.failure(["record", "enable", "--yes"])).toMatchObject({ code })
    expect(fs.readFileSync(fileIn(world), "utf8")).toBe(text)
  }
})

test("a hook added after ours keeps its trust, and a running Codex is no longer captured", async ({ world }) => {
  await world.json(["record", "enable", "--yes"])
  const running = await startTask(world)
  const document = JSON.parse(fs.readFileSync(fileIn(world), "utf8"))
  document.hooks.Stop.push(...JSON.parse(theirs).hooks.Stop)
  fs.writeFileSync(fileIn(world), JSON.stringify(document, null, "\t"))
  const entry = `\n[hooks.state."${fileIn(world)}:stop:1:0"]\ntrusted_hash = "sha256:theirs"\n`
  fs.appendFileSync(join(world.codexHome, "config.toml"), entry)
  await world.json(["record", "disable"])
  expect(fs.readFileSync(fileIn(world), "utf8")).toBe(`${theirs}\n`)
  expect(trust(world)).toEqual({ [`${fileIn(world)}:stop:0:0`]: { trusted_hash: "sha256:theirs" } })
  await running.prompt("too late")
  expect(await local(world).tasks()).toEqual([])
})

test("the hook works under an odd ALLY_HOME, and does no harm once that is gone", async ({ world }) => {
  const ALLY_HOME = join(world.root, `我的 "own" it's $HOME`)
  await world.json(["record", "enable", "--yes"], { env: { ALLY_HOME } })
  await world.codexExec("hello")
  expect(await local({ env: { ALLY_HOME } }).tasks()).toMatchObject([{ eventCount: 2 }])
  fs.rmSync(ALLY_HOME, { recursive: true })
  const before = fs.readdirSync(world.root)
  await fireHook(world, installedLine(world.codexHome), "x".repeat(1 << 20))
  expect(fs.readdirSync(world.root)).toEqual(before)
})
