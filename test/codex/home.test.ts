import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import { expect, layer } from "@effect/vitest"
import * as ConfigProvider from "effect/ConfigProvider"
import * as Effect from "effect/Effect"
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { parse } from "smol-toml"
import { isServed } from "../../src/codex/controlSocket.ts"
import { refreshHome, userCodexHome } from "../../src/codex/home.ts"
import { scopedWorld } from "./harness.ts"

const homes = Effect.map(scopedWorld, (world) => ({ world, from: world.codexHome, to: join(world.root, "assistant") }))

const write = (home: string, files: Record<string, string>) => {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(home, name)), { recursive: true })
    writeFileSync(join(home, name), text)
  }
}
const read = (home: string, name: string) => readFileSync(join(home, name), "utf8")
const configOf = (home: string) => parse(read(home, "config.toml"))
const skill = (name: string) => `---\nname: ${name}\ndescription: About ${name}\n---\nSteps\n`

layer(NodeFileSystem.layer, { excludeTestServices: true })("an assistant's home", (it) => {
  it.scoped("the user's own is CODEX_HOME, or else ~/.codex", () =>
    Effect.gen(function* () {
      const world = yield* scopedWorld
      const load = (settings: object) => ConfigProvider.fromJson(settings).load(userCodexHome)
      expect(yield* load({ CODEX_HOME: "/elsewhere/" })).toBe("/elsewhere")
      expect(yield* load({ CODEX_HOME: "" })).toBe(world.codexHome)
      expect(yield* load({})).toBe(world.codexHome)
    }),
  )

  it.scoped("gives Codex the user's instructions and skills, and none of their login or threads", () =>
    Effect.gen(function* () {
      const { world, from, to } = yield* homes
      yield* Effect.promise(() => world.codexExec("an earlier thread"))
      write(world.root, { "dotfiles/on/SKILL.md": skill("linked-on"), "dotfiles/off/SKILL.md": skill("linked-off") })
      write(from, {
        "auth.json": "{}",
        "AGENTS.md": "Answer in haiku.",
        "prompts/base.md": "You are the user's own base prompt.",
        "rules/default.rules": 'prefix_rule(pattern = ["shutdown"], decision = "forbidden")',
        "skills/on/SKILL.md": skill("plain-on"),
        "skills/off/SKILL.md": skill("plain-off"),
        "config.toml": `\uFEFFmodel_instructions_file = "prompts/base.md"\r\nsqlite_home = "${from}"\r\n${world.config}
          [[skills.config]]\npath = "~/.codex/skills/off/SKILL.md"\nenabled = false
          [[skills.config]]\npath = "${world.root}/dotfiles/off/SKILL.md"\nenabled = false`,
      })
      symlinkSync(join(world.root, "dotfiles"), join(from, "skills/linked"))
      symlinkSync("..", join(from, "skills/on/circle"))
      symlinkSync("nowhere", join(from, "skills/dead"))

      yield* refreshHome({ from, to })

      expect(readdirSync(to).sort()).toEqual(["AGENTS.md", "ally-seed.json", "config.toml", "rules", "skills"])
      expect(statSync(join(to, "config.toml")).mode & 0o777).toBe(0o600)
      expect(configOf(to)).not.toHaveProperty("sqlite_home")
      yield* Effect.promise(() => world.codexExec("hello", { home: to }))
      const sent = JSON.stringify(world.model.requests.at(-1)?.body)
      for (const text of ["Answer in haiku.", "own base prompt", "plain-on", "linked-on"]) expect(sent).toContain(text)
      for (const text of ["plain-off", "linked-off"]) expect(sent).not.toContain(text)
    }),
  )

  it.scoped("a bare codex there starts no daemon", () =>
    Effect.gen(function* () {
      const { world, from, to } = yield* homes
      write(from, { "config.toml": world.config.replace("daemon_auto_start = false", "daemon_auto_start = true") })
      yield* refreshHome({ from, to })
      expect(configOf(to)).toMatchObject({ features: { daemon_auto_start: false } })
      const terminal = world.codexTerminal([], to)
      yield* Effect.promise(() => terminal.submit("hello").then(() => terminal.waitFor("echo: hello")))
      expect(yield* isServed(to)).toBe(false)
    }),
  )

  it.scoped("starts empty for a user who has never run Codex", () =>
    Effect.gen(function* () {
      const { world, to } = yield* homes
      yield* refreshHome({ from: join(world.root, "absent"), to })
      expect(configOf(to)).toEqual({ features: { daemon_auto_start: false } })
    }),
  )

  it.scoped("refresh takes the user's changes and keeps what Codex wrote", () =>
    Effect.gen(function* () {
      const { from, to } = yield* homes
      const off = (name: string) => `[[skills.config]]\nname = "${name}"\nenabled = false\n`
      write(from, {
        "config.toml": `model = "a"\nmodel_verbosity = "low"\n[mcp_servers.old]\ncommand = "old"
          [projects."/first"]\ntrust_level = "trusted"`,
      })
      yield* refreshHome({ from, to })
      write(to, {
        "config.toml": `${read(to, "config.toml").replace('"low"', '"high"')}
          [mcp_servers.old.tools.search]\napproval_mode = "approve"
          [projects."/own"]\ntrust_level = "trusted"\n[hooks.state.stop]\ntrusted_hash = "sha256:1"\n${off("own")}`,
      })
      write(from, {
        "config.toml": `model = "b"\nmodel_verbosity = "low"
          [mcp_servers.new]\ncommand = "new"\nstartup_timeout_sec = 5.0\nstartup_timeout_ms = 5\n${off("user")}`,
      })

      yield* refreshHome({ from, to })

      expect(configOf(to)).toEqual({
        model: "b",
        model_verbosity: "high",
        mcp_servers: { new: { command: "new", startup_timeout_sec: 5, startup_timeout_ms: 5 } },
        projects: { "/own": { trust_level: "trusted" } },
        hooks: { state: { stop: { trusted_hash: "sha256:1" } } },
        skills: { config: ["user", "own"].map((name) => ({ name, enabled: false })) },
        features: { daemon_auto_start: false },
      })
      expect(read(to, "config.toml")).toContain("startup_timeout_sec = 5.0\nstartup_timeout_ms = 5\n")

      const commented = `# A note\n${read(to, "config.toml")}`
      write(to, { "config.toml": commented })
      yield* refreshHome({ from, to })
      expect(read(to, "config.toml")).toBe(commented)
    }),
  )

  it.scoped("refresh follows the user's files, but never over an edit made in the assistant's home", () =>
    Effect.gen(function* () {
      const { from, to } = yield* homes
      write(from, { "AGENTS.md": "1", "skills/changed/SKILL.md": "1", "skills/removed/SKILL.md": "1" })
      yield* refreshHome({ from, to })
      write(to, { "AGENTS.md": "own", "skills/own/SKILL.md": "own" })
      write(from, { "AGENTS.md": "2", "skills/changed/SKILL.md": "2", "skills/added/SKILL.md": "2" })
      rmSync(join(from, "skills/removed"), { recursive: true })

      expect(yield* refreshHome({ from, to })).toEqual({ kept: ["AGENTS.md"] })

      expect(read(to, "AGENTS.md")).toBe("own")
      expect(["changed", "added", "own"].map((name) => read(to, `skills/${name}/SKILL.md`))).toEqual(["2", "2", "own"])
      expect(existsSync(join(to, "skills/removed/SKILL.md"))).toBe(false)
    }),
  )

  it.scoped("a broken config.toml on either side is named, is not quoted, and changes nothing", () =>
    Effect.gen(function* () {
      const { world, from, to } = yield* homes
      const broken = 'token = "private"\nmodel =\n'
      write(from, { "config.toml": broken, "AGENTS.md": "new" })
      const error = yield* Effect.flip(refreshHome({ from, to }))
      expect(error).toMatchObject({ _tag: "CodexConfigInvalid", path: join(from, "config.toml"), line: 2 })
      expect(JSON.stringify(error)).not.toContain("private")
      expect(existsSync(to)).toBe(false)

      write(from, { "config.toml": world.config })
      write(to, { "config.toml": broken })
      expect(yield* Effect.flip(refreshHome({ from, to }))).toMatchObject({ path: join(to, "config.toml") })
      expect(readdirSync(to)).toEqual(["config.toml"])
      expect(read(to, "config.toml")).toBe(broken)
    }),
  )

  it.scoped("the user's own home is left as it is", () =>
    Effect.gen(function* () {
      const { from, to } = yield* homes
      write(from, { "config.toml": "# Mine" })
      symlinkSync(from, to)
      yield* refreshHome({ from, to })
      expect(readdirSync(from)).toEqual(["config.toml"])
      expect(read(from, "config.toml")).toBe("# Mine")
    }),
  )
})
