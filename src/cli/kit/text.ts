/** Text as a terminal shows it. */
import { eastAsianWidth } from "get-east-asian-width"

// Control characters can move the cursor or set the clipboard, and direction overrides can disguise a command.
// oxlint-disable-next-line no-control-regex
const unsafe = /[\u0000-\u0009\u000b-\u001f\u007f-\u009f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g

/** Keeps line breaks, and turns every other control character into a space. */
export const printable = (text: string): string => text.replace(unsafe, " ")

/** Escapes the control characters that `JSON.stringify` leaves raw. The value read back is the same. */
export const printableJson = (value: unknown): string =>
  JSON.stringify(value).replace(unsafe, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`)

const unsafeInLine = new RegExp(`\\n|${unsafe.source}`, "g")

/** As `printable`, with line breaks turned into spaces too. */
export const printableLine = (text: string): string => text.replace(unsafeInLine, " ")

const ascii = /^[ -~]*$/
const zeroWidth = /[\u0300-\u036f]|[\u200b-\u200f]|[\ufe00-\ufe0f]/

const cellsOf = (char: string): number => (zeroWidth.test(char) ? 0 : eastAsianWidth(char.codePointAt(0) ?? 0))

/** How many cells `text` takes. A Chinese character takes two. */
export const width = (text: string): number => {
  if (ascii.test(text)) return text.length
  let cells = 0
  for (const char of text) cells += cellsOf(char)
  return cells
}

/** Cuts `text` to at most `cells`, ending in an ellipsis if anything was cut. */
export const clipToWidth = (text: string, cells: number): string => {
  if (text.length * 2 <= cells || width(text) <= cells) return text
  let kept = ""
  let used = 1
  for (const char of text) {
    used += cellsOf(char)
    if (used > cells) break
    kept += char
  }
  return `${kept}…`
}

/** Pads a column's cells to one width. Most cells repeat, so each is measured and padded once. */
const padded = (cells: ReadonlyArray<string>): ReadonlyArray<string> => {
  const distinct = Array.from(new Set(cells))
  const widest = distinct.reduce((most, cell) => Math.max(most, width(cell)), 0)
  const filled = new Map<string, string>()
  distinct.forEach((cell) => filled.set(cell, cell + " ".repeat(widest - width(cell) + 2)))
  return cells.map((cell) => filled.get(cell) ?? cell)
}

/** Lays out columns of equal length. The last is never measured, so put long free text there. */
export const columnsTable = (columns: ReadonlyArray<ReadonlyArray<string>>, indent = ""): string => {
  const aligned = columns.map((cells, index) => (index < columns.length - 1 ? padded(cells) : cells))
  const line = (row: number) => aligned.reduce((start, cells) => start + cells[row], indent)
  return (columns[0] ?? []).map((_, row) => printableLine(line(row)).trimEnd()).join("\n")
}

/** The same, from rows. */
export const table = (rows: ReadonlyArray<ReadonlyArray<string>>, indent = ""): string =>
  columnsTable(
    (rows[0] ?? []).map((_, column) => rows.map((row) => row[column] ?? "")),
    indent,
  )

/** A table under its headings, or `none` in place of an empty one. */
export const tableOr = (
  none: string,
  headings: ReadonlyArray<string>,
  rows: ReadonlyArray<ReadonlyArray<string>>,
): string => (rows.length === 0 ? none : table([headings, ...rows]))

const units = [
  { name: "m", length: 60_000 },
  { name: "h", length: 3_600_000 },
  { name: "d", length: 86_400_000 },
  { name: "mo", length: 30 * 86_400_000 },
  { name: "y", length: 365 * 86_400_000 },
]

/** "just now", "5m ago", "3d ago". Both times are in milliseconds. */
export const ago = (time: number, now: number): string => {
  const unit = units.findLast(({ length }) => now - time >= length)
  return unit === undefined ? "just now" : `${Math.floor((now - time) / unit.length)}${unit.name} ago`
}

/** "2027-01-31 14:05", in this machine's time zone. `Intl` would take a tenth of a command's time to start. */
export const localTime = (iso: string): string => {
  const moment = new Date(iso)
  return new Date(moment.getTime() - moment.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " ")
}

/** "1 thread", "2 threads". */
export const count = (amount: number, noun: string): string => `${amount} ${noun}${amount === 1 ? "" : "s"}`

/** One word of a command that people will paste into a shell. */
export const shellWord = (word: string): string =>
  /^[\w@%+=:,./\u4e00-\u9fff-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`
