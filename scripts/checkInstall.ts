/**
 * `npm run check:install [tarball|git]`: installs Ally into an empty prefix as a user would, uses it, and removes it.
 * The git URL gives the last commit, and the tarball gives the working tree.
 */
import assert from "node:assert/strict"
import { execFileSync } from "node:child_process"
import * as fs from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { fileURLToPath, pathToFileURL } from "node:url"
import manifest from "../package.json" with { type: "json" }
import { Feishu } from "../test/support/feishu.ts"
import { createWorld, eventually, type World } from "../test/support/world.ts"

const root = fileURLToPath(new URL("..", import.meta.url))

const run = (file: string, args: ReadonlyArray<string>, cwd: string): string =>
  execFileSync(file, args, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] }).trim()

const sources: Record<string, (scratch: string) => ReadonlyArray<string>> = {
  tarball: (scratch) => [join(scratch, run("npm", ["pack", "--silent", "--pack-destination", scratch], root))],
  git: () => ["--install-links", `git+${pathToFileURL(root).href}#${run("git", ["rev-parse", "HEAD"], root)}`],
}

const SHIPPED =
  /^(package\.json|(README|CHANGELOG)\.md|LICENSE|docs\/.+|dist\/[\w.-]+\.cjs|dist\/(web\/)?licences\.md|dist\/web\/.+\.gz)$/

const checkFiles = (folder: string): void => {
  const files = fs
    .readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((file) => !file.startsWith("node_modules") && fs.statSync(join(folder, file)).isFile())
  const strays = files.filter((file) => !SHIPPED.test(file))
  assert.deepEqual(strays, [])
  const read = (file: string): string => fs.readFileSync(join(folder, "dist", file), "utf8")
  assert.match(read("licences.md"), /^## effect .*\n\nMIT License/m)
  assert.match(read("licences.md"), /^## @larksuiteoapi\/node-sdk /m)
  assert.match(read("web/licences.md"), /^## react-dom /m)
}

const checkPage = async (url: string): Promise<void> => {
  const page = await (await fetch(new URL("/", url))).text()
  const assets = page.match(/\/assets\/[^"]+/g) ?? []
  assert.ok(
    assets.some((path) => path.endsWith(".js")),
    `No script in the page at ${new URL(url).origin}`,
  )
  for (const path of assets) assert.ok((await (await fetch(new URL(path, url))).text()).length > 0, path)
}

/** The bot is on the long connection, which is what loads the bundle of Feishu's SDK. */
const takeThreadToChat = async (world: World, feishu: Feishu): Promise<void> => {
  await world.json(["assistant", "add", "shop", "--workspace", world.workspace])
  await world.json(["feishu", "connect", "--app-id", feishu.appId, "--domain", feishu.url, "--language", "en"], {
    env: { FEISHU_APP_SECRET: feishu.appSecret },
  })
  await world.json(["feishu", "allow", "ou_author", "--yes"])
  await world.json(["record", "enable", "--yes"])

  const terminal = world.allyTerminal(["new"])
  await terminal.submit("Why is checkout slow?")
  await terminal.waitFor(/echo: Why is checkout slow\?\s+Worked for/)
  await eventually(async () => assert.equal((await world.json(["status"])).assistants[0].feishu.state, "connected"))

  const chat = feishu.privateChat("ou_author")
  await chat.ask("/takeover")
  await chat.ask("改成一次查询", { expect: "echo: 改成一次查询" })
  assert.deepEqual((await world.model.request("改成一次查询")).userTexts, ["Why is checkout slow?", "改成一次查询"])
  await eventually(async () => assert.equal((await world.json(["tasks", "--search", "查询"])).tasks.length, 1))
}

const check = async (name: string): Promise<void> => {
  const source = sources[name]
  assert.ok(source, `Expected ${Object.keys(sources).join(" or ")}, and got ${name}`)
  const scratch = fs.mkdtempSync(join(tmpdir(), "ally-install-"))
  const prefix = join(scratch, "prefix")
  const npm = (...args: ReadonlyArray<string>) =>
    run("npm", [...args, "--global", "--prefix", prefix, "--no-audit", "--no-fund"], scratch)
  const [world, feishu] = await Promise.all([createWorld(), Feishu.start()])
  try {
    console.log(`${name}: ${npm("install", ...source(scratch))}`)
    checkFiles(join(prefix, "lib/node_modules", manifest.name))
    const program = join(prefix, "bin/ally")
    assert.equal((await world.run(program, ["--version"])).stdout, `${manifest.version}\n`)
    world.useProgram(program)

    await takeThreadToChat(world, feishu)
    await checkPage((await world.json(["status"])).deskUrl)
    const address = /http:\/\/127\.0\.0\.1:\d+/
    const server = world.allyTerminal(["server", "start", "--port", "0"])
    await checkPage(address.exec(await server.waitFor(address))?.[0] ?? "")
    await world.json(["stop", "--force"])
    await server.kill()

    npm("uninstall", manifest.name)
    await world.codexExec("Does Codex still work?")
    assert.ok(fs.existsSync(join(world.allyHome, "spool/gone")), "The hooks did not notice that Ally was removed")
    console.log(`${name}: took a thread to a chat, served both pages, and left Codex working when removed`)
  } finally {
    await world.close()
    await feishu.close()
    fs.rmSync(scratch, { recursive: true, force: true })
  }
}

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(sources)) await check(name)
