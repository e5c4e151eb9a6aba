// Set-up and the record, through the desk alone.
import { execFileSync } from "node:child_process"
import { afterAll, beforeAll, expect, it } from "vitest"
import { seriousFaults, startBrowser } from "../support/browser.ts"
import { signedInDevice } from "../support/devices.ts"
import { eventually } from "../support/eventually.ts"
import { startServer } from "../support/server.ts"

let server, api, laptop, browser, page
beforeAll(async () => {
  ;[server, browser] = await Promise.all([startServer("sqlite"), startBrowser()])
  api = await server.addUser("author")
  laptop = await signedInDevice(server, "author")
  page = await browser.open((await laptop.json(["desk", "--no-open"])).deskUrl)
})
afterAll(async () => {
  await browser.close()
  await laptop.close()
  await server.stop()
})

const visit = (name) => page.getByRole("navigation").getByRole("link", { name }).click()
const press = (name) => page.getByRole("main").getByRole("button", { name, exact: true }).click()
const inDialog = (name) => page.getByRole("dialog").getByRole("button", { name, exact: true }).click()
const agree = async (name) => {
  expect(await seriousFaults(page)).toEqual([])
  await inDialog(name)
  await page.getByRole("dialog").waitFor({ state: "hidden" })
}

it("records, syncs, shares, revokes and excludes, each after its plan", async () => {
  const team = await api.post("/teams", { name: "core" })
  const seenByTeam = async () => (await api.get(`/tasks?team=${team.id}`)).tasks.map(({ title }) => title)
  const ask = async (text) => (await laptop.startTask()).turn(text)

  await visit("Sync")
  await press("Start recording")
  await agree("Start recording")
  await press("Turn sync on")
  await page.getByLabel("What your other devices call").fill("笔记本")
  await inDialog("Review")
  await page.getByText("Whoever runs the server can read").waitFor()
  expect((await api.get("/devices")).devices).toEqual([])
  await agree("Turn sync on")
  await ask("private <b>work</b>")
  await page.locator("dl > div", { hasText: "Acked2" }).waitFor()
  expect(await seriousFaults(page)).toEqual([])

  await visit("Projects")
  await press("Share")
  await page.getByRole("combobox").selectOption("core")
  await inDialog("Review")
  await page.getByText("People who join the team later").waitFor()
  await agree("Share")
  await ask("shared work")
  await eventually(async () => expect(await seenByTeam()).toEqual(["shared work"]))
  await press("Revoke")
  await agree("Revoke")
  expect(await seenByTeam()).toEqual([])
  await press("Exclude")
  await agree("Exclude")
  await ask("excluded work")
  expect(await laptop.titles("--local")).toEqual(["shared work", "private <b>work</b>"])

  await visit("Journal")
  await page.getByRole("searchbox").fill("private")
  await page.locator("mark").first().click()
  await page.getByText("echo: private <b>work</b>").waitFor()
  expect(await seriousFaults(page)).toEqual([])
  await page.goBack()
  expect(await page.getByRole("searchbox").inputValue()).toBe("private")
  expect(page.faults).toEqual([])
})

it("excludes a task after asking, and then promises no answer", async () => {
  await (await laptop.startTask({ cwd: laptop.otherWorkspace })).prompt("still open")
  await visit("Journal")
  await page.getByRole("link", { name: /still open/ }).click()
  await page.getByText("No answer yet").waitFor()
  await press("Exclude")
  await page.getByText("what still waits is not sent").waitFor()
  await agree("Exclude")
  await page.getByText("This task is excluded").waitFor()
  expect(await page.getByText("No answer yet").count()).toBe(0)
})

it("acts on the project in a row, though its folder has since become part of a repository", async () => {
  const [team] = (await api.get("/teams")).teams
  const seenByTeam = async () => (await api.get(`/tasks?team=${team.id}`)).tasks.map(({ title }) => title).sort()
  const shareAndAsk = async (cwd, text) => {
    await laptop.json(["share", "project", cwd, "--team", team.name, "--yes"])
    await (await laptop.startTask({ cwd })).turn(text)
    await laptop.sync()
  }
  const [outer, inner] = [laptop.folder("outer"), laptop.folder("outer/inner")]
  await shareAndAsk(inner, "inner work")
  execFileSync("git", ["init", "--quiet", outer])
  await shareAndAsk(outer, "outer work")
  await eventually(async () => expect(await seenByTeam()).toEqual(["inner work", "outer work"]))

  await visit("Projects")
  const row = (alias) => page.getByRole("listitem").filter({ has: page.getByText(alias, { exact: true }) })
  const inRow = (name) => row("inner").getByRole("button", { name, exact: true }).click()
  await inRow("Revoke")
  await agree("Revoke")
  expect(await seenByTeam()).toEqual(["outer work"])
  await inRow("Share")
  await inDialog("Review")
  await page.getByText("the project's alias “inner”").waitFor()
  await inDialog("Cancel")
  await inRow("Exclude")
  await agree("Exclude")
  await row("inner").getByText("Excluded").waitFor()
  expect(await row("outer").getByText("Excluded").count()).toBe(0)
  expect(await laptop.json(["record", "include", "--project", inner])).toMatchObject({ excluded: false })
})

it("adds an assistant, whose home is recorded too, and names a missing folder", async () => {
  await page.getByRole("navigation").getByRole("button", { name: "Add assistant" }).click()
  await page.getByLabel("Name").fill("Blog")
  await page.getByLabel("Folder that it works in").fill("~/nowhere")
  await inDialog("Add assistant")
  await page.getByText(`There is no folder at ${laptop.home}/nowhere`).waitFor()
  await page.getByLabel("Folder that it works in").fill(` "${laptop.otherWorkspace}" `)
  await inDialog("Add assistant")
  await page.waitForURL(/assistants\/blog/)
  expect((await laptop.json(["assistant", "list"])).assistants).toMatchObject([{ workspaces: [laptop.otherWorkspace] }])
  expect((await laptop.json(["sync", "status"])).notRecorded).toEqual([])
})
