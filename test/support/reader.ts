// A server with an author, and browsers that are signed in to its reader.
import type { Page } from "playwright-core"
import { startBrowser } from "./browser.ts"
import { type Api, enrol, newId, startServer } from "./server.ts"
import { makeTeam, shareProject, signUp } from "./teams.ts"

export async function startReader(flags: ReadonlyArray<string> = []) {
  const [server, browser] = await Promise.all([startServer("sqlite", flags), startBrowser()])
  const author = await server.addUser("author")
  const firstTeam = await makeTeam(author)
  const mate = await signUp(author, firstTeam, "mate")

  /** With a session that exists, which spares hashing a password. */
  const open = async (as: Api | undefined, path: string, options: Parameters<typeof browser.open>[1] = {}) => {
    const cookie = {
      name: "ally_session",
      domain: "127.0.0.1",
      path: "/v1",
      expires: -1,
      httpOnly: true,
      secure: false,
    }
    const cookies = as?.token ? [{ ...cookie, value: as.token, sameSite: "Strict" as const }] : []
    return browser.open(server.url + path, { storageState: { cookies, origins: [] }, ...options })
  }

  /** A new team of the two, and a new device of the author whose project goes to it. */
  const sharedProject = async () => {
    const team = await makeTeam(author, mate)
    const device = await enrol(author)
    const event = await shareProject(device, team)
    return { team, device, event, say: (fields: object) => device.upload(event(fields)) }
  }
  return { server, author, mate, open, sharedProject, stop: () => Promise.all([browser.close(), server.stop()]) }
}

/** The fields of a prompt and its answer. */
export const turnOf = (task: string, turnOrder: number, prompt: string, answer: string) => {
  const turn = { task, turn: newId(), turnOrder }
  return [
    { ...turn, text: prompt },
    { ...turn, kind: "answer", text: answer },
  ]
}

export const sees = (page: Page, text: string | RegExp) => page.getByText(text).first().waitFor()

export const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).first().click()

/** Presses the open dialog's button, and waits until the dialog has gone. */
export async function agree(page: Page, name: string) {
  await page.getByRole("dialog").getByRole("button", { name, exact: true }).click()
  await page.getByRole("dialog").waitFor({ state: "detached" })
}
