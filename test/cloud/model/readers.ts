// One check for each endpoint of the `reads` group: what a reader gets in a scope is what the reference says.
import { isDeepStrictEqual } from "node:util"
import { expect } from "vitest"
import { eventually } from "../../support/eventually.ts"
import { outcome } from "../../support/teams.ts"

const sorted = (items) => items.map((item) => JSON.stringify(item)).sort()
const pathOf = (path, { team }, query = {}) => `${path}?${new URLSearchParams({ ...(team && { team }), ...query })}`

const expectedTask = ({ task, project, events, sharedWith }) => ({
  id: task.id,
  ownerId: task.owner.id,
  projectId: project,
  title: (events.find(({ kind }) => kind === "prompt") ?? events[0]).text,
  preview: events.at(-1).text,
  state: events.at(-1).kind === "prompt" ? "working" : "turn_finished",
  eventCount: events.length,
  sharedWith,
})

const actualTask = ({ id, ownerId, projectId, title, preview, state, eventCount, sharedWith }) => ({
  id,
  ownerId,
  projectId,
  title,
  preview,
  state,
  eventCount,
  sharedWith: sharedWith?.id,
})

/** The answer's body, after checking that an outsider gets none. */
const bodyOf = async (seat, ...request) => {
  const { body } = await seat.user.send(...request)
  if (seat.view) return body
  expect(body).toEqual({ _tag: "NotFound", what: "team", retry: false })
}

const read = (seat, path, query) => bodyOf(seat, "GET", pathOf(path, seat, query))

const deadCursorAnswer = ({ view }) => (view ? "InvalidCursor" : "NotFound team")

/** They run in this order. `seat` is a reader in a scope, and keeps that reader's cursors and stream between steps. */
export const checks = {
  async search(seat, { word, someone }) {
    const { view = [] } = seat
    const found = await bodyOf(seat, "POST", "/search", { search: word, team: seat.team, member: someone?.id })
    const matches = view.flatMap(({ task, events }) => {
      const [newest] = events.filter(({ text }) => text.includes(word)).sort((a, b) => b.arrival - a.arrival)
      return newest && task.owner === (someone ?? task.owner) ? [[task.id, newest.text]] : []
    })
    if (found) expect(sorted(found.tasks.map(({ id, snippet }) => [id, snippet.text]))).toEqual(sorted(matches))
  },

  async tasks(seat) {
    const { view = [], held } = seat
    const page = await read(seat, "/tasks")
    if (page) expect(sorted(page.tasks.map(actualTask))).toEqual(sorted(view.map(expectedTask)))

    if (held?.page) {
      const later = (await read(seat, "/tasks", { cursor: held.page })).tasks
      expect(page.tasks).toEqual(expect.arrayContaining(later))
    } else if (held && view.length > 1) held.page = (await read(seat, "/tasks", { limit: 1 })).next
    if (seat.dead?.page) {
      expect(await outcome(seat.user, "GET", pathOf("/tasks", seat, { cursor: seat.dead.page }))).toBe(
        deadCursorAnswer(seat),
      )
    }
  },

  async task(seat, { opened }) {
    for (const { id } of opened) {
      const page = await read(seat, `/tasks/${id}`)
      if (!page) return
      const listed = seat.view.find(({ ids }) => ids.includes(id))
      if (!listed) expect(page).toEqual({ _tag: "NotFound", what: "task", retry: false })
      else {
        const turns = [...new Set(listed.events.map(({ turn }) => turn))]
        expect(actualTask(page.task)).toEqual(expectedTask(listed))
        expect(page.events.map(({ text, turn }) => [text, turn])).toEqual(
          listed.events.map(({ text, turn }) => [text, turns.indexOf(turn) + 1]),
        )
        expect(page.task.lastActiveAt).toBe(
          page.events
            .map(({ receivedAt }) => receivedAt)
            .sort()
            .at(-1),
        )
      }
    }
  },

  async export(seat) {
    const { url, token } = seat.user
    const response = await fetch(url + pathOf("/v1/export", seat), { headers: { authorization: `Bearer ${token}` } })
    if (!seat.view) return expect(await response.json()).toMatchObject({ _tag: "NotFound" })
    const lines = (await response.text()).split("\n").slice(0, -2)
    expect(lines.map((line) => JSON.parse(line)).map(({ task, text }) => [task, text])).toEqual(
      seat.view
        .toSorted((a, b) => (a.task.id < b.task.id ? -1 : 1))
        .flatMap(({ task, events }) => events.map(({ text }) => [task.id, text])),
    )
  },

  async projects(seat) {
    const body = await read(seat, "/projects")
    if (!body) return
    const counted = body.projects.flatMap(({ id, owner, taskCount }) => Array(taskCount).fill([id, owner]))
    expect(sorted(counted)).toEqual(sorted(seat.view.map(({ project, task }) => [project, task.owner.name])))
  },

  async members(seat, { model }) {
    const body = seat.team && (await read(seat, `/teams/${seat.team}/members`))
    if (!body) return
    const count = (user) => seat.view.filter(({ task }) => task.owner === user).length
    expect(sorted(body.members.map(({ id, role, taskCount }) => [id, role, taskCount]))).toEqual(
      sorted(model.members(seat.team).map(({ user, role }) => [user.id, role, count(user)])),
    )
  },

  async shares({ user, team }, { model }) {
    if (team) return
    const [actual, expected] = [await user.get("/shares"), model.shares(user)]
    expect(sorted(actual.projects.map((p) => [p.project, p.team.id, p.takesNewTasks, p.taskCount]))).toEqual(
      sorted(expected.projects.map(Object.values)),
    )
    expect(sorted(actual.tasks.map((t) => [t.task, t.team.id, t.hidden, t.sharedEvents]))).toEqual(
      sorted(expected.tasks.map(Object.values)),
    )
  },

  async audit(seat, { model }) {
    const body = await read(seat, "/audit", { limit: 100 })
    if (!body) return
    if (seat.membership?.role === "member") return expect(body).toMatchObject({ _tag: "RoleRequired" })
    const { entries } = body
    for (let page = body; page.next; entries.push(...page.entries))
      page = await read(seat, "/audit", { cursor: page.next })
    expect(sorted(entries.map((e) => [e.action, e.actor, e.subject, e.team.id, e.task, e.project]))).toEqual(
      sorted(
        model
          .trail(seat.user, seat.team)
          .map((e) => [e.action, e.actor.name, e.subject?.name, e.team, e.task, e.project]),
      ),
    )
  },

  async changes(seat, { reshared }) {
    const { user, team, view, held, dead } = seat
    if (dead)
      expect(await outcome(user, "GET", pathOf("/changes", seat, { cursor: dead.first }))).toBe(deadCursorAnswer(seat))
    if (!held) return
    const now = new Map(view.map((listed) => [listed.task.id, expectedTask(listed)]))
    const either = [...new Set([...held.shown.keys(), ...now.keys()])]
    const changed = either.filter((id) => !isDeepStrictEqual(held.shown.get(id), now.get(id)))
    const { changes, cursor } = await read(seat, "/changes", { cursor: held.latest })
    const named = changes.map(({ task }) => task)
    expect(named).toEqual(expect.arrayContaining(changed))
    // A team is not even told that something private has happened to a task that it sees.
    expect(team && team !== reshared ? changed : either).toEqual(expect.arrayContaining(named))
    for (const task of named) held.everNamed.add(task)
    Object.assign(held, { latest: cursor, shown: now, news: changes })
    if (named.length === 0) return
    expect(sorted((await read(seat, "/changes", { cursor: held.first })).changes)).toEqual(
      sorted([...held.everNamed].map((task) => ({ task, removed: !now.has(task) }))),
    )
  },

  async stream(seat) {
    const { user, team, held, dead } = seat
    if (dead?.stream) {
      await eventually(() => dead.stream.events.at(-1)?.event === "ended")
      await dead.stream.closed
      expect(dead.stream.events.slice(dead.heard, -1).flatMap(({ data }) => data.changes)).toEqual([])
      await expect(user.stream({ team, cursor: dead.latest })).rejects.toThrow(/NotFound|InvalidCursor/)
      dead.stream = undefined
    }
    if (!held) return
    const pushed = () => held.stream.events.slice(held.heard).flatMap(({ data }) => data.changes)
    await eventually(() => pushed().length >= held.news.length)
    expect(pushed()).toEqual(held.news)
    held.heard = held.stream.events.length
  },
}

/** Takes a cursor and opens a stream for each new membership, and keeps those of the one before as dead. */
export async function refresh(seat, model) {
  const { user, team } = seat
  const membership = team && model.membership(user, team)
  seat.view = model.view(user, team)
  if (seat.held && membership !== seat.membership) Object.assign(seat, { dead: seat.held, held: undefined })
  seat.membership = membership
  if (seat.held || !seat.view) return
  const { changes: cursor } = await read(seat, "/tasks")
  const stream = await user.stream({ ...(team && { team }), cursor })
  const shown = new Map(seat.view.map((listed) => [listed.task.id, expectedTask(listed)]))
  seat.held = { first: cursor, latest: cursor, stream, heard: 0, shown, everNamed: new Set() }
}
