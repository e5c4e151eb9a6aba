/**
 * A loopback stand-in for Feishu's servers, and the people who chat through it.
 *
 *   const feishu = await Feishu.start()
 *   await ally(feishu.connectArgs, { env: feishu.env })
 *   feishu.webhookUrl = (await ally(["status"])).assistants[0].feishu.webhookUrl
 *   const chat = feishu.privateChat("ou_author")
 *   const reply = await chat.ask("/takeover")
 */
import { randomBytes } from "node:crypto"
import { EventEmitter, once } from "node:events"
import * as http from "node:http"
import type { AddressInfo } from "node:net"
import { text as readText } from "node:stream/consumers"
import { Chat } from "./feishuChat.ts"
import { type Button, Refused, render } from "./feishuContent.ts"
import { encrypt, newId, signatureHeaders } from "./feishuCrypto.ts"
import { LongConnection } from "./feishuSocket.ts"

const limits = { textBytes: 150 * 1024, richBytes: 30 * 1024, perChatPerSecond: 5, uuidLength: 50 }

/** A message that the bot sent and Feishu accepted. */
export interface Reply {
  readonly messageId: string
  readonly chatId: string
  readonly topicId: string | undefined
  readonly replyTo: string | undefined
  readonly type: string
  readonly uuid: string | undefined
  /** What a reader sees, with code blocks written as fences. */
  text: string
  /** Whether Feishu would notify somebody of a mention. */
  mentions: boolean
  /** A card's header colour and buttons. These and its text change when it is patched. */
  colour: string | undefined
  buttons: Button[]
}

export type Endpoint = "token" | "bot" | "send" | "patch" | "recall" | "get" | "download"

/** The fields of any API call's body. */
export type Body = Record<string, string>

export interface Call {
  readonly endpoint: Endpoint
  readonly body: Body
  readonly code: number
  /** When the whole request had come, by `performance.now()`. */
  readonly arrivedAt: number
}

export interface Fault {
  /** Defaults to `send`. */
  readonly endpoint?: Endpoint
  readonly when?: (call: { body: Body; chatId: string | undefined; path: string }) => boolean
  /** Defaults to once. */
  readonly times?: number
  readonly code?: number
  readonly status?: number
  readonly headers?: Record<string, string>
  /** Carries the call out, then loses the response. */
  readonly loseResponse?: boolean
  /** Carries the call out once this resolves. */
  readonly stallUntil?: Promise<unknown>
}

export interface DeliverOptions {
  readonly encrypt?: boolean
  readonly sign?: boolean
  readonly encryptKey?: string
}

export interface EventMessage extends Record<string, unknown> {
  message_id: string
  chat_id: string
  thread_id?: string | undefined
  message_type: string
  content: string
}

interface Stored {
  readonly chatId: string
  readonly topicId: string | undefined
  readonly type: string
  readonly content: string
}

export class Feishu {
  readonly appId = `cli_${randomBytes(8).toString("hex")}`
  readonly appSecret = newId("secret")
  readonly encryptKey = newId("key")
  readonly verificationToken = newId("token")
  readonly botId = newId("ou")
  /** Where events go, as saved in the developer console. Set it again when a restart changes the port. */
  webhookUrl = ""
  /** What rate limits go by. */
  rateClock = () => Date.now()
  readonly replies: Reply[] = []
  /** Cards that were posted as busy. They come only with a slow turn, so they are kept apart from the replies. */
  readonly progress: Reply[] = []
  readonly calls: Call[] = []
  /** Images and files, by key. */
  readonly resources = new Map<string, Buffer>()

  private readonly server = http.createServer((request, response) => void this.serve(request, response))
  readonly socket = new LongConnection(this, this.server)
  private readonly changes = new EventEmitter().setMaxListeners(0)
  private readonly tokens = new Set<string>()
  private readonly messages = new Map<string, Stored>()
  private readonly sendTimes = new Map<string, number[]>()
  private readonly faults = new Map<Fault, number>()
  private clock = 0

  static async start(): Promise<Feishu> {
    const feishu = new Feishu()
    await once(feishu.server.listen(0, "127.0.0.1"), "listening")
    return feishu
  }

  async close(): Promise<void> {
    this.socket.drop()
    this.server.closeAllConnections()
    await once(this.server.close(), "close")
  }

  get url(): string {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`
  }

  /** The arguments of `ally` that connect an assistant to this stand-in, with English replies. */
  get connectArgs(): string[] {
    return ["feishu", "connect", "--app-id", this.appId, "--domain", this.url, "--webhook", "--language", "en"]
  }

  /** The secrets that `ally feishu connect` reads. */
  get env(): Record<string, string> {
    return {
      FEISHU_APP_SECRET: this.appSecret,
      FEISHU_ENCRYPT_KEY: this.encryptKey,
      FEISHU_VERIFICATION_TOKEN: this.verificationToken,
    }
  }

  privateChat(user: string, chatId = `oc_${user}`): Chat {
    return new Chat(this, chatId, "p2p", user, undefined)
  }

  /** A group in which `member` writes, unless a message names another with `from`. */
  group(chatId: string, member: string): Chat {
    return new Chat(this, chatId, "group", member, undefined)
  }

  /** Makes calls fail. The result ends the fault early. */
  inject(fault: Fault): () => void {
    this.faults.set(fault, fault.times ?? 1)
    return () => void this.faults.delete(fault)
  }

  revokeTokens(): void {
    this.tokens.clear()
  }

  /** Withdraws a message, so that replying to it fails. */
  recall(messageId: string): void {
    this.messages.delete(messageId)
    for (const list of [this.replies, this.progress]) {
      const index = list.findIndex((reply) => reply.messageId === messageId)
      if (index >= 0) list.splice(index, 1)
    }
  }

  /** Wraps a message in an event. Each call makes a new event id, as Feishu's duplicates may. */
  event(sender: string, message: EventMessage) {
    const { chat_id: chatId, thread_id: topicId, message_type: type, content } = message
    this.messages.set(message.message_id, { chatId, topicId, type, content })
    return {
      schema: "2.0",
      header: {
        event_id: newId("ev"),
        event_type: "im.message.receive_v1",
        token: this.verificationToken,
        app_id: this.appId,
      },
      event: { sender: { sender_id: { open_id: sender }, sender_type: "user" }, message },
    }
  }

  /** The callback for a click, with only the documented fields. */
  clickEvent(user: string, card: Reply, button: Button) {
    return {
      schema: "2.0",
      header: {
        event_id: newId("ev"),
        event_type: "card.action.trigger",
        token: this.verificationToken,
        app_id: this.appId,
      },
      event: {
        operator: { open_id: user },
        action: { tag: "button", value: button.value },
        context: { open_message_id: card.messageId, open_chat_id: card.chatId },
      },
    }
  }

  /** Sends an event over the long connection if one is open. A webhook gets it encrypted and signed by default. */
  deliver(event: unknown, options: DeliverOptions = {}): Promise<{ status: number; body: string }> {
    if (this.socket.isOpen) return this.socket.deliver(event)
    const key = options.encryptKey ?? this.encryptKey
    const plain = JSON.stringify(event)
    const body = options.encrypt === false ? plain : JSON.stringify({ encrypt: encrypt(key, plain) })
    return this.post(body, options.sign === false ? {} : signatureHeaders(key, body))
  }

  /** Posts raw bytes to the webhook. */
  async post(body: string | Buffer, headers: Record<string, string> = {}): Promise<{ status: number; body: string }> {
    const request = http.request(this.webhookUrl, {
      method: "POST",
      agent: false,
      headers: { "content-type": "application/json", ...headers },
    })
    const [response] = await once(request.end(body), "response")
    return { status: response.statusCode, body: await readText(response) }
  }

  /** Feishu's clock, which never gives two messages the same millisecond here. */
  now(): number {
    return (this.clock = Math.max(this.clock + 1, Date.now()))
  }

  /** Resolves with the first truthy result of `check`, which runs after every API call. */
  async until<A>(check: () => A | undefined | false, describe = () => "a call", timeout = 20_000): Promise<A> {
    const signal = AbortSignal.timeout(timeout)
    for (;;) {
      const found = check()
      if (found) return found
      await once(this.changes, "call", { signal }).catch(() => {
        throw new Error(`Feishu waited in vain for ${describe()}`)
      })
    }
  }

  private async serve(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
    const raw = await readText(request).catch(() => undefined)
    const arrivedAt = performance.now()
    if (raw === undefined || this.socket.serves(request, raw, response)) return
    const path = new URL(request.url!, "http://feishu").pathname.replace("/open-apis/", "")
    const route = `${request.method} ${path}`
    const endpoint = endpointOf(route)
    if (endpoint === undefined) return void response.writeHead(404).end("404 page not found")

    const body = JSON.parse(raw || "{}")
    const targetId = /^im\/v1\/messages\/([^/]+)/.exec(path)?.[1]
    const chatId = body.receive_id ?? this.messages.get(targetId ?? "")?.chatId
    const fault = this.takeFault(endpoint, { body, chatId, path })
    await fault?.stallUntil
    const result =
      fault && !fault.loseResponse && !fault.stallUntil
        ? { code: fault.code ?? -1, msg: "injected fault" }
        : this.answer(endpoint, request.headers.authorization, targetId, body, Buffer.byteLength(raw))

    this.calls.push({ endpoint, body, code: result.code, arrivedAt })
    const resource = endpoint === "download" && result.code === 0 && this.resources.get(path.split("/").at(-1)!)
    if (fault?.loseResponse) response.destroy()
    else if (resource) response.end(resource)
    else if (resource === undefined)
      response.writeHead(400).end(JSON.stringify({ code: 234003, msg: "File not in msg" }))
    else {
      const headers = { "content-type": "application/json", ...fault?.headers }
      const status = fault?.status ?? (result.code === 0 || endpoint === "token" ? 200 : 400)
      response.writeHead(status, headers).end(JSON.stringify(result))
    }
    this.changes.emit("call")
  }

  private takeFault(endpoint: Endpoint, call: Parameters<NonNullable<Fault["when"]>>[0]): Fault | undefined {
    for (const [fault, left] of this.faults) {
      if (left === 0 || (fault.endpoint ?? "send") !== endpoint || fault.when?.(call) === false) continue
      this.faults.set(fault, left - 1)
      return fault
    }
  }

  private answer(
    endpoint: Endpoint,
    auth: string | undefined,
    targetId: string | undefined,
    body: Body,
    bytes: number,
  ) {
    if (endpoint === "token") {
      if (body.app_id !== this.appId) return { code: 10003, msg: "invalid param" }
      if (body.app_secret !== this.appSecret) return { code: 10014, msg: "app secret invalid" }
      const token = newId("t")
      this.tokens.add(`Bearer ${token}`)
      return { code: 0, msg: "ok", tenant_access_token: token, expire: 7200 }
    }
    if (!this.tokens.has(auth ?? "")) return { code: 99991663, msg: "Invalid access token for authorization" }
    if (endpoint === "bot") return { code: 0, msg: "ok", bot: { open_id: this.botId, app_name: "Ally" } }

    const target = this.messages.get(targetId ?? "")
    if (targetId !== undefined && target === undefined) return { code: 230011, msg: "The message was withdrawn" }
    if (endpoint === "send") return this.accept(targetId, target, body, bytes)
    if (endpoint === "patch") return this.patch(targetId!, body.content, bytes)
    if (endpoint === "recall") {
      this.recall(targetId!)
      return { code: 0, msg: "success" }
    }
    const { chatId, topicId, type, content } = target!
    const item = { message_id: targetId, chat_id: chatId, thread_id: topicId, msg_type: type, body: { content } }
    return { code: 0, msg: "success", data: { items: [item] } }
  }

  private accept(replyTo: string | undefined, target: Stored | undefined, body: Body, bytes: number) {
    const { uuid, msg_type: type, content } = body
    const chatId = target?.chatId ?? body.receive_id
    if (uuid?.length > limits.uuidLength) return { code: 99992402, msg: "field validation failed" }
    if (bytes > (type === "text" ? limits.textBytes : limits.richBytes)) return { code: 230025, msg: "too long" }

    if (this.tooOften(chatId)) return { code: 230020, msg: "frequency limit" }

    const earlier = uuid && [...this.replies, ...this.progress].find((reply) => reply.uuid === uuid)
    if (earlier) return { code: 0, msg: "success", data: { message_id: earlier.messageId } }

    const shown = render(type, content)
    if (shown instanceof Refused) return { code: shown.code, msg: shown.message }
    const messageId = newId("om")
    const topicId = target?.topicId ?? (body.reply_in_thread ? newId("omt") : undefined)
    this.messages.set(messageId, { chatId, topicId, type, content })
    const list = shown.colour === "wathet" ? this.progress : this.replies
    list.push({ messageId, chatId, topicId, replyTo, type, uuid, ...shown })
    return { code: 0, msg: "success", data: { message_id: messageId } }
  }

  private patch(messageId: string, content: string, bytes: number) {
    const card = [...this.replies, ...this.progress].find((reply) => reply.messageId === messageId)
    if (card?.type !== "interactive") return { code: 230001, msg: "not a card" }
    if (bytes > limits.richBytes) return { code: 230025, msg: "too long" }
    if (this.tooOften(messageId)) return { code: 230020, msg: "frequency limit" }
    const shown = render(card.type, content)
    if (shown instanceof Refused) return { code: shown.code, msg: shown.message }
    Object.assign(card, shown)
    return { code: 0, msg: "success" }
  }

  /** Sends are limited for each chat, and patches for each message. */
  private tooOften(target: string): boolean {
    const recent = (this.sendTimes.get(target) ?? []).filter((time) => time > this.rateClock() - 1000)
    if (recent.length >= limits.perChatPerSecond) return true
    this.sendTimes.set(target, [...recent, this.rateClock()])
    return false
  }
}

const endpointOf = (route: string): Endpoint | undefined => {
  if (route === "POST auth/v3/tenant_access_token/internal") return "token"
  if (route === "GET bot/v3/info") return "bot"
  if (/^POST im\/v1\/messages(\/[^/]+\/reply)?$/.test(route)) return "send"
  if (/^PATCH im\/v1\/messages\/[^/]+$/.test(route)) return "patch"
  if (/^DELETE im\/v1\/messages\/[^/]+$/.test(route)) return "recall"
  if (/^GET im\/v1\/messages\/[^/]+$/.test(route)) return "get"
  if (/^GET im\/v1\/messages\/[^/]+\/resources\//.test(route)) return "download"
}
