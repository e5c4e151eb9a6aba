// Teams and shares through the plain-JSON callers of server.ts.
import { type Api, apiCaller, type enrol, newId, PASSWORD } from "./server.ts"

type Device = Awaited<ReturnType<typeof enrol>>

export const invite = (inviter: Api, team: string) => inviter.post(`/teams/${team}/invites`, {})

export const admit = async (inviter: Api, team: string, member: Api) =>
  member.post("/invites/join", { code: (await invite(inviter, team)).code })

/** Gives the new team's id. */
export async function makeTeam(owner: Api, ...members: ReadonlyArray<Api>): Promise<string> {
  const { id } = await owner.post("/teams", { name: `team ${newId().slice(0, 6)}` })
  for (const member of members) await admit(owner, id, member)
  return id
}

/** A new account in the team, signed in. */
export async function signUp(inviter: Api, team: string, name: string) {
  const { code } = await invite(inviter, team)
  const { token, user } = await apiCaller(inviter.url).post("/invites/sign-up", { code, name, password: PASSWORD })
  return { ...apiCaller(inviter.url, token), id: user.id as string, name }
}

/** `ok`, or the error's tag and what it says of the cause, such as `PlanRefused stale`. */
export async function outcome(api: Api, method: string, path: string, payload?: unknown): Promise<string> {
  const { status, body } = await api.send(method, path, payload)
  return status < 300 ? "ok" : [body._tag, body.reason ?? body.what ?? body.role].filter(Boolean).join(" ")
}

export const confirm = (api: Api, plan: { id: string; hash: string }) =>
  outcome(api, "POST", `/plans/${plan.id}/confirm`, { hash: plan.hash })

/** Prepares a plan and confirms it. Gives the outcome of whichever came last. */
export async function consent(api: Api, request: object): Promise<string> {
  const { status, body } = await api.send("POST", "/plans", request)
  return status < 300 ? confirm(api, body) : outcome(api, "POST", "/plans", request)
}

export const projectPlan = (device: Device, team: string, project = device.project) => ({
  kind: "project",
  team,
  device: device.id,
  secret: device.secret,
  project,
  projectAlias: "shop",
  branch: "main",
})

/** Routes the device's project to the team. Gives a maker of events that are stamped with that route. */
export async function shareProject(device: Device, team: string) {
  const answer = await consent(device.api, projectPlan(device, team))
  if (answer !== "ok") throw new Error(`The share was refused: ${answer}`)
  const { routes } = await device.checkIn()
  const { id } = routes.find(
    (route: { project: string; current: boolean }) => route.current && route.project === device.project,
  )
  return (fields: object = {}) => device.event({ ...fields, stamp: { route: id } })
}
