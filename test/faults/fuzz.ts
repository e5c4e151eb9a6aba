// Run by fuzz.test.ts. It names each step before taking it, so the last line says what failed or never ended.
import * as fc from "effect/FastCheck"
import assert from "node:assert/strict"
import { writeSync } from "node:fs"
import { filled, parsers, RUNS } from "../support/parsers.ts"

const seed = Number(process.env.FUZZ_SEED ?? 1)
const numRuns = Number(process.env.FUZZ_RUNS ?? 300)
const LONG = 200_000
/** At that length a pattern that rescans takes 20 seconds of processor time, and the slowest parser less than one. */
const MOST_MICROSECONDS = 5_000_000

const piece = fc.oneof(
  fc.constantFrom(...RUNS, "\0", "\r\n", "\uFEFF", "\uD800", "😀", "／", "```", "null", "{", "}", ",", "__proto__"),
  fc.string({ unit: "binary", maxLength: 8 }),
  fc.json({ maxDepth: 2 }),
)
const edit = fc.record({ at: fc.nat(), drop: fc.nat(6), insert: piece })

for (const [name, parser] of Object.entries(parsers)) {
  writeSync(1, `${name}: edits, seed ${seed}\n`)
  const edited = fc.tuple(piece, fc.array(edit, { maxLength: 4 })).map(([text, edits]) =>
    edits.reduce(
      (input, { at, drop, insert }) => {
        const cut = at % (input.length + 1)
        return input.slice(0, cut) + insert + input.slice(cut + drop)
      },
      parser.sample.replaceAll("§", () => text),
    ),
  )
  fc.assert(fc.property(edited, parser.check), { seed, numRuns })

  for (const unit of RUNS) {
    writeSync(1, `${name}: a long run of ${JSON.stringify(unit)}\n`)
    const before = process.cpuUsage()
    parser.check(filled(parser, unit, LONG))
    assert.ok(process.cpuUsage(before).user < MOST_MICROSECONDS, "It took too long")
  }
  writeSync(1, `${name}: deep nesting\n`)
  parser.check(`${'{"content":['.repeat(LONG / 10)}${"]}".repeat(LONG / 10)}`)
}
writeSync(1, "done\n")
