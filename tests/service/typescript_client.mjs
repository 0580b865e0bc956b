// A client on the official TypeScript SDK: `node typescript_client.mjs MCP_URL REDIRECT_URI`.
// It prints a line of JSON whenever it needs the test, and reads the answer from standard input.
import { createInterface } from "node:readline";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [url, redirectUrl] = process.argv.slice(2);
const answers = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const kept = {};

async function ask(question) {
  console.log(JSON.stringify(question));
  return (await answers.next()).value;
}

const authProvider = {
  redirectUrl,
  clientMetadata: {
    client_name: "TypeScript",
    redirect_uris: [redirectUrl],
    grant_types: ["authorization_code", "refresh_token"],
    token_endpoint_auth_method: "none",
  },
  clientInformation: () => kept.client,
  saveClientInformation: (client) => Object.assign(kept, { client }),
  tokens: () => kept.tokens,
  saveTokens: (tokens) => Object.assign(kept, { tokens }),
  codeVerifier: () => kept.verifier,
  saveCodeVerifier: (verifier) => Object.assign(kept, { verifier }),
  redirectToAuthorization: async (address) => Object.assign(kept, { code: await ask({ open: address }) }),
};
const transport = () => new StreamableHTTPClientTransport(new URL(url), { authProvider });
const newClient = () => new Client({ name: "typescript", version: "1" });

const first = transport();
try {
  await newClient().connect(first);
} catch (error) {
  if (!(error instanceof UnauthorizedError)) throw error;
  await first.finishAuth(kept.code);
}
const client = newClient();
await client.connect(transport());

// Each answer is a list of calls to make at once.
let results = [];
for (let calls; (calls = await ask({ results })); ) {
  results = await Promise.all(JSON.parse(calls).map((call) => client.callTool(call)));
}
await client.close();
