import { once } from "node:events"
import { createServer } from "node:http"
import { text } from "node:stream/consumers"
import { describe, expect, it } from "vitest"
import manifest from "../../package.json" with { type: "json" }
import { closing, ownServer } from "../record/syncing.ts"
import { engines } from "../support/postgres.ts"
import { apiCaller, enrol, PASSWORD } from "../support/server.ts"
import { invite, makeTeam } from "../support/teams.ts"
import { createWorld, eventually } from "../support/world.ts"

async function startCollector() {
  const received = []
  const server = createServer(async (request, response) => {
    received.push({ path: request.url, headers: request.headers, body: await text(request) })
    response.end()
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  return { url: `http://127.0.0.1:${server.address().port}`, received, close: () => server.close() }
}

const linesOf = (server) =>
  server
    .log()
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))

describe("watching the server", () => {
  it.each(engines)("exports traces, metrics and logs that hold nothing private, on %s", async (engine) => {
    const collector = closing(await startCollector())
    const server = await ownServer(engine, ["--metrics-port", "0"], {
      OTEL_EXPORTER_OTLP_ENDPOINT: `${collector.url}/`,
      OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: "http/json",
      OTEL_EXPORTER_OTLP_HEADERS: "x-tenant=the%20office, x-key=YQ==",
    })
    const colleague = await server.addUser("username7")
    const laptop = await enrol(colleague)
    const stream = await colleague.stream()
    await laptop.upload(laptop.event({ text: "zanzibar 机密计划" }), laptop.event({ stamp: { deviceEpoch: 9 } }))
    await eventually(async () => (await colleague.search("zanzibar")).length === 1)
    await colleague.get(`/tasks/${laptop.task}`)
    const { code } = await invite(colleague, await makeTeam(colleague))
    const stranger = apiCaller(server.url)
    await stranger.send("POST", "/invites/sign-up", { code, name: "username7", password: PASSWORD })
    await stranger.send("POST", "/sessions", { name: "username7", password: { zanzibar: 1 } })
    await colleague.send("GET", "/tasks?limit=zanzibar")
    await colleague.send("GET", "/zanzibar")
    await fetch(`${server.url}/join/${code}`, { headers: { referer: code, cookie: `ally_session=${colleague.token}` } })
    const traceId = "0af7651916cd43dd8448eb211c80319c"
    const traced = await fetch(`${server.url}/openapi.json`, {
      headers: { traceparent: `00-${traceId}-b7ad6b7169203331-01` },
    })
    expect((await traced.json()).info.version).toBe(manifest.version)

    const { metricsUrl } = linesOf(server).find(({ message }) => message === "listening")
    const scrape = async () => (await fetch(metricsUrl)).text()
    const metrics = await scrape()
    expect(metrics.split("\n")).toEqual(
      expect.arrayContaining([
        "# TYPE ally_request_duration_seconds histogram",
        'ally_request_duration_seconds_bucket{route="GET /v1/tasks/:task",status="200",le="+Inf"} 1',
        'ally_request_duration_seconds_count{route="other",status="404"} 1',
        'ally_events_total{status="accepted"} 1',
        'ally_events_total{status="rejected"} 1',
        'ally_events_total{status="duplicate"} 0',
        "ally_open_streams 1",
      ]),
    )
    expect(await (await fetch(`${server.url}/metrics`)).text()).not.toContain("ally_events_total")
    stream.close()
    await eventually(async () => (await scrape()).includes("ally_open_streams 0"))
    await server.halt()

    const sent = (signal) => collector.received.filter(({ path }) => path === `/v1/${signal}`)
    const spans = sent("traces").flatMap(({ body }) => JSON.parse(body).resourceSpans[0].scopeSpans[0].spans)
    const upload = spans.find(({ name }) => name === "POST /v1/devices/:device/events")
    expect(JSON.stringify(spans.filter((span) => span.traceId === upload.traceId))).toContain("INSERT INTO events")
    expect(spans.filter((span) => span.traceId === traceId)).toMatchObject([{ name: "GET /openapi.json" }])
    expect(spans.map(({ status }) => status.message)).toContain("UserExists")
    expect(spans.filter(({ parentSpanId, kind }) => !parentSpanId && kind !== 2)).toEqual([])
    expect(sent("metrics").at(-1)).toMatchObject({
      headers: { "content-type": "application/x-protobuf", "x-tenant": "the office", "x-key": "YQ==" },
      body: expect.stringContaining("ally_events_total"),
    })
    expect(
      sent("logs")
        .map(({ body }) => body)
        .join(),
    ).toContain("NameTaken")
    expect(linesOf(server)).toContainEqual(
      expect.objectContaining({ level: "info", message: "refused", code: "NameTaken", route: "/v1/invites/sign-up" }),
    )

    const everything = [server.log(), metrics, ...collector.received.map(({ body }) => body)].join()
    const secrets = ["zanzibar", "机密", "username7", PASSWORD, colleague.token, code, laptop.secret, laptop.task]
    expect(secrets.filter((secret) => everything.includes(secret))).toEqual([])
  })

  it("refuses a protocol that it cannot speak, by the variable's name", async () => {
    const [world, collector] = [closing(await createWorld()), closing(await startCollector())]
    const env = { OTEL_EXPORTER_OTLP_ENDPOINT: collector.url, OTEL_EXPORTER_OTLP_PROTOCOL: "grpc" }
    const { message } = await world.failure(["server", "start", "--port", "0"], { env })
    expect(message).toMatch(/^OTEL_EXPORTER_OTLP_PROTOCOL must be/)
  })
})
