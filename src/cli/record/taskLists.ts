/** Tasks and their events, as a terminal shows them. */
import { shortId } from "../../domain/naming.ts"
import type { TaskState } from "../../domain/taskSummary.ts"
import type { Snippet, Task, TaskEvent } from "../../protocol/reads.ts"
import type { LocalTask } from "../../record/Journal.ts"
import type { Span } from "../kit/output.ts"
import { fittedTable, type Screen } from "../kit/screen.ts"
import { localWords } from "../sync/syncWords.ts"
import { ago, clipToWidth, count, printableLine } from "../kit/text.ts"

type Listed = Task & Partial<Pick<LocalTask, "handle" | "staysLocal">>

const stateWords: Record<TaskState, string> = {
  working: "working",
  turn_finished: "turn finished",
  interrupted: "interrupted",
  stale: "stale",
}

const LABEL_CELLS = 24

/** A task in the middle of a sentence. */
export const taskName = ({ id, title }: Pick<Task, "id" | "title">): string =>
  `task ${shortId(id)} "${clipToWidth(title, 60)}"`

const highlighted = ({ text, matches }: Snippet): ReadonlyArray<Span> => {
  const line = printableLine(text)
  const spans = matches.flatMap(([start, end], index): ReadonlyArray<Span> => [
    line.slice(matches[index - 1]?.[1] ?? 0, start),
    { style: "match", text: line.slice(start, end) },
  ])
  return ["\n    ", ...spans, line.slice(matches.at(-1)?.[1] ?? 0)]
}

/** A heading and a row for each task. */
const tableLines = (tasks: ReadonlyArray<Listed>, screen: Screen, ofTeam: boolean): ReadonlyArray<string> =>
  fittedTable(tasks, screen, [
    { heading: "ID", cell: ({ id }) => shortId(id) },
    tasks.some(({ handle }) => handle) && { heading: "HANDLE", cell: ({ handle }) => handle ?? "-" },
    { heading: "ACTIVE", cell: ({ lastActiveAt }) => ago(Date.parse(lastActiveAt), screen.now) },
    { heading: "STATE", cell: ({ state }) => stateWords[state] },
    ofTeam && { heading: "BY", cell: ({ owner }) => clipToWidth(owner, LABEL_CELLS) },
    { heading: "PROJECT", cell: ({ project }) => clipToWidth(project, LABEL_CELLS) },
    !ofTeam &&
      tasks.some(({ sharedWith }) => sharedWith) && {
        heading: "SEEN BY",
        // The journal knows only of routes, so it cannot say that nobody else sees a task.
        cell: (task) => clipToWidth(task.sharedWith?.name ?? ("staysLocal" in task ? "-" : "only you"), LABEL_CELLS),
      },
    !ofTeam &&
      tasks.some(({ device }) => device !== tasks[0]?.device) && {
        heading: "DEVICE",
        cell: ({ device }) => clipToWidth(device, LABEL_CELLS),
      },
    { heading: "TITLE", cell: ({ title }) => title || "(no text)" },
  ]).split("\n")

export const taskTable = (tasks: ReadonlyArray<Listed>, screen: Screen, ofTeam: boolean): ReadonlyArray<Span> => {
  const [heading = "", ...rows] = tableLines(tasks, screen, ofTeam)
  return [
    heading,
    ...tasks.flatMap(({ snippet }, index) => [`\n${rows[index]}`, ...(snippet ? highlighted(snippet) : [])]),
  ]
}

/** A task that has just changed, with its latest words. */
export const changeLine = ({ id, state, project, preview }: Task, { columns }: Screen): string =>
  clipToWidth(
    printableLine(
      [shortId(id), "just now", stateWords[state].padEnd(13), clipToWidth(project, LABEL_CELLS), preview].join("  "),
    ),
    columns || Infinity,
  )

export const taskHeading = (task: Listed): ReadonlyArray<Span> => {
  const facts = [
    shortId(task.id),
    task.handle && `thread ${task.handle}`,
    task.branch === null ? task.project : `${task.project} (${task.branch})`,
    task.device,
    stateWords[task.state],
    count(task.eventCount, "event"),
    task.sharedWith && `shared by ${task.owner} with ${task.sharedWith.name}`,
  ]
  return [
    { style: "strong", text: printableLine(task.title) },
    `\n${printableLine(facts.filter(Boolean).join(" · "))}`,
    task.staysLocal ? `\nIts latest turn stays on this device: ${localWords[task.staysLocal]}.` : "",
  ]
}

const speakers: Record<TaskEvent["kind"], string> = { prompt: "Prompt", answer: "Codex", interrupt: "Interrupted" }

/** Text is indented, so that none of it can pass for a heading. */
export const eventSpans = (event: TaskEvent, { now }: Screen): ReadonlyArray<Span> => {
  const when = `${ago(Date.parse(event.occurredAt), now)}${event.clockSkewed ? ", by a clock that was off" : ""}`
  const text = event.text
    .trimEnd()
    .replaceAll("\r\n", "\n")
    .replaceAll("\t", "    ")
    .replace(/^(?=.)/gm, "  ")
  return [
    "\n",
    { style: "strong", text: speakers[event.kind] },
    { style: "faint", text: ` · turn ${event.turn} · ${when}` },
    text && `\n${text}`,
    event.cut ? { style: "faint", text: "\n(cut here: the text was too long to keep)" } : "",
  ]
}
