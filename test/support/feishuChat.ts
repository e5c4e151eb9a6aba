import type { Feishu, Reply } from "./feishu.ts"
import type { Button } from "./feishuContent.ts"
import { newId } from "./feishuCrypto.ts"

export interface SendOptions {
  readonly from?: string
  readonly messageId?: string
  readonly writtenAt?: number
  /** Who is mentioned ahead of the text. A group message mentions the bot unless told otherwise. */
  readonly mention?: "bot" | "colleague" | "all" | "nobody"
  /** Fields that replace those of the event's `message`. */
  readonly message?: Record<string, unknown>
}

/** One private chat, group or topic, as a person in it sees it. */
export class Chat {
  private readonly feishu: Feishu
  readonly chatId: string
  private readonly type: string
  readonly user: string
  readonly topicId: string | undefined
  private readonly seen = new Set<Reply>()

  constructor(feishu: Feishu, chatId: string, type: string, user: string, topicId: string | undefined) {
    this.feishu = feishu
    this.chatId = chatId
    this.type = type
    this.user = user
    this.topicId = topicId
  }

  /** This chat's name in a thread's `owner` and `boundTo`. */
  get surface(): string {
    return ["feishu", this.chatId, this.topicId].filter(Boolean).join(":")
  }

  get replies(): Reply[] {
    return this.feishu.replies.filter((reply) => reply.chatId === this.chatId && reply.topicId === this.topicId)
  }

  get progress(): Reply[] {
    return this.feishu.progress.filter((card) => card.chatId === this.chatId && card.topicId === this.topicId)
  }

  /** Waits for a button whose label, or whose row's text, matches. The newest card comes first. */
  button(label: string | RegExp): Promise<{ card: Reply; button: Button }> {
    const find = () =>
      [...this.progress, ...this.replies]
        .toReversed()
        .flatMap((card) => card.buttons.map((button) => ({ card, button })))
        .find(({ button }) => matches({ text: button.label }, label) || matches({ text: button.beside }, label))
    return this.feishu.until(find, () => `a button with ${label}`)
  }

  /** Clicks a button, and resolves with the callback's response. `again` repeats the click, as from a stale screen. */
  async click(label: string | RegExp, asUser = this.user) {
    const { card, button } = await this.button(label)
    const again = (user = asUser) => this.feishu.deliver(this.feishu.clickEvent(user, card, button))
    return { ...(await again()), card, again }
  }

  topic(topicId: string): Chat {
    return new Chat(this.feishu, this.chatId, this.type, this.user, topicId)
  }

  /** The event for a text message, not yet delivered. */
  compose(text: string, options: SendOptions = {}) {
    const mention = options.mention ?? (this.type === "p2p" ? "nobody" : "bot")
    const mentions = {
      bot: [{ key: "@_user_1", id: { open_id: this.feishu.botId }, name: "Ally" }],
      colleague: [{ key: "@_user_1", id: { open_id: "ou_colleague" }, name: "Colleague" }],
      all: undefined,
      nobody: undefined,
    }[mention]
    const prefix = mention === "all" ? "@_all " : mentions ? "@_user_1 " : ""
    return this.feishu.event(options.from ?? this.user, {
      message_id: options.messageId ?? newId("om"),
      chat_id: this.chatId,
      chat_type: this.type,
      thread_id: this.topicId,
      message_type: "text",
      content: JSON.stringify({ text: prefix + text }),
      create_time: String(options.writtenAt ?? this.feishu.now()),
      mentions,
      ...options.message,
    })
  }

  /** Delivers a message and resolves with its id once the webhook has acknowledged it. */
  async send(text: string, options: SendOptions = {}): Promise<string> {
    const event = this.compose(text, options)
    const { status, body } = await this.feishu.deliver(event)
    if (status !== 200) throw new Error(`The webhook answered ${status}: ${body}`)
    return event.event.message.message_id
  }

  /** The earliest reply that matches and that no earlier `next` or `ask` returned. */
  next(pattern: string | RegExp = "", timeout?: number): Promise<Reply> {
    return this.take((reply) => matches(reply, pattern), `a reply with ${pattern}`, timeout)
  }

  /** Sends a message and resolves with the text of the first later reply, or the first that matches `expect`. */
  async ask(text: string, options: SendOptions & { readonly expect?: string | RegExp } = {}): Promise<string> {
    const earlier = new Set(this.replies)
    await this.send(text, options)
    const fits = (reply: Reply) => !earlier.has(reply) && matches(reply, options.expect ?? "")
    return (await this.take(fits, `an answer to ${text}`)).text
  }

  private take(fits: (reply: Reply) => boolean, wanted: string, timeout?: number): Promise<Reply> {
    const check = () => {
      const reply = this.replies.find((candidate) => !this.seen.has(candidate) && fits(candidate))
      if (reply) this.seen.add(reply)
      return reply
    }
    const describe = () => `${wanted}; the chat has ${JSON.stringify(this.replies.map((r) => r.text.slice(0, 200)))}`
    return this.feishu.until(check, describe, timeout)
  }
}

const matches = (reply: { text: string }, pattern: string | RegExp) =>
  typeof pattern === "string" ? reply.text.includes(pattern) : pattern.test(reply.text)
