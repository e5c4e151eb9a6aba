import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { afterEach, beforeEach, expect, it } from "vitest"
import { createWorld, type World } from "../support/world.ts"

let world: World
beforeEach(async () => void (world = await createWorld()))
afterEach(() => world.close())

const addShop = () => world.json(["assistant", "add", "shop", "--workspace", "."])
const assistants = async () => (await world.json(["assistant", "list"])).assistants

it("adds, extends and lists an assistant", async () => {
  const codexHome = join(world.allyHome, "assistants/shop")
  expect(await addShop()).toEqual({ name: "shop", workspaces: [world.workspace], codexHome })
  await world.json(["assistant", "add-workspace", "SHOP", "../blog"])
  await world.json(["assistant", "add-workspace", "shop", "~"])
  const workspaces = [world.workspace, world.otherWorkspace, world.home]
  expect(await assistants()).toEqual([{ name: "shop", workspaces, codexHome }])
  expect((await world.ally(["assistant", "list"])).stdout).toContain(`shop  ${world.workspace}`)
  expect(statSync(world.allyHome).mode & 0o777).toBe(0o700)
})

it("refuses a taken name, a bad name and a missing home, and adds nothing", async () => {
  await addShop()
  const add = (...args: Array<string>) => world.failure(["assistant", "add", "--workspace", ".", ...args])
  expect(await add("shop")).toMatchObject({ code: "AssistantExists", assistant: "shop" })
  expect(await add("../up")).toMatchObject({ code: "InvalidAssistantName" })
  expect(await add("blog", "--codex-home", "gone")).toMatchObject({ code: "CodexHomeMissing" })
  expect(await assistants()).toHaveLength(1)
})

it("takes in later changes to the user's set-up", async () => {
  const { codexHome } = await addShop()
  writeFileSync(join(world.codexHome, "AGENTS.md"), "Be brief.")
  await world.json(["assistant", "refresh", "shop"])
  expect(readFileSync(join(codexHome, "AGENTS.md"), "utf8")).toBe("Be brief.")
})

it("removes an assistant only with consent, and keeps its Codex home", async () => {
  const { codexHome } = await addShop()
  const remove = ["assistant", "remove", "shop"]
  expect(await world.failure(remove)).toMatchObject({ code: "ConsentRequired" })

  const asked = world.allyTerminal(remove)
  expect(await asked.waitFor("Go ahead?")).toContain("Ally will forget shop")
  asked.type("n")
  expect(await asked.exited).toBe(1)
  expect(await assistants()).toHaveLength(1)

  await world.json([...remove, "--yes"])
  expect(await assistants()).toEqual([])
  expect(existsSync(join(codexHome, "config.toml"))).toBe(true)
})

it("makes the first assistant for the current folder and says so", async () => {
  expect(await world.json(["threads"])).toEqual({ threads: [], unattached: 0 })
  const { stdout, stderr } = await world.ally(["new", "--no-open", "--json"])
  expect(stderr).toContain(`Made assistant shop for ${world.workspace}`)
  expect(JSON.parse(stdout)).toEqual({
    handle: expect.stringMatching(/^[a-z0-9]{4,6}$/),
    assistant: "shop",
    title: "",
    workspace: world.workspace,
    lastActiveAt: expect.stringMatching(/^\d{4}-.*Z$/),
    owner: "terminal",
    boundTo: [],
    attached: false,
    default: true,
    archived: false,
  })
})

it("starts no thread in a folder outside the workspaces until the user agrees", async () => {
  await addShop()
  const inBlog = { cwd: world.otherWorkspace }
  expect(await world.failure(["new"], inBlog)).toMatchObject({ code: "OutsideWorkspaces", folder: inBlog.cwd })
  expect(await world.json(["new", "--assistant", "shop"], inBlog)).toMatchObject({ workspace: world.workspace })

  const asked = world.allyTerminal(["new", "--no-open"], inBlog)
  await asked.waitFor("Go ahead?")
  asked.type("y")
  expect(await asked.exited).toBe(0)
  expect((await world.json(["threads"])).threads[0].workspace).toBe(world.otherWorkspace)
})

it("asks which assistant when the folder does not tell", async () => {
  await addShop()
  await world.json(["assistant", "add", "blog", "--workspace", world.otherWorkspace])
  const error = await world.failure(["threads"], { cwd: world.root })
  expect(error).toMatchObject({ code: "AmbiguousAssistant", candidates: ["blog", "shop"] })

  const { handle } = await world.json(["new"])
  expect(await world.json(["continue", handle], { cwd: world.root })).toMatchObject({ handle, assistant: "shop" })
  expect(await world.failure(["continue"], { cwd: world.root })).toMatchObject({ code: "AmbiguousAssistant" })
  expect(await world.failure(["continue", handle, "--assistant", "blog"])).toMatchObject({ code: "UnknownHandle" })
})

// The real `codex login` talks to OpenAI, so a script stands in for it.
it("keeps Codex's talk off stdout when it signs in under --json", async () => {
  const shop = await addShop()
  const codex = join(world.home, "codex")
  writeFileSync(codex, `#!/bin/sh\n[ "$1" = login ] && echo "Open this link" || echo "codex-cli 0.177.4"\n`, {
    mode: 0o755,
  })
  const { code, stdout, stderr } = await world.ally(["assistant", "login", "--json"], { env: { ALLY_CODEX: codex } })
  expect({ code, assistant: JSON.parse(stdout) }).toEqual({ code: 0, assistant: shop })
  expect(stderr).toContain("Open this link")
})

it.each(["start --detach --port 0", "new", "assistant add shop --workspace ."])(
  "records the assistant that `ally %s` makes after `record enable`",
  async (line) => {
    await world.json(["record", "enable", "--yes"])
    await world.json(line.split(" "))
    expect(await assistants()).toHaveLength(1)
    expect(await world.json(["sync", "status"])).toMatchObject({ notRecorded: [] })
  },
)
