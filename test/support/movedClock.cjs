// Preloaded into a process whose wall clock is to be off by the milliseconds in the file that MOVED_CLOCK names.
const { readFileSync, writeFileSync } = require("node:fs")

const file = process.env.MOVED_CLOCK
const trueNow = Date.now
let [offset, readAt] = [0, -Infinity]

function now() {
  if (performance.now() - readAt > 20) {
    readAt = performance.now()
    const wanted = Number(readFileSync(file, "utf8"))
    if (wanted !== offset) writeFileSync(`${file}.seen`, String((offset = wanted)))
  }
  return trueNow() + offset
}

Date.now = now
globalThis.Date = new Proxy(Date, {
  construct: (target, args, subclass) => Reflect.construct(target, args.length === 0 ? [now()] : args, subclass),
})
