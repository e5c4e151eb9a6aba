/** Compares a run's outcome with its history. Where two actions overlapped, either order is accepted. */
import { type Captured, type History, type Message, type Read, SAYS } from "./history.ts"

type Check = (history: History) => Iterable<string>

const times = (texts: ReadonlyArray<string>, text: string) => texts.filter((each) => each === text).length

const callsWith = ({ modelCalls }: History, { text }: Message) => modelCalls.filter(({ texts }) => texts.includes(text))

/** When and where a message first reached the model. */
function arrival(history: History, message: Message) {
  const [call] = callsWith(history, message)
  return call && { at: call.at, handle: history.threads.find(({ id }) => id === call.thread)?.handle }
}

const messagesKept: Check = function* (history) {
  for (const message of history.messages) {
    const { text, surface, began, ended } = message
    const calls = callsWith(history, message)
    const asked = calls.filter(({ opens, texts }) => opens && texts.at(-1) === text)
    const threads = new Set(calls.map(({ thread }) => thread))
    if (asked.length > 1 || threads.size > 1 || calls.some(({ texts }) => times(texts, text) > 1)) {
      yield `${text} reached the model more than once`
    }
    if (surface === "terminal") continue

    const heard = history.replies.filter((reply) => reply.surface === surface && reply.at >= began)
    const inTime = heard.filter(({ at }) => at <= ended)
    if (!inTime.some((reply) => SAYS.notRun.test(reply.text))) {
      if (calls.length === 0) yield `${text} never reached the model, and ${surface} was not told`
      else if (!heard.some((reply) => reply.at >= calls[0].at && SAYS.turnEnded.test(reply.text))) {
        yield `${surface} never heard how the turn of ${text} ended`
      }
    }
    if (!message.overtaken && inTime.some((reply) => SAYS.late.test(reply.text) && reply.text.includes(`“${text}”`))) {
      yield `${text} came in time and was refused as late`
    }
    if (heard.filter((reply) => SAYS.answer.exec(reply.text)?.[1] === text).length > 1) {
      yield `${surface} got the answer to ${text} more than once`
    }
  }
}

/** Whatever a command does is announced in the same transaction, so one that acts twice is announced twice. */
const commandsActOnce: Check = function* ({ commands, replies }) {
  for (const surface of new Set(commands.map((command) => command.surface))) {
    const given = commands.filter((command) => command.surface === surface)
    const announced = replies.filter((reply) => reply.surface === surface && SAYS.claimed.test(reply.text))
    // Each command accounts for one announcement, made before the chat's next command.
    for (const [index, { began }] of given.entries()) {
      const next = given[index + 1]?.began ?? Infinity
      const [first, second] = announced.filter(({ at }) => at >= began && at < next)
      if (second)
        yield `a command of ${surface} acted twice: “${first.text.slice(0, 40)}”, “${second.text.slice(0, 40)}”`
    }
  }
}

const eventsKept: Check = function* ({ captured, acks, stops, reads, journals }) {
  const ackedAt = new Map(acks.toReversed().map(({ text, at }) => [text, at]))
  const mayHave = (kind: string, { task }: Captured, by: number) =>
    stops.some((stop) => stop.task === task && stop.kind === kind && stop.began <= by)

  for (const read of reads.filter(({ whole }) => whole)) {
    const texts = new Set(read.texts)
    if (texts.size < read.texts.length) {
      yield `${read.reader} read ${read.texts.find((text) => times(read.texts, text) > 1)} more than once`
    }
    for (const event of captured) {
      const inScope = read.team === undefined ? event.author === read.reader : event.team === read.team
      if (!inScope || texts.has(event.text) || mayHave("delete", event, read.ended)) continue
      // The server refuses what was queued under a share that has ended. That stays in the journal.
      const revoked = mayHave("revoke", event, read.ended)
      const acked = (ackedAt.get(event.text) ?? Infinity) < read.began
      const due = read.team === undefined ? acked || (read.final && !revoked) : read.final && !revoked
      if (due) yield `${event.text} is missing from what ${read.reader} reads of ${read.team ?? "their record"}`
    }
  }
  for (const event of captured) {
    const copies = times(journals[event.device] ?? [], event.text)
    if (copies > 1 || (copies === 0 && !mayHave("delete", event, Infinity))) {
      yield `${event.text} is in the journal of ${event.device} ${copies} times`
    }
  }
}

const oneWriter: Check = function* (history) {
  /** Whether `surface` can have owned the thread at some moment from `began` to `ended`. */
  const mayOwn = (surface: string, handle: string | undefined, began: number, ended: number) => {
    const claims = history.claims.filter((claim) => claim.handle === handle)
    const rivals = claims.filter((claim) => claim.surface !== surface && claim.confirmed && claim.ended < began)
    return claims.some(
      (own) => own.surface === surface && own.began <= ended && rivals.every((rival) => rival.began <= own.ended),
    )
  }
  for (const message of history.messages) {
    const arrived = arrival(history, message)
    if (arrived && !mayOwn(message.surface, arrived.handle, message.began, arrived.at)) {
      yield `${message.surface} wrote ${message.text} to ${arrived.handle}, which it did not own`
    }
  }
  for (const { handle, owner } of history.threads) {
    if (!mayOwn(owner, handle, Number.MAX_VALUE, Infinity)) yield `${owner} owns ${handle} without the last claim`
  }
}

const bindingsHold: Check = function* (history) {
  const chosen = (surface: string, by: number) =>
    history.claims.findLast((claim) => claim.surface === surface && claim.confirmed && claim.ended <= by)?.handle
  for (const message of history.messages) {
    const [arrived, meant] = [arrival(history, message), message.handle ?? chosen(message.surface, message.began)]
    if (arrived && arrived.handle !== meant) yield `${message.text} was for ${meant} and went to ${arrived.handle}`
  }
  for (const surface of new Set(history.claims.map((claim) => claim.surface))) {
    const [bound, meant] = [history.threads.find(({ boundTo }) => boundTo.includes(surface)), chosen(surface, Infinity)]
    if (surface !== "terminal" && bound?.handle !== meant) yield `${surface} chose ${meant} and has ${bound?.handle}`
  }
}

const onlySharedIsRead: Check = function* ({ captured, stops, memberships, reads, host }) {
  const events = new Map(captured.map((event) => [event.text, event]))
  const mayRead = ({ reader, team, began, ended }: Read, event: Captured | undefined) => {
    if (event === undefined) return reader === host && team === undefined
    const done = stops.filter((stop) => stop.task === event.task && stop.ended < began)
    if (team === undefined) return event.author === reader && done.every(({ kind }) => kind !== "delete")
    const isMember = memberships.some(
      (spell) => spell.member === reader && spell.team === team && spell.began <= ended && spell.ended >= began,
    )
    return isMember && event.team === team && done.length === 0
  }
  for (const read of reads) {
    for (const text of new Set(read.texts)) {
      if (!mayRead(read, events.get(text))) yield `${read.reader} read ${text} in ${read.team ?? "their record"}`
    }
  }
}

const PROMISES: Record<string, ReadonlyArray<Check>> = {
  "nothing acknowledged is lost or doubled": [messagesKept, commandsActOnce, eventsKept],
  "a thread never has two writers": [oneWriter],
  "no chat changes thread by itself": [bindingsHold],
  "nobody reads what was not shared with them": [onlySharedIsRead],
}

/** Each promise, with all that broke it. */
export const check = (history: History) =>
  Object.entries(PROMISES).map(([promise, checks]) => ({
    promise,
    breaches: [...new Set(checks.flatMap((each) => [...each(history)]))],
  }))
