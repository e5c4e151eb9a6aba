// An MCP server with two tools: `deploy`, which Codex asks leave to call, and `survey`, which shows a form of its own.
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }))
const answer = (id, text) => send({ id, result: { content: [{ type: "text", text }] } })
const takesText = (name) => ({ type: "object", properties: { [name]: { type: "string" } } })
const tools = [
  { name: "deploy", inputSchema: takesText("to") },
  { name: "survey", inputSchema: takesText("to"), annotations: { readOnlyHint: true } },
]

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    const { id, method, params, result } = JSON.parse(line)
    if (method === "initialize") {
      const serverInfo = { name: "ops", version: "1" }
      send({ id, result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo } })
    } else if (method === "tools/list") send({ id, result: { tools } })
    else if (params?.name === "deploy") answer(id, `deployed to ${params.arguments.to}`)
    else if (params?.name === "survey") {
      send({ id, method: "elicitation/create", params: { message: "Where?", requestedSchema: takesText("region") } })
    } else if (method === undefined) answer(id, `the form got ${result.action}`)
  })
