// The parts of the Feishu stand-in that the official SDK talks to: the long connection, and creating an app by QR code.
import { randomUUID } from "node:crypto"
import { EventEmitter, once } from "node:events"
import type { IncomingMessage, Server, ServerResponse } from "node:http"
import { gunzipSync } from "node:zlib"
import protobuf from "protobufjs"
import { type WebSocket, WebSocketServer } from "ws"

const Frame = protobuf
  .parse(
    `message Header { required string key = 1; required string value = 2; }
    message Frame {
      required uint64 seq = 1; required uint64 log = 2; required int32 service = 3; required int32 method = 4;
      repeated Header headers = 5; optional bytes payload = 8;
    }`,
  )
  .root.lookupType("Frame")

const [CONTROL, DATA] = [0, 1]
const FRAGMENT_BYTES = 4096
const ClientConfig = { PingInterval: 120, ReconnectCount: -1, ReconnectInterval: 120, ReconnectNonce: 30 }

const encode = (method: number, headers: Record<string, string>, payload: Buffer) =>
  Frame.encode({
    seq: 0,
    log: 0,
    service: 1,
    method,
    headers: Object.entries(headers).map(([key, value]) => ({ key, value })),
    payload,
  }).finish()

export class LongConnection {
  /** How often the SDK has asked where to connect, opened a socket and sent a ping. */
  discoveries = 0
  opened = 0
  pings = 0
  /** While set, discovery is refused with this code, or with no answer at all. */
  refusal: number | "outage" | undefined
  /** Whether sockets opened from now on answer pings. */
  answersPings = true
  /** What the person did who was shown the QR code. */
  scan: { openId: string } | "denied" | undefined
  /** The part of the socket's address that must stay secret. */
  readonly ticket = randomUUID()

  private readonly app: { appId: string; appSecret: string }
  private readonly sockets: WebSocketServer
  private readonly acks = new EventEmitter()

  constructor(app: { appId: string; appSecret: string }, server: Server) {
    this.app = app
    this.sockets = new WebSocketServer({
      server,
      verifyClient: ({ req }: { req: IncomingMessage }) => req.url!.includes(this.ticket),
    })
    this.sockets.on("connection", (socket) => this.accept(socket))
  }

  get isOpen(): boolean {
    return this.sockets.clients.size > 0
  }

  drop(): void {
    for (const socket of this.sockets.clients) socket.terminate()
  }

  /** Sends an event in fragments and resolves with its acknowledgement, in the form of a webhook's response. */
  async deliver(event: unknown): Promise<{ status: number; body: string }> {
    const socket = [...this.sockets.clients].at(-1)!
    const [id, bytes] = [randomUUID(), Buffer.from(JSON.stringify(event))]
    const sum = Math.ceil(bytes.length / FRAGMENT_BYTES)
    for (let seq = 0; seq < sum; seq++) {
      const headers = { type: "event", message_id: id, trace_id: id, sum: String(sum), seq: String(seq) }
      socket.send(encode(DATA, headers, bytes.subarray(seq * FRAGMENT_BYTES, (seq + 1) * FRAGMENT_BYTES)))
    }
    const [{ code, data = "" }] = await once(this.acks, id, { signal: AbortSignal.timeout(20_000) })
    return { status: code, body: Buffer.from(data, "base64").toString() }
  }

  /** Answers a request if it is one of the SDK's own. */
  serves(request: IncomingMessage, raw: string, response: ServerResponse): boolean {
    const answer = (body: object) =>
      response.writeHead("error" in body ? 400 : 200, { "content-type": "application/json" }).end(JSON.stringify(body))
    const { host } = request.headers
    if (request.url === "/oauth/v1/app/registration") {
      answer(this.register(host!, new URLSearchParams(raw)))
      return true
    }
    if (request.url !== "/callback/ws/endpoint") return false
    this.discoveries++
    if (this.refusal === "outage") response.destroy()
    else answer(this.discover(`${this.behindTls(request) ? "wss" : "ws"}://${host}`, JSON.parse(raw)))
    return true
  }

  /** A request that names another port came by way of `startTls`. */
  private behindTls({ headers, socket }: IncomingMessage): boolean {
    return !headers.host!.endsWith(`:${socket.localPort}`)
  }

  private discover(origin: string, { AppID, AppSecret }: Record<string, string>) {
    const code = this.refusal ?? (AppID === this.app.appId && AppSecret === this.app.appSecret ? 0 : 514)
    if (code !== 0) return { code, msg: "refused", data: { URL: "" } }
    return { code, data: { URL: `${origin}/ws/v2?ticket=${this.ticket}&device_id=1&service_id=1`, ClientConfig } }
  }

  private register(host: string, form: URLSearchParams) {
    if (form.get("action") === "begin") {
      return { device_code: this.ticket, verification_uri_complete: `https://${host}/scan`, interval: 0.1 }
    }
    if (form.get("device_code") !== this.ticket) return { error: "invalid_grant" }
    if (this.scan === undefined) return { error: "authorization_pending" }
    if (this.scan === "denied") return { error: "access_denied" }
    const user_info = { open_id: this.scan.openId, tenant_brand: "feishu" }
    return { client_id: this.app.appId, client_secret: this.app.appSecret, user_info }
  }

  private accept(socket: WebSocket): void {
    this.opened++
    const { answersPings } = this
    socket.on("error", () => {})
    socket.on("message", (bytes: Buffer) => {
      const { method, headers, payload } = Frame.toObject(Frame.decode(bytes))
      const id = headers.find(({ key }: { key: string }) => key === "message_id")?.value
      if (method === DATA) return void this.acks.emit(id, JSON.parse(payload.toString()))
      this.pings++
      if (answersPings) socket.send(encode(CONTROL, { type: "pong" }, Buffer.from(JSON.stringify(ClientConfig))))
    })
  }
}

/** What the link in a QR code asks the person to grant. */
export const requestedIn = (link: string) =>
  JSON.parse(gunzipSync(Buffer.from(new URL(link).searchParams.get("addons")!, "base64url")).toString())
