import { mkdirSync, readdirSync, readFileSync, statSync } from "node:fs"
import { connect } from "node:net"
import { dirname, join } from "node:path"
import { text as readText } from "node:stream/consumers"
import { fromMarkdown } from "mdast-util-from-markdown"
import { describe, expect, it } from "vitest"
import { startCuttingProxy } from "../support/cuttingProxy.ts"
import { signedInDevice } from "../support/devices.ts"
import { engines } from "../support/postgres.ts"
import { enrol, newId } from "../support/server.ts"
import { makeTeam, shareProject, signUp } from "../support/teams.ts"
import { closing, ownServer, person } from "./syncing.ts"

const linesOf = (text) =>
  text
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line))

describe.each(engines)("export on %s", (engine) => {
  it("gives every event once and in turn order, and is cut off, not ended, when access ends", async () => {
    const server = await ownServer(engine)
    const author = await server.addUser("author")
    const team = await makeTeam(author)
    const [reader, device] = [await signUp(author, team, "reader"), await enrol(author)]
    const shared = await shareProject(device, team)
    const long = Array.from({ length: 450 }, (_, at) => shared({ text: `${at} ${"长".repeat(20_000)}` }))
    for (let at = 0; at < long.length; at += 15) await device.upload(...long.slice(at, at + 15))
    for (const _ of [1, 2]) await device.upload(...Array.from({ length: 100 }, () => shared({ task: newId() })))
    await device.upload(device.event({ task: newId(), text: "private" }))

    const phone = closing(await signedInDevice(server, "reader"))
    const lines = linesOf((await phone.ally(["export", "--team", team])).stdout)
    expect(new Set(lines.map(({ id }) => id)).size).toBe(650)
    expect(lines.filter(({ task }) => task === device.task).map(({ turn, text }) => [turn, text])).toEqual(
      long.map(({ text }, at) => [at + 1, text]),
    )

    // The body is far larger than the socket's buffers, so the server is still at work.
    const unread = await fetch(`${server.url}/v1/export?team=${team}`, {
      headers: { authorization: `Bearer ${reader.token}` },
    })
    await author.delete(`/teams/${team}/members/${reader.id}`)
    await expect(unread.text()).rejects.toThrow("terminated")
  })
})

it("fails an export that a proxy cuts short and ends cleanly, wherever the cut is, and leaves no file", async () => {
  const server = await ownServer("sqlite")
  const device = await enrol(await server.addUser("author"))
  // A text may quote the last line of an earlier export.
  const quoted = `<!-- end ${newId()} -->\n`
  await device.upload(device.event({ text: `${quoted}😀` }), device.event())
  const proxy = closing(await startCuttingProxy(server.url))
  const phone = closing(await signedInDevice(proxy, "author"))
  const file = join(phone.root, "exports", "all")
  mkdirSync(dirname(file))

  for (const [format, cut] of [
    ["jsonl", () => ""],
    ["jsonl", (body) => body.slice(0, body.indexOf("\n") + 1)],
    ["jsonl", (body) => body.slice(0, -1)],
    ["markdown", (body) => body.slice(0, body.indexOf(quoted) + quoted.length)],
  ]) {
    proxy.cutExports(cut)
    expect(await phone.failure(["export", "--format", format, "--output", file])).toMatchObject({
      code: "ExportCutShort",
    })
  }
  expect(readdirSync(dirname(file))).toEqual([])

  proxy.cutExports((body) => body)
  expect((await phone.ally(["export", "--format", "markdown"])).stdout).toMatch(/😀[^]*prompt 2\n```\n\n$/)
})

it("ends an export with its mark, even an empty one over HTTP/1.0, which nginx speaks by default", async () => {
  const server = await ownServer("sqlite")
  const { token } = await server.addUser("author")
  const socket = connect(Number(new URL(server.url).port), "127.0.0.1")
  socket.write(`GET /v1/export?format=markdown HTTP/1.0\r\nAuthorization: Bearer ${token}\r\n\r\n`)
  expect(await readText(socket)).toMatch(/^HTTP\/1.1 200 [^]*x-ally-export: (\w+)[^]*\r\n\r\n<!-- end \1 -->\n$/)
})

it("writes the journal and the server alike, keeps text as text, and replaces no file", async () => {
  const { laptop } = await person(await ownServer("sqlite"))
  const [prompt, answer] = ["<img src=x> # 标题", "```\n# not a heading\n![a](https://example.com/a.png)"]
  await (await laptop.startTask()).turn(prompt, answer)
  await laptop.sync()

  const essence = ({ events }) => events.map(({ task, id, turn, text }) => ({ task, id, turn, text }))
  const remote = essence(await laptop.json(["export"]))
  expect(remote.map(({ text }) => text)).toEqual([prompt, answer])
  expect(essence(await laptop.json(["export", "--local"]))).toEqual(remote)

  const file = join(laptop.root, "out.md")
  await laptop.json(["export", "--format", "MD", "--output", file])
  const { children } = fromMarkdown(readFileSync(file, "utf8"))
  expect(children[0].children).toMatchObject([{ type: "text", value: prompt }])
  expect(children.filter(({ type }) => type === "code").map(({ value }) => value)).toEqual([prompt, answer])
  expect(statSync(file).mode & 0o777).toBe(0o600)
  expect((await laptop.failure(["export", "--output", file])).message).toContain("exists")
})
