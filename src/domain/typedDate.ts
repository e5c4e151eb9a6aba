/** Dates as people write them. One that could be read two ways is never guessed. */
import * as Arr from "effect/Array"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { foldTyped, oneLine } from "./text.ts"

export class InvalidDate extends Schema.TaggedError<InvalidDate>()("InvalidDate", { typed: Schema.String }) {}

export class AmbiguousDate extends Schema.TaggedError<AmbiguousDate>()("AmbiguousDate", {
  typed: Schema.String,
  readings: Schema.Array(Schema.String),
}) {}

const MONTHS = "january february march april may june july august september october november december".split(" ")

const GAP = String.raw`\s*[-/.。、‐–—− ]\s*`
const NAME = String.raw`(?<month>[a-z]{3,9})\.?`
const DAY = String.raw`(?<day>\d{1,2})(?:st|nd|rd|th)?`
const MONTH = String.raw`(?<month>\d{1,2})`
const YEAR = String.raw`(?<year>\d{4}|\d{2})`

/** Every spelling that fits is tried, which is what finds a second reading. */
const SPELLINGS = [
  `${YEAR}${GAP}${MONTH}${GAP}${DAY}`,
  `${DAY}${GAP}${MONTH}${GAP}${YEAR}`,
  `${MONTH}${GAP}${DAY}${GAP}${YEAR}`,
  String.raw`(?<year>\d{4})${GAP}${MONTH}`,
  String.raw`(?<year>\d{4})(?<month>\d{2})(?<day>\d{2})`,
  `${YEAR} *年 *${MONTH} *月(?: *${DAY} *[日号號]?)?`,
  `${DAY}${GAP}${NAME}[-, ]+(?<year>\\d{4})`,
  `${NAME} +${DAY}[, ]+(?<year>\\d{4})`,
].map((spelling) => new RegExp(`^${spelling}$`))

/** As 2026-12-31, if there is such a day. */
const dayOf = ({ year = "", month = "", day = "1" }: Record<string, string | undefined>): string | undefined => {
  const index = /\d/.test(month) ? Number(month) - 1 : MONTHS.findIndex((name) => name.startsWith(month))
  const date = new Date(Date.UTC(Number(year.padStart(4, "20")), index, Number(day)))
  return date.getUTCMonth() === index ? date.toISOString().slice(0, 10) : undefined
}

/** When that day begins in this machine's time zone, in milliseconds. A month stands for its first day. */
export const typedDate = (written: string): Either.Either<number, InvalidDate | AmbiguousDate> => {
  const [folded, typed] = [foldTyped(written), oneLine(written, 40)]
  const fits = Arr.flatMapNullable(SPELLINGS, (spelling) => spelling.exec(folded)?.groups)
  const readings = Arr.dedupe(Arr.flatMapNullable(fits, dayOf)).toSorted()
  if (readings.length === 0) return Either.left(new InvalidDate({ typed }))
  if (readings.length > 1) return Either.left(new AmbiguousDate({ typed, readings }))
  return Either.right(new Date(`${readings[0]}T00:00`).getTime())
}
