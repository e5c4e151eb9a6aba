import { once } from "node:events"
import * as fs from "node:fs"
import { type AddressInfo, createServer } from "node:net"
import { join } from "node:path"
import { expect } from "vitest"
import { launchdPlist } from "../../src/cli/host/serviceFiles.ts"
import { test } from "../support/fixtures.ts"
import { missing } from "../support/programs.ts"
import { installSystemctl } from "../support/systemd.ts"
import { eventually, isAlive, type World } from "../support/world.ts"

const AWKWARD = `我的 "home" it's 100%h $HOME \\ <&>`
const KEY = `sk-密钥 'a' "b" $HOME %n`

async function addAssistantWithKey(world: World) {
  const config = world.config.replace("[model_providers.scripted]", '$&\nenv_key = "SHOP_KEY"')
  fs.writeFileSync(join(world.codexHome, "config.toml"), config)
  return world.json(["assistant", "add", "shop", "--workspace", world.workspace])
}

async function doctor(world: World, env = {}) {
  const { stdout } = await world.ally(["doctor", "--json"], { env })
  expect(stdout).not.toMatch(/sk-|hunter2|127\.0\.0\.1|lost\.pem/)
  return Object.fromEntries(JSON.parse(stdout).checks.map(({ name, status, detail }) => [name, `${status}: ${detail}`]))
}

test("the service carries what Codex needs, and never fights a command", { timeout: 180_000 }, async ({ world }) => {
  const systemd = installSystemctl(world)
  world.env.ALLY_HOME = join(world.home, AWKWARD)
  await addAssistantWithKey(world)
  const env = { SHOP_KEY: KEY, no_proxy: "a b", UNRELATED: "private" }
  expect(await world.failure(["service", "install", "--yes"])).toMatchObject({ code: "ProviderKeyMissing" })
  const { plan } = await world.failure(["service", "install"], { env })
  expect(plan).toMatch(/PATH.*no_proxy, SHOP_KEY\./)
  expect(plan).not.toContain("sk-")
  expect(fs.existsSync(join(world.home, ".config"))).toBe(false)

  const before = await world.json(["start", "--detach"])
  const { file, script } = await world.json(["service", "install", "--yes", "--port", "0"], { env })
  expect(isAlive(before.pid)).toBe(false)
  expect(systemd.calls()).toEqual(expect.arrayContaining(["daemon-reload", "enable", "start"]))
  expect(fs.statSync(script).mode & 0o777).toBe(0o600)
  expect(fs.readFileSync(script, "utf8")).not.toContain("UNRELATED")
  expect(fs.readFileSync(file, "utf8")).not.toContain("sk-")
  if (process.platform === "linux" && !missing.includes("systemd-analyze")) {
    expect(await world.run("systemd-analyze", ["verify", file])).toEqual({ code: 0, stdout: "", stderr: "" })
  }

  await world.json(["stop"])
  await eventually(() => systemd.calls().at(-1) === "exit 0")
  // This terminal has no key, so the turn works only if the command has started the service.
  const terminal = world.allyTerminal(["new"])
  await terminal.submit("hello")
  await terminal.waitFor(/echo: hello\s+Worked for/)
  await terminal.kill()
  expect(await doctor(world, env)).toMatchObject({
    Host: expect.stringContaining("as a service"),
    "Host's proxy": "ok: Has no_proxy",
    "Provider key (shop)": "ok: Has SHOP_KEY",
  })

  await world.json(["stop"])
  const { pid } = await world.json(["start", "--detach", "--port", "0"])
  expect(await world.run("/bin/sh", [script])).toMatchObject({ code: 0 })
  expect(await world.json(["status"])).toMatchObject({ pid })
  await world.json(["stop"])

  await world.json(["start", "--detach"])
  expect(await world.json(["service", "uninstall", "--yes"])).toEqual({ removed: true })
  expect([file, script].filter(fs.existsSync)).toEqual([])
  expect(await world.json(["status"])).toMatchObject({ running: false })
  expect(await world.json(["service", "uninstall"])).toEqual({ removed: false })
})

test("without a manager, installing changes nothing and commands still get a host", async ({ world }) => {
  const systemd = installSystemctl(world)
  const { script } = await world.json(["service", "install", "--yes"])
  await world.json(["stop"])
  systemd.goAway()
  const written = fs.readFileSync(script, "utf8")
  expect((await world.failure(["service", "install", "--yes", "--keep-awake"])).message).toContain("No medium found")
  expect(fs.readFileSync(script, "utf8")).toBe(written)
  const { code, stderr } = await world.ally(["start", "--detach"])
  expect(stderr).toContain("systemd did not start the service")
  expect(code).toBe(0)
})

test("a real parser reads the property list", async ({ world }) => {
  const read = "import json, plistlib, sys; print(json.dumps(plistlib.loads(sys.stdin.buffer.read())))"
  const { stdout } = await world.run("python3", ["-c", read], { stdin: launchdPlist("local.ally", `/${AWKWARD}`) })
  expect(JSON.parse(stdout)).toMatchObject({
    Label: "local.ally",
    ProgramArguments: ["/bin/sh", `/${AWKWARD}`],
    KeepAlive: { SuccessfulExit: false },
  })
})

test("the doctor judges the host's environment, not the terminal's, and prints no value", async ({ world }) => {
  const { codexHome } = await addAssistantWithKey(world)
  const proxy = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1")
  await once(proxy, "listening")
  const HTTPS_PROXY = `http://colleague:hunter2@127.0.0.1:${(proxy.address() as AddressInfo).port}`
  const codex = join(world.folder("bin"), "codex")
  fs.symlinkSync(world.env.ALLY_CODEX, codex)
  await world.json(["start", "--detach"], { env: { HTTPS_PROXY, SSL_CERT_FILE: "lost.pem", ALLY_CODEX: codex } })
  expect(await doctor(world, { SHOP_KEY: KEY })).toMatchObject({
    "Host's PATH": expect.stringMatching(/^ok/),
    "Host's proxy": expect.stringMatching(/^note.*differ in HTTPS_PROXY/),
    "Host's CA": expect.stringMatching(/^failed.*SSL_CERT_FILE/),
    "Provider key (shop)": expect.stringMatching(/^failed: The host lacks SHOP_KEY/),
  })

  await once(proxy.close(), "close")
  fs.rmSync(codex)
  fs.writeFileSync(join(codexHome, ".env"), "SHOP_KEY=sk-1\n")
  expect(await doctor(world)).toMatchObject({
    Codex: expect.stringMatching(/^ok/),
    "Host's PATH": expect.stringMatching(/^failed/),
    "Host's proxy": expect.stringMatching(/^failed: No proxy answers/),
    "Provider key (shop)": expect.stringMatching(/^ok/),
  })
})
