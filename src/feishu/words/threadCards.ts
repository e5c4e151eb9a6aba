/** How threads are shown in a chat: lists, choices, a recap and a watch's news. All of it works without its buttons. */
import { folderName } from "../../domain/assistant.ts"
import type { Handle } from "../../domain/ids.ts"
import { isChat, type Surface } from "../../domain/surface.ts"
import { clip, lines, oneLine } from "../../domain/text.ts"
import { isVeiled, type Thread, type UnattachedThread } from "../../domain/thread.ts"
import type { Notice } from "../../threads/Audience.ts"
import type { ThreadState } from "../../threads/Conversations.ts"
import type { Listing } from "../../threads/listing.ts"
import type { Opened } from "../../threads/ThreadActions.ts"
import { actions } from "./buttons.ts"
import type { Button, Card, Entry } from "../outbound/card.ts"
import type { Catalogue } from "./catalogue.ts"

/** Who is being spoken to, and when. */
export interface Reader {
  readonly words: Catalogue
  readonly surface: Surface
  readonly now: number
}

export type Saying = string | Card

/** A row with a button takes seven of a card's 200 elements. */
const maxRows = 20

export const surfaceName = ({ words, surface: here }: Omit<Reader, "now">, surface: Surface): string => {
  if (surface === here) return words.thisChat
  return isChat(surface) ? words.otherChat(surface.slice(-6)) : words[surface]
}

const minutesIn = { day: 1440, hour: 60, minute: 1 } as const

const ago = ({ words, now }: Reader, time: string): string => {
  const minutes = (now - Date.parse(time)) / 60_000
  const unit = (["day", "hour", "minute"] as const).find((each) => minutes >= minutesIn[each])
  if (unit === undefined) return words.justNow
  return new Intl.RelativeTimeFormat(words.locale).format(-Math.floor(minutes / minutesIn[unit]), unit)
}

export const threadButton = (words: Catalogue, verb: "takeover" | "watch" | "unwatch", handle: string): Button => ({
  label: words.buttons[verb](handle),
  style: verb === "unwatch" ? "default" : "primary",
  action: actions[verb](handle),
})

export const plainCard = (title: string, body: ReadonlyArray<Entry>, buttons: ReadonlyArray<Button> = []): Card => ({
  title,
  tone: "neutral",
  body,
  buttons,
})

const threadText = (reader: Reader, thread: Thread): string => {
  const { words } = reader
  const title = isVeiled(thread) ? words.veiled : oneLine(thread.title, 80) || words.untitled
  const facts = [
    folderName(thread.workspace),
    ago(reader, thread.lastActiveAt),
    words.owner(surfaceName(reader, thread.owner)),
    thread.boundTo.length > 0 && words.boundTo(thread.boundTo.map((surface) => surfaceName(reader, surface))),
    ...(["default", "attached", "archived"] as const).map((mark) => thread[mark] && words.marks[mark]),
  ]
  return `${thread.handle}  ${title}\n${facts.filter(Boolean).join(" · ")}`
}

const isInUseHere = ({ surface }: Reader, { owner, boundTo }: Thread): boolean =>
  owner === surface && boundTo.includes(surface)

const capped = <A>(all: ReadonlyArray<A>, row: (each: A) => Entry, more: (count: number) => string): Array<Entry> => [
  ...all.slice(0, maxRows).map(row),
  ...(all.length > maxRows ? [{ text: more(all.length - maxRows) }] : []),
]

export const listingCard = (reader: Reader, { threads, unattached }: Listing): Saying => {
  const { words } = reader
  if (threads.length === 0) return lines(words.noThreads, unattached > 0 && words.unattached(unattached))
  const row = (thread: Thread): Entry => ({
    text: threadText(reader, thread),
    button: thread.archived || isInUseHere(reader, thread) ? undefined : threadButton(words, "takeover", thread.handle),
  })
  const footer = unattached > 0 ? [{ text: words.unattached(unattached) }] : []
  return plainCard(words.threadsTitle, [...capped(threads, row, words.moreThreads), ...footer])
}

/** Each row is the command for its thread, and has a button that does the same. */
export const choiceCard = (
  reader: Reader,
  title: string,
  verb: "takeover" | "watch",
  threads: ReadonlyArray<Thread>,
): Card => {
  const row = (thread: Thread): Entry => ({
    text: `/${verb} ${threadText(reader, thread)}`,
    button: threadButton(reader.words, verb, thread.handle),
  })
  return plainCard(title, capped(threads, row, reader.words.moreThreads))
}

/** A group has held none of these, so it is shown only how old they are. */
export const attachChoiceCard = (
  reader: Reader,
  candidates: ReadonlyArray<UnattachedThread>,
  inGroup: boolean,
): Card => {
  const { words } = reader
  const row = ({ codexId, title, workspace, lastActiveAt }: UnattachedThread): Entry => ({
    text: inGroup
      ? lines(words.veiled, ago(reader, lastActiveAt))
      : lines(oneLine(title, 80) || words.untitled, `${folderName(workspace)} · ${ago(reader, lastActiveAt)}`),
    button: { label: words.buttons.attach, style: "primary", action: actions.attach(codexId) },
  })
  return plainCard(words.ambiguousAttach, capped(candidates, row, words.moreUnattached))
}

export const statusCard = (
  reader: Reader,
  bound: { readonly thread: Thread; readonly state: ThreadState } | undefined,
  watched: ReadonlyArray<Handle>,
): Saying => {
  const { words } = reader
  const watches = watched.length > 0 && words.watches(watched)
  if (bound === undefined) return lines(words.notBound, watches)
  const { thread, state } = bound
  const elsewhere = !thread.archived && !isInUseHere(reader, thread)
  return plainCard(
    words.statusTitle,
    [
      {
        text: lines(
          threadText(reader, thread),
          words.states[state],
          elsewhere && words.howToTakeOver(thread.handle),
          watches,
        ),
      },
    ],
    elsewhere ? [threadButton(words, "takeover", thread.handle)] : [],
  )
}

export const takeoverText = ({ words }: Reader, { thread, recap }: Opened): string => {
  // Without a recap this may be a group that is seeing the thread for the first time, and the title is a prompt too.
  if (recap === undefined) return words.tookOver(thread.handle)
  return lines(
    words.tookOver(thread.title === "" ? thread.handle : `${thread.handle} (${oneLine(thread.title, 80)})`),
    recap.prompt !== "" && words.lastPrompt(oneLine(recap.prompt, 200)),
    recap.status !== "completed" && (recap.status === "inProgress" ? words.stillRunning : words.unfinished),
    recap.answer !== "" && lines(words.lastAnswer, clip(recap.answer, 800)),
  )
}

const watchedTones = { completed: "success", interrupted: "neutral", failed: "failure", waiting: "waiting" } as const

export const watchedCard = (
  reader: Omit<Reader, "now">,
  handle: Handle,
  { event, owner, text }: Omit<Extract<Notice, { readonly _tag: "Watched" }>, "_tag">,
): Card => {
  const { words } = reader
  return {
    title: `[${handle}] ${words.watched[event](surfaceName(reader, owner))}`,
    tone: watchedTones[event],
    body: [...(text.trim() === "" ? [] : [{ markdown: clip(text, 2000) }]), { text: words.howToTakeOver(handle) }],
    buttons: [threadButton(words, "takeover", handle), threadButton(words, "unwatch", handle)],
  }
}
