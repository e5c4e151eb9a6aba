/**
 * Which events have which tokens, as bytes.
 *
 * - A token belongs in one list of one bucket. A bucket is a row, since few rows are quick to write. Its `places` say
 *   where each list lies, so a search fetches only the list.
 * - A list has its postings task by task, so a search can pass over the other events of a task that it has found.
 * - A posting is 16 bits of the token, and then its step from the pk before, 7 bits to a byte. Tokens that share a list
 *   and those 16 bits only cost a needless candidate.
 */
import type { SqlClient } from "@effect/sql/SqlClient"
import type { Fragment } from "@effect/sql/Statement"
import * as Arr from "effect/Array"
import { visitTokens } from "../../domain/search.ts"
import type { Pks } from "./segments.ts"

/** More give a search less to read, and are slower to fill. */
const LISTS_PER_BUCKET = 4
/** Of a list's start, and then of its length. */
const DIGITS = 8
const LONGEST_POSTING = 10
const MORE = 0x80

const markOf = (token: number): number => token >>> 15

/** An even step goes up within a task. An odd one begins another task, and its next bit says whether it goes down. */
const stepOf = (distance: number, sameTask: boolean): number =>
  sameTask ? 2 * distance : 4 * Math.abs(distance) + (distance < 0 ? 3 : 1)

const distanceOf = (step: number): number => (step % 2 === 0 ? step / 2 : (step % 4 === 3 ? 3 - step : step - 1) / 4)

class List {
  bytes = Buffer.allocUnsafe(2048)
  end = 0
  pk = 0
  task = -1

  emptied(): this {
    this.end = 0
    this.pk = 0
    this.task = -1
    return this
  }

  add(token: number, pk: number, task: number): void {
    let { end } = this
    if (end + LONGEST_POSTING > this.bytes.length) this.bytes = Buffer.concat([this.bytes], 2 * end)
    const { bytes } = this
    bytes[end++] = markOf(token) >>> 8
    bytes[end++] = markOf(token)
    let step = stepOf(pk - this.pk, task === this.task)
    for (; step >= MORE; step = Math.floor(step / MORE)) bytes[end++] = step | MORE
    bytes[end++] = step
    this.end = end
    this.pk = pk
    this.task = task
  }
}

/** Kept from round to round. The collector is slow to free buffers, so a flood would otherwise pile up many rounds' worth. */
const spareLists: Array<List> = []

export interface Bucket {
  readonly places: string
  readonly postings: Buffer
}

const bucketOf = (lists: ReadonlyArray<List>): Bucket => {
  const digits = (count: number): string => String(count).padStart(DIGITS, "0")
  let [places, start] = ["", 1]
  for (const { end } of lists) {
    places += digits(start) + digits(end)
    start += end
  }
  return { places, postings: Buffer.concat(lists.map(({ bytes, end }) => bytes.subarray(0, end))) }
}

/** The events must be in the order of their pks. */
export const bucketsOf = (
  events: ReadonlyArray<{ readonly pk: number; readonly task: string; readonly text: string }>,
  count: number,
): ReadonlyArray<Bucket> => {
  const lists = Array.from({ length: count * LISTS_PER_BUCKET }, (_, at) => (spareLists[at] ??= new List()).emptied())
  // Far quicker than a Set. The few repeats that it lets through do no harm.
  const recent = new Int32Array(4096)
  Object.values(Arr.groupBy(events, ({ task }) => task)).forEach((ofTask, task) => {
    for (const { pk, text } of ofTask) {
      recent.fill(-1)
      visitTokens(text, (token) => {
        if (recent[token & 4095] === token) return
        recent[token & 4095] = token
        lists[token % lists.length]?.add(token, pk, task)
      })
    }
  })
  return Arr.chunksOf(lists, LISTS_PER_BUCKET).map(bucketOf)
}

/** The list that holds the token `c.value` in the segment `s`, or null while that waits. */
export const listOfToken = (sql: SqlClient): Fragment => {
  const place = (offset: number): string =>
    `CAST(substr(places, CAST(c.value % ${LISTS_PER_BUCKET} AS INTEGER) * ${2 * DIGITS} + ${offset}, ${DIGITS}) AS INTEGER)`
  return sql.literal(`(
    SELECT substr(postings, ${place(1)}, ${place(1 + DIGITS)}) FROM search_buckets
    WHERE segment = s.id AND bucket = c.value / ${LISTS_PER_BUCKET} % nullif(s.buckets, 0))`)
}

/** The pks above `floor` and up to `top` that a list has under a token: those of each task together, newest first. */
export const pksUnder = (token: number, list: Uint8Array, floor: number, top: number): ReadonlyArray<Pks> => {
  const tasks: Array<Array<number>> = []
  const wanted = markOf(token)
  let ofTask: Array<number> | undefined
  for (let at = 0, pk = 0; at < list.length;) {
    const mark = ((list[at++] ?? 0) << 8) | (list[at++] ?? 0)
    let step = 0
    for (let unit = 1, byte = MORE; byte >= MORE; unit *= MORE) step += ((byte = list[at++] ?? 0) % MORE) * unit
    pk += distanceOf(step)
    if (step % 2 === 1) ofTask = undefined
    if (mark !== wanted || pk <= floor || pk > top) continue
    if (ofTask === undefined) tasks.push((ofTask = [pk]))
    else if (pk !== ofTask.at(-1)) ofTask.push(pk)
  }
  return tasks.map((pks) => pks.reverse())
}
