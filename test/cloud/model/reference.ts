// Who sees what, said again with plain lists and no code of the server's. Each change gives the answer to expect.
export function createReference(founder, teams) {
  const memberships = teams.map((team) => ({ team, user: founder, role: "owner" }))
  const trail = teams.map((team) => ({ action: "created", actor: founder, subject: founder, team }))
  const [tasks, routes, projectHeads] = [[], [], new Map()]
  let arrivals = 0

  const membership = (user, team) => memberships.find((m) => m.user === user && m.team === team)
  const stored = (user) => tasks.filter(({ owner, events }) => owner === user && events.length > 0)
  const partsOf = (task) => stored(task.owner).filter(({ head }) => head === task.head)
  const isStored = (user, task) => stored(user).includes(task)
  const projectHead = (user, project) => projectHeads.get(user.id + project)
  const linkedProjects = (user, project) =>
    [...projectHeads]
      .filter(([key, head]) => key.startsWith(user.id) && head === projectHead(user, project))
      .map(([key]) => key.slice(32))
  const knowProject = (user, project) => projectHeads.set(user.id + project, projectHead(user, project) ?? project)
  const inOrder = (events) => events.toSorted((a, b) => a.turnOrder - b.turnOrder || a.sourceSeq - b.sourceSeq)

  const endShares = (entry, ofRoutes, ofTasks) => {
    for (const route of ofRoutes.filter(({ state }) => state !== "ended")) {
      route.state = "ended"
      trail.push({ ...entry, team: route.team, project: route.project })
    }
    for (const { grant, id } of ofTasks.filter((task) => task.grant?.state === "live")) {
      grant.state = entry.action === "hidden" ? "hidden" : "ended"
      grant.shown.clear()
      if (!ofRoutes.includes(grant.route)) trail.push({ ...entry, team: grant.team, task: id })
    }
  }

  const verdict = ({ task, device, epoch, route }) => {
    if (task.deleted) return "TaskDeleted"
    if (device.paused || epoch !== device.epoch) return "EpochRevoked"
    const granted = task.grant === undefined || (task.grant.state === "live" && task.grant.route === route)
    return route === null || (route.state !== "ended" && !task.cutOff && granted) ? "accepted" : "ShareEnded"
  }

  const unshare = (user, task, action) => {
    if (!isStored(user, task)) return "NotFound task"
    const parts = partsOf(task)
    endShares({ action, actor: user, subject: user }, [], parts)
    for (const part of parts)
      Object.assign(part, { cutOff: true }, action === "deleted" && { deleted: true, events: [] })
    return "ok"
  }

  /** The tasks of a scope, each with the events that it shows, or nothing for an outsider. */
  const view = (user, team) => {
    if (team && !membership(user, team)) return undefined
    const listed = team
      ? tasks.filter(({ grant }) => grant?.team === team && grant.state === "live")
      : stored(user).filter((task) => task.head === task)
    return listed.map((task) => ({
      task,
      ids: (team ? [task] : partsOf(task)).map(({ id }) => id),
      project: team ? task.project : projectHead(user, task.project),
      events: inOrder(team ? [...task.grant.shown] : partsOf(task).flatMap(({ events }) => events)),
      sharedWith:
        team ??
        partsOf(task)
          .flatMap(({ grant }) => (grant?.state === "live" ? grant.team : []))
          .sort()[0],
    }))
  }

  return {
    tasks,
    routes,
    membership,
    stored,
    view,
    verdict,
    members: (team) => memberships.filter((m) => m.team === team),
    trail: (user, team) =>
      trail.filter((entry) => (team ? entry.team === team : entry.actor === user || entry.subject === user)),

    shares: (user) => {
      const projects = new Map()
      for (const route of routes.filter(({ device, state }) => device.owner === user && state !== "ended")) {
        const key = route.project + route.team
        const share = projects.get(key) ?? {
          project: route.project,
          team: route.team,
          takesNewTasks: false,
          taskCount: 0,
        }
        share.takesNewTasks ||= route.state === "current"
        share.taskCount += tasks.filter(({ grant }) => grant?.route === route && grant.state === "live").length
        projects.set(key, share)
      }
      const named = new Map()
      for (const { grant, head } of stored(user)) {
        const hidden = grant?.state === "hidden"
        if (hidden ? !membership(user, grant.team) : grant?.state !== "live" || grant.route !== null) continue
        const key = head.id + grant.team + hidden
        const sharedEvents = (named.get(key)?.sharedEvents ?? 0) + grant.shown.size
        named.set(key, { task: head.id, team: grant.team, hidden, sharedEvents })
      }
      return {
        projects: [...projects.values()].filter((p) => p.takesNewTasks || p.taskCount > 0),
        tasks: [...named.values()],
      }
    },

    upload: (event) => {
      const { task, route } = event
      if (task.events.includes(event)) return "duplicate"
      if (verdict(event) !== "accepted") return verdict(event)
      knowProject(task.owner, task.project)
      task.events.push(Object.assign(event, { arrival: ++arrivals }))
      if (route) (task.grant ??= { team: route.team, route, state: "live", shown: new Set() }).shown.add(event)
      return "accepted"
    },

    shareProject: (device, project, team) => {
      const entry = { actor: device.owner, subject: device.owner, project }
      if (!membership(device.owner, team)) return "NotFound team"
      const before = routes.find((r) => r.device === device && r.project === project && r.state === "current")
      if (before?.team === team) return "ok"
      if (before) trail.push({ ...entry, action: "rerouted", team: Object.assign(before, { state: "replaced" }).team })
      knowProject(device.owner, project)
      routes.push({ device, project, team, state: "current" })
      trail.push({ ...entry, action: "shared", team })
      return "ok"
    },

    shareTurns: (user, task, team, from, to) => {
      if (!membership(user, team)) return "NotFound team"
      if (!isStored(user, task)) return "NotFound task"
      const all = inOrder(partsOf(task).flatMap(({ events }) => events))
      const turns = [...new Set(all.map(({ turn }) => turn))]
      if (from > (to ?? turns.length) || to > turns.length) return "ShareRefused noSuchTurns"
      const chosen = all.filter(({ turn }) => turns.slice(from - 1, to).includes(turn))
      const parts = [...new Set(chosen.map((event) => event.task))]
      if (parts.some(({ grant }) => grant && (grant.team !== team || grant.state === "hidden"))) return "ShareRefused"
      for (const part of parts) {
        if (part.grant?.state !== "live") part.grant = { team, route: null, state: "live", shown: new Set() }
        for (const event of chosen) if (event.task === part) part.grant.shown.add(event)
        trail.push({ action: "shared", actor: user, subject: user, team, task: part.id })
      }
      return "ok"
    },

    revokeTask: (user, task) => unshare(user, task, "revoked"),
    deleteTask: (user, task) => unshare(user, task, "deleted"),

    revokeProject: (user, project) => {
      const projects = linkedProjects(user, project)
      const covered = stored(user).filter(
        (task) => projects.includes(task.project) || projects.includes(task.head.project),
      )
      const ended = routes.filter((route) => route.device.owner === user && projects.includes(route.project))
      for (const task of covered) task.cutOff ||= !projects.includes(task.project)
      endShares({ action: "revoked", actor: user, subject: user }, ended, covered)
      return "ok"
    },

    hide: (user, team, task) => {
      if (!membership(user, team)) return "NotFound team"
      if (!view(user, team).some((listed) => listed.task === task)) return "NotFound task"
      if (membership(user, team).role === "member") return "RoleRequired admin"
      endShares({ action: "hidden", actor: user, subject: task.owner }, [], [task])
      return "ok"
    },

    join: (user, team) => {
      trail.push({ action: "invited", actor: founder, team })
      if (membership(user, team)) return "InviteRefused alreadyMember"
      memberships.push({ team, user, role: "member" })
      trail.push({ action: "joined", actor: user, subject: user, team })
      return "ok"
    },

    changeRole: (user, team, role) => {
      const held = membership(user, team)
      if (!held) return "NotFound member"
      if (held.role !== role) trail.push({ action: "roleChanged", actor: founder, subject: user, team })
      held.role = role
      return "ok"
    },

    remove: (actor, team, user) => {
      const [acting, held] = [membership(actor, team), membership(user, team)]
      if (!acting) return "NotFound team"
      if (actor !== user && acting.role === "member") return "RoleRequired admin"
      if (!held) return "NotFound member"
      if (actor !== user && held.role === "admin" && acting.role !== "owner") return "RoleRequired owner"
      endShares(
        { action: "lapsed", actor, subject: user },
        routes.filter((route) => route.device.owner === user && route.team === team),
        stored(user).filter(({ grant }) => grant?.team === team),
      )
      memberships.splice(memberships.indexOf(held), 1)
      trail.push({ action: actor === user ? "left" : "removed", actor, subject: user, team })
      return "ok"
    },

    /** Without `other`, it takes the task's parts apart. */
    linkTask: (user, task, other) => {
      if (!isStored(user, task) || !isStored(user, other ?? task)) return "NotFound task"
      const { head } = task
      for (const part of partsOf(other ?? task)) part.head = other ? head : part
      return "ok"
    },

    linkProject: (user, project, other) => {
      const head = projectHead(user, project)
      if (!head || !projectHead(user, other ?? project)) return "NotFound project"
      for (const part of linkedProjects(user, other ?? project)) projectHeads.set(user.id + part, other ? head : part)
      return "ok"
    },
  }
}
