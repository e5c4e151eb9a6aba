/** Backfill and import, in words. */
import { lines } from "../../domain/text.ts"
import type { BackfillReport, Survey } from "../../record/Backfill.ts"
import type { ImportReport, Preview } from "../../record/history/importReports.ts"
import type { Gap, Gaps } from "../../record/history/importScope.ts"
import { quoted } from "../failures/wording.ts"
import { localWords, setbackWords } from "../sync/syncWords.ts"
import { count, localTime, table } from "../kit/text.ts"

const day = (millis: number): string => localTime(new Date(millis).toISOString()).slice(0, 10)

const days = (from: number, to: number): string => (day(from) === day(to) ? day(to) : `${day(from)} to ${day(to)}`)

/** A line for each amount above zero. */
const explained = (amounts: Readonly<Record<string, number>>, words: Record<string, string>): Array<string> =>
  Object.entries(amounts).flatMap(([key, amount]) => (amount > 0 ? `  ${amount}: ${words[key] ?? key}` : []))

const section = (heading: string, body: ReadonlyArray<string>): string | false =>
  body.length > 0 && lines(heading, ...body)

export const surveyWords = ({ homes }: Survey): string => {
  const rows = homes.map(({ path, threads }) => {
    const first = threads.reduce((least, each) => Math.min(least, each.createdAt ?? each.updatedAt), Infinity)
    const last = threads.at(-1)?.updatedAt
    return [count(threads.length, "thread"), last === undefined ? "" : days(first * 1000, last * 1000), path]
  })
  return lines(
    "Ally will copy the prompts and final answers of these Codex threads into its journal on this machine:",
    table(rows, "  "),
    "That includes turns from while recording was off.",
    "Recognised secrets are masked, and what you excluded or deleted is left out. Nothing is uploaded.",
  )
}

const skipWords: Record<keyof BackfillReport["skipped"], string> = {
  nothingNew: "the journal already has all that it may keep of them",
  excluded: "their project or task is excluded",
  deleted: "their task was deleted",
  otherAccount: "they are another account's",
  damaged: "Codex cannot read them",
}

export const backfillWords = ({ tasks, events, skipped, damaged }: BackfillReport): string =>
  lines(
    `Copied ${count(events, "event")} of ${count(tasks, "task")}.`,
    section("Threads skipped:", explained(skipped, skipWords)),
    ...damaged.map(({ thread, home, reason }) => `     ${thread} in ${home}: ${quoted(reason)}`),
    events > 0 && "Read them with `ally tasks --local`, or send them to your account with `ally import`.",
  )

const gapWords: Record<Gap, string> = {
  rejected: "rejected events",
  deleted: "events of deleted tasks",
  excluded: "events of excluded projects or tasks",
  otherAccount: "events from while another account was signed in, which are never sent",
  later: "events that came after the preview; import again for them",
  cut: "texts cut at 65,536 characters",
  neverRecorded: "hooks' files that could not be used; `ally record backfill` recovers their events",
  notBackfilled: "tasks that began before recording did; `ally record backfill` adds their earlier turns",
}

const originWords: Record<string, string> = {
  ...setbackWords,
  ...localWords,
  notNew: "the task began before recording did, or is a fork",
  QuotaExceeded: "the account's quota was full",
  acked: "they are in your account already",
}

export const previewWords = ({ from, to, projects, origins, gaps }: Preview): string =>
  lines(
    `On this device, dated ${days(from, to)}:`,
    table(
      projects.map(({ folder, tasks, events }) => [count(tasks, "task"), count(events, "event"), folder]),
      "  ",
    ),
    section("Where these events stand:", explained(origins, originWords)),
    section("Left out or cut:", explained(gaps, gapWords)),
  )

const resultWords: Record<string, string> = {
  ...setbackWords,
  QuotaExceeded: "the account's quota is full; delete tasks to make room, and import again",
  Withdrawn: "they were deleted or excluded after the preview",
}

const coverageWords = (gaps: Gaps): string =>
  section("Coverage is partial:", explained(gaps, gapWords)) ||
  "Coverage is complete for this device's journal. Threads that were never recorded need `ally record backfill` first."

export const importWords = (
  { accepted, duplicate, rejected, reasons, gaps }: ImportReport,
  withTeam: boolean,
): string =>
  lines(
    accepted + duplicate + rejected === 0
      ? "There is nothing to import."
      : `Imported ${count(accepted, "event")}. Already on the server: ${duplicate}. Rejected: ${rejected}.`,
    ...explained(reasons, resultWords),
    withTeam &&
      accepted + duplicate > 0 &&
      `The team now sees ${count(accepted + duplicate, "event")} of this import. See \`ally share list\`.`,
    coverageWords(gaps),
  )
