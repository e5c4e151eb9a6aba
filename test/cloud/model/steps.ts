// Three accounts on three machines in two teams. Each step acts on the server and on the reference, and compares answers.
import { expect } from "vitest"
import { eventually } from "../../support/eventually.ts"
import { enrol, newId } from "../../support/server.ts"
import { consent, invite, makeTeam, outcome, projectPlan, signUp } from "../../support/teams.ts"
import { createReference } from "./reference.ts"

export const WORDS = ["amber", "结账", "cobalt"]

export async function createScene(founder, seed, { random, pick }) {
  const teams = [await makeTeam(founder), await makeTeam(founder)]
  const model = createReference(founder, teams)
  const users = await Promise.all(["a", "b", "c"].map((name) => signUp(founder, teams[0], name + seed)))
  for (const user of users) model.join(user, teams[0])
  const machines = users.map(() => ({ collector: newId(), secret: newId(), projects: [newId(), newId()] }))
  const devices = []
  let order = 0

  const call = async (expected, api, ...request) => {
    expect(await outcome(api, ...request)).toBe(expected)
  }
  const working = () => devices.filter((device) => device.machine.active === device)
  const storedTask = () => pick(users.flatMap(model.stored)) ?? { id: newId(), owner: users[0] }
  /** Now and then someone else tries. */
  const mostly = (user) => (random() < 0.9 ? user : pick(users))

  const checkIn = async (device, fields) => {
    const policy = (device.policy = await device.wire.checkIn(fields))
    const live = model.routes.filter((route) => route.device === device && route.state !== "ended")
    for (const route of live) route.id ??= policy.routes.find((r) => r.current && r.project === route.project)?.id
    expect(policy.routes.map(({ id, team, current }) => [id, team, current]).sort()).toEqual(
      live.map(({ id, team, state }) => [id, team, state === "current"]).sort(),
    )
  }

  const switchAccount = async (machine = pick(machines), owner = pick(users)) => {
    const known = devices.find((device) => device.machine === machine && device.owner === owner)
    const device = known ?? { machine, owner, epoch: 0, queue: [], sent: [], wire: await enrol(owner, machine) }
    if (!known) devices.push(device)
    await checkIn(device, { resume: true })
    machine.active = Object.assign(device, { paused: false })
  }

  /** Stamps an event with what the device last heard, which may be out of date. */
  const capture = async (device) => {
    const informed = random() < 0.5
    if (informed) await checkIn(device)
    const {
      routes,
      unsharedTasks,
      device: { epoch },
    } = device.policy
    let task = random() < 0.75 && pick(model.tasks.filter((old) => old.device === device).slice(-3))
    if (!task) {
      const project = pick(device.machine.projects)
      const route = routes.find((r) => r.current && r.project === project)?.id
      model.tasks.push((task = { id: newId(), owner: device.owner, device, project, route, events: [] }))
      task.head = task
    }
    const imported = random() < 0.2
    const shared = !imported && routes.some(({ id }) => id === task.route) && !unsharedTasks.includes(task.id)
    const route = shared ? model.routes.find(({ id }) => id === task.route) : null
    const answers = task.open !== undefined && random() < 0.6
    const turn = answers ? task.open : { turn: newId(), turnOrder: ++order }
    task.open = answers ? undefined : turn
    const fields = {
      ...turn,
      kind: answers ? "answer" : "prompt",
      sourceSeq: ++order,
      text: `${pick(WORDS)} n${order}x`,
    }
    const stamp = { deviceEpoch: epoch, route: route?.id ?? null }
    const wire = device.wire.event({ ...fields, task: task.id, project: task.project, stamp })
    const event = { ...fields, task, device, epoch, route, wire }
    // A device that has just checked in knows of every share that has ended, so it loses nothing to one.
    if (informed) expect(model.verdict(event)).not.toBe("ShareEnded")
    device.queue.push(event)
  }

  const upload = async (device = pick(devices.filter(({ queue }) => queue.length > 0)) ?? pick(devices)) => {
    await checkIn(device)
    // Some stay queued, and one that was sent before is replayed.
    const events = [...device.queue.filter(() => random() < 0.7), ...(device.sent.length ? [pick(device.sent)] : [])]
    const wires = events.map(({ wire }) => wire)
    if (device.machine.active !== device) {
      expect((await device.wire.send(wires)).body.reason).toBe("switched")
      return
    }
    const expected = events.map(model.upload)
    expect(await device.wire.upload(...wires)).toEqual(expected)
    device.queue = device.queue.filter((event) => !events.includes(event))
    device.sent.push(...events)
    const last = events[expected.lastIndexOf("accepted")]
    const indexed = async () => (await device.owner.search(`n${last.sourceSeq}x`)).length > 0
    if (last) await eventually(indexed)
    return { touched: last?.task }
  }

  const join = async (user, team) => {
    const { code } = await invite(founder, team)
    await call(model.join(user, team), user, "POST", "/invites/join", { code })
  }
  const remove = (actor, user, team = pick(teams)) =>
    call(model.remove(actor, team, user), actor, "DELETE", `/teams/${team}/members/${user.id}`)
  const changeRole = (user = pick(users), team = pick(teams), role = pick(["admin", "member"])) =>
    call(model.changeRole(user, team, role), founder, "PATCH", `/teams/${team}/members/${user.id}`, { role })

  const shareProject = async (device = pick(working())) => {
    const [project, team] = [pick(device.machine.projects), pick(teams)]
    expect(await consent(device.owner, projectPlan(device.wire, team, project))).toBe(
      model.shareProject(device, project, team),
    )
    await checkIn(device)
  }

  const onTask = (change, method, path) => async () => {
    const task = storedTask()
    const user = mostly(task.owner)
    await call(change(user, task), user, method, `/tasks/${task.id}${path}`)
    return { touched: task }
  }
  const projectOf = (user) => pick(pick(devices.filter(({ owner }) => owner === user)).machine.projects)

  /** Each with its weight. A step may name the task that it touched, and the team that it shared with. */
  const steps = {
    upload: [14, upload],
    shareProject: [4, shareProject],
    shareTurns: [
      6,
      async () => {
        const task = storedTask()
        const [user, team, from] = [mostly(task.owner), pick(teams), pick([1, 1, 2])]
        const to = pick([from, undefined])
        const answer = await consent(user, { kind: "turns", team, task: task.id, from, to })
        expect(answer.replace(/ (otherTeam|hidden)/, "")).toBe(model.shareTurns(user, task, team, from, to))
        return { touched: task, reshared: team }
      },
    ],
    revokeTask: [2, onTask(model.revokeTask, "DELETE", "/share")],
    deleteTask: [1, onTask(model.deleteTask, "DELETE", "")],
    unlinkTask: [1, onTask(model.linkTask, "DELETE", "/links")],
    revokeProject: [
      2,
      (user = pick(users), project = projectOf(user)) =>
        call(model.revokeProject(user, project), user, "DELETE", `/projects/${project}/share`),
    ],
    hide: [
      2,
      async (team = pick(teams)) => {
        const [user, task] = [pick([founder, ...users]), pick(model.view(founder, team))?.task ?? storedTask()]
        await call(model.hide(user, team, task), user, "POST", `/teams/${team}/tasks/${task.id}/hide`)
        return { touched: task }
      },
    ],
    pause: [
      1,
      async (device = pick(devices)) => {
        await device.owner.post(`/devices/${device.wire.id}/pause`)
        if (!device.paused) Object.assign(device, { paused: true, epoch: device.epoch + 1 })
      },
    ],
    resume: [
      2,
      async (device = pick(devices.filter(({ paused }) => paused)) ?? pick(devices)) => {
        await device.owner.post(`/devices/${device.wire.id}/resume`)
        device.paused = false
      },
    ],
    leave: [1, (user = pick(users)) => remove(user, user)],
    remove: [2, () => remove(pick([founder, ...users]), pick(users))],
    rejoin: [
      3,
      () => {
        const outside = users.flatMap((user) =>
          teams.filter((team) => !model.membership(user, team)).map((team) => [user, team]),
        )
        return join(...(pick(outside) ?? [pick(users), pick(teams)]))
      },
    ],
    changeRole: [1, changeRole],
    switchAccount: [2, switchAccount],
    linkTask: [
      3,
      async (task = storedTask()) => {
        const [user, other] = [task.owner, pick(model.stored(mostly(task.owner))) ?? task]
        await call(model.linkTask(user, task, other), user, "POST", `/tasks/${task.id}/links`, { other: other.id })
        return { touched: other }
      },
    ],
    linkProject: [
      1,
      (user = pick(users), project = projectOf(user), other = projectOf(user)) =>
        call(model.linkProject(user, project, other), user, "POST", `/projects/${project}/links`, { other }),
    ],
    unlinkProject: [
      1,
      (user = pick(users), project = projectOf(user)) =>
        call(model.linkProject(user, project), user, "DELETE", `/projects/${project}/links`),
    ],
  }

  for (const user of users.slice(0, 2)) await join(user, teams[1])
  await changeRole(users[0], teams[0], "admin")
  for (const [at, user] of users.entries()) await switchAccount(machines[at], user)
  for (const device of [...devices, ...devices]) await shareProject(device)
  return { model, users, teams, steps, capture: () => capture(pick(working())) }
}
