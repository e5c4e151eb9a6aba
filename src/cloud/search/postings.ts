/**
 * Which events have which tokens, as bytes. A token belongs in the bucket `token % buckets`.
 *
 * A bucket lists its postings in the order of their events. Each is 16 bits of the token, and then how far its pk is
 * above the one before, 7 bits to a byte. Tokens that share a bucket and those 16 bits only cost a needless candidate.
 */
import { visitTokens } from "../../domain/search.ts"

const markOf = (token: number): number => token >>> 15
const LONGEST_POSTING = 10
const MORE = 0x80

class Bucket {
  bytes = new Uint8Array(4096)
  end = 0
  pk = 0

  add(token: number, pk: number): void {
    if (this.end + LONGEST_POSTING > this.bytes.length) this.bytes = Buffer.concat([this.bytes], 2 * this.end)
    const { bytes } = this
    bytes[this.end++] = markOf(token) >>> 8
    bytes[this.end++] = markOf(token)
    let step = pk - this.pk
    for (; step >= MORE; step = Math.floor(step / MORE)) bytes[this.end++] = MORE + (step % MORE)
    bytes[this.end++] = step
    this.pk = pk
  }
}

/** The postings of each of `count` buckets. The events must be in the order of their pks. */
export const postingsOf = (
  events: ReadonlyArray<{ readonly pk: number; readonly text: string }>,
  count: number,
): ReadonlyArray<Buffer> => {
  const buckets = Array.from({ length: count }, () => new Bucket())
  // Far quicker than a Set. The few repeats that it lets through do no harm.
  const recent = new Int32Array(4096)
  for (const { pk, text } of events) {
    recent.fill(-1)
    visitTokens(text, (token) => {
      if (recent[token & 4095] === token) return
      recent[token & 4095] = token
      buckets[token % count]?.add(token, pk)
    })
  }
  return buckets.map(({ bytes, end }) => Buffer.from(bytes.buffer, bytes.byteOffset, end))
}

/** The pks that a bucket lists under a token, in rising order. */
export const pksUnder = (token: number, postings: Uint8Array): ReadonlyArray<number> => {
  const pks: Array<number> = []
  let at = 0
  const nextByte = (): number => postings[at++] ?? 0
  for (let pk = 0; at < postings.length;) {
    const mark = (nextByte() << 8) | nextByte()
    for (let unit = 1, byte = MORE; byte >= MORE; unit *= MORE) pk += ((byte = nextByte()) % MORE) * unit
    if (mark === markOf(token) && pk !== pks.at(-1)) pks.push(pk)
  }
  return pks
}
