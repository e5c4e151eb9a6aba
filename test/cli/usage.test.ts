import { existsSync } from "node:fs"
import { afterAll, beforeAll, expect, it } from "vitest"
import manifest from "../../package.json" with { type: "json" }
import { createWorld, type World } from "../support/world.ts"

let world: World
beforeAll(async () => void (world = await createWorld()))
afterAll(() => world.close())

const listed = (help: string) => Array.from(help.matchAll(/^ {2}([a-z-]+) {2}/gm), ([, name]) => name)

it("leads the help with new, continue, attach and threads", async () => {
  const { code, stdout } = await world.ally(["--help"])
  expect(code).toBe(0)
  expect(listed(stdout).slice(0, 4)).toEqual(["new", "continue", "attach", "threads"])
  expect((await world.ally([])).stdout).toBe(stdout)
  expect((await world.ally(["help"])).stdout).toBe(stdout)
})

it("gives every command a short plain help, and touches nothing", async () => {
  const check = async (path: Array<string>) => {
    const { code, stdout } = await world.ally([...path, "--help"])
    expect(code).toBe(0)
    expect(stdout).toContain(["Usage: ally", ...path].join(" "))
    expect(stdout).not.toContain("\x1b")
    expect(stdout).not.toMatch(/This setting|user-defined|true or false|\n\n\n/)
    if (stdout.includes("<command> [options]")) for (const name of listed(stdout)) await check([...path, name])
  }
  await check([])
  expect(existsSync(world.allyHome)).toBe(false)
}, 240_000)

it("describes options and arguments", async () => {
  const { stdout } = await world.ally(["assistant", "add", "--help"])
  expect(stdout).toMatch(/Usage: ally assistant add NAME .*--workspace DIR.* \[--codex-home DIR\]/)
  expect(stdout).toMatch(/--codex-home DIR +Use this/)
})

it("prints the version", async () => {
  for (const word of ["--version", "-V", "version"])
    expect((await world.ally([word])).stdout).toBe(`${manifest.version}\n`)
})

it("takes help as a word in a group too", async () => {
  expect((await world.ally(["feishu", "help", "pair"])).stdout).toContain("Usage: ally feishu pair")
})

it.each([
  ["thraeds", 'Unknown command "thraeds". Did you mean threads?'],
  ["sync disable", 'Unknown command "disable". Use one of: enable, status, now, pause, resume.'],
  ["new --titel x", "Unknown option --titel. Did you mean --title?"],
  ["archive --al", "Unknown option --al"],
  ["new --title", "--title needs a value"],
  ["new --title --no-open", "--title needs a value"],
  ["new --title a --title b", "--title was given twice"],
  ["threads --all=no", "--all takes no value"],
  ["rename a2bc", "Missing argument <TITLE>"],
  ["rename a2bc two words", 'Unexpected argument "words". Put quotes'],
  ["tasks 登录", 'Unexpected argument "登录". A value follows an option, such as --search.'],
  ["logout me", 'Unexpected argument "me". See'],
  ["continue a2bc --thread a2bc", "not both"],
  ["feishu set --language fr", "--language must be zh or en"],
  ["tasks --limit 1e1", "--limit must be a whole number from 1 to 200"],
  ["team invite core --days 31d", "--days must be a whole number from 1 to 30"],
  ["start --port 70000", "--port must be a whole number from 0 to 65535"],
  ["start --webhook-port x", "--webhook-port must be a whole number from 0 to 65535"],
  ["attach", "exactly one of"],
  ["attach --last --all", "exactly one of"],
])("refuses `ally %s` in one line, with exit code 2", async (line, words) => {
  const { code, stdout, stderr } = await world.ally(line.split(" "))
  expect(stderr).toContain(words)
  expect(stderr).toMatch(/^[^\n]+ --help`\.\n$/)
  expect({ code, stdout }).toEqual({ code: 2, stdout: "" })
})

it("reports wrong usage as JSON when asked", async () => {
  const { code, stdout } = await world.ally(["--json", "threads", "--nope"])
  expect(code).toBe(2)
  expect(JSON.parse(stdout).error).toMatchObject({ code: "WrongUsage", message: expect.stringContaining("--nope") })
})
