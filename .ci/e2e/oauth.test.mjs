// OAuth with parties that others wrote: the suite against oidc-provider and a server on the TypeScript SDK,
// and the official client and a browser against the mock.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import path from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";

import { auth } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { InvalidTokenError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import { requireBearerAuth } from "@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js";
import { createMcpExpressApp } from "@modelcontextprotocol/sdk/server/express.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import Provider from "oidc-provider";

import { binary, cli, launchBrowser, startMock, tempDir } from "./support.mjs";

const secret = "a-secret-of-the-ci-client";
const documentURL = "https://client.invalid/mcpconform.json";
const native = { application_type: "native", token_endpoint_auth_method: "none", redirect_uris: ["http://127.0.0.1/callback"] };

async function listen(t) {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  return [server, `http://127.0.0.1:${server.address().port}`];
}

/** Starts oidc-provider, where a user is always there and agrees. `seen` has each grant type, and `tokens` all that it issued. */
async function startIssuer(t) {
  const [server, issuer] = await listen(t);
  const provider = new Provider(issuer, {
    jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
    clients: [
      { client_id: "ci", client_secret: secret, grant_types: ["client_credentials"], redirect_uris: [], response_types: [] },
      { client_id: "desktop", grant_types: ["authorization_code", "refresh_token"], ...native },
    ],
    features: {
      devInteractions: { enabled: false },
      clientCredentials: { enabled: true },
      registration: { enabled: true },
      clientIdMetadataDocument: { enabled: true, ack: "draft-03" },
      resourceIndicators: { getResourceServerInfo: () => ({ scope: "notes:read", accessTokenFormat: "opaque" }) },
    },
    // The client's metadata document, without a network.
    fetch: async () => Response.json({ client_id: documentURL, client_name: "mcpconform", grant_types: ["authorization_code", "refresh_token"], ...native }),
    findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    ttl: { AccessToken: 600, ClientCredentials: 600, Grant: 600, Interaction: 600, RefreshToken: 600, Session: 600 },
  });
  const [seen, tokens] = [[], []];
  provider.on("grant.success", ({ oidc, body }) => {
    seen.push({ grant: oidc.params.grant_type, client: oidc.client.clientId });
    tokens.push(...[body.access_token, body.refresh_token].filter(Boolean));
  });
  const callback = provider.callback();
  server.on("request", async (request, response) => {
    if (!request.url.startsWith("/interaction/")) return callback(request, response);
    const { params } = await provider.interactionDetails(request, response);
    const grant = new provider.Grant({ accountId: "ada", clientId: params.client_id });
    grant.addOIDCScope("offline_access");
    grant.addResourceScope(params.resource, "notes:read");
    await provider.interactionFinished(request, response, { login: { accountId: "ada" }, consent: { grantId: await grant.save() } });
  });
  return { issuer, provider, seen, tokens };
}

/** Starts a server on the SDK's own middleware. It takes each token for only so many requests, as if it then expired. */
async function startResource(t, { issuer, provider }, { checksAudience = true } = {}) {
  const [server, origin] = await listen(t);
  const [url, resourceMetadataUrl] = [`${origin}/mcp`, `${origin}/.well-known/oauth-protected-resource/mcp`];
  const uses = new Map();
  async function verifyAccessToken(token) {
    const found = (await provider.AccessToken.find(token)) ?? (await provider.ClientCredentials.find(token));
    uses.set(token, (uses.get(token) ?? 0) + 1);
    if (!found || uses.get(token) > 30 || (checksAudience && found.aud !== url)) throw new InvalidTokenError(`${token} is not valid here`);
    return { token, clientId: found.clientId, scopes: found.scope?.split(" ") ?? [], expiresAt: found.exp };
  }
  const app = createMcpExpressApp().set("env", "test");
  app.get(new URL(resourceMetadataUrl).pathname, (_, response) => response.json({ resource: url, authorization_servers: [issuer], scopes_supported: ["notes:read"] }));
  app.use(requireBearerAuth({ verifier: { verifyAccessToken }, requiredScopes: ["notes:read"], resourceMetadataUrl }));
  app.post("/mcp", async (request, response) => {
    const notes = new McpServer({ name: "notes", version: "1" });
    notes.registerTool("count", { description: "Counts the notes." }, () => ({ content: [{ type: "text", text: "0" }] }));
    const transport = new StreamableHTTPServerTransport({});
    await notes.connect(transport);
    await transport.handleRequest(request, response, request.body);
  });
  app.all("/mcp", (_, response) => response.sendStatus(405));
  server.on("request", app);
  return url;
}

/** Follows redirects with cookies, which is all that a browser has to do at this issuer. */
async function follow(url, cookies = new Map()) {
  const response = await fetch(url, { redirect: "manual", headers: { Cookie: [...cookies.values()].join("; ") } });
  for (const cookie of response.headers.getSetCookie()) cookies.set(cookie.split("=")[0], cookie.split(";")[0]);
  if (response.headers.has("Location")) return follow(new URL(response.headers.get("Location"), url), cookies);
  assert.equal(response.status, 200, await response.text());
}

/** Runs `check --oauth`, hands each login page to `browse`, and has the report verified. */
async function check(t, url, args, { env, browse = follow } = {}) {
  const file = path.join(await tempDir(t), "report.json");
  const child = spawn(binary, ["check", url, "--oauth", "--allow", "none", "--report", `json=${file}`, ...args], {
    env: { BROWSER: "true", ...env },
    timeout: 60_000,
  });
  let output = "";
  const visits = [];
  child.stdout.on("data", (chunk) => (output += chunk));
  createInterface(child.stderr).on("line", (line) => {
    output += `${line}\n`;
    const page = line.match(/^OAuth: log in at (\S+)/)?.[1];
    if (page) visits.push(browse(page));
  });
  await once(child, "close");
  await Promise.all(visits);

  const stored = await readFile(file, "utf8").catch(() => assert.fail(output));
  const verified = await cli(["verify", file]);
  assert.equal(verified.code, 0, verified.stdout + verified.stderr);
  const { checks, stopped } = JSON.parse(stored);
  const having = (...statuses) => checks.filter((c) => c.id.startsWith("context.auth.") && statuses.includes(c.status)).map((c) => c.id.slice("context.auth.".length));
  return { output, stored, stopped, having, logins: visits.length };
}

async function tokenFor(issuer, resource) {
  const body = new URLSearchParams({ grant_type: "client_credentials", scope: "notes:read", resource });
  const response = await fetch(`${issuer}/token`, { method: "POST", body, headers: { Authorization: `Basic ${btoa(`ci:${secret}`)}` } });
  return (await response.json()).access_token;
}

for (const { name, client, env, grants = ["authorization_code", "refresh_token"] } of [
  { name: "a client that registers itself" },
  { name: "a registered client", client: "desktop" },
  { name: "a client ID metadata document", client: documentURL },
  { name: "client credentials", client: "ci", env: { MCPCONFORM_OAUTH_SECRET: secret }, grants: ["client_credentials"] },
]) {
  test(`the suite logs in at oidc-provider with ${name}`, async (t) => {
    const party = await startIssuer(t);
    const foreign = await tokenFor(party.issuer, "https://other.invalid/mcp");
    const args = client ? ["--oauth-client", client, "--oauth-issuer", party.issuer] : [];
    const run = await check(t, await startResource(t, party), args, { env: { ...env, MCPCONFORM_OTHER_AUDIENCE_TOKEN: foreign } });

    assert.equal(run.stopped, undefined, run.output);
    assert.deepEqual(run.having("failed", "warned", "not-run"), [], run.output);
    assert.deepEqual(["audience", "issuer", "pkce", "resource", "scope"].filter((id) => !run.having("passed").includes(id)), []);
    const seen = party.seen.slice(1);
    assert.ok(seen.length > 1, "no token was renewed");
    assert.deepEqual([...new Set(seen.map(({ grant }) => grant))], grants);
    assert.equal(run.logins, env ? 0 : 1);
    if (client) assert.equal(seen[0].client, client);
    assert.ok(run.output.includes(`OAuth: contacting ${party.issuer}\n`), run.output);
    assert.deepEqual([secret, ...party.tokens].filter((token) => (run.output + run.stored).includes(token)), []);
  });
}

test("a server that takes a token for another audience fails", async (t) => {
  const party = await startIssuer(t);
  const env = { MCPCONFORM_OTHER_AUDIENCE_TOKEN: await tokenFor(party.issuer, "https://other.invalid/mcp") };
  const run = await check(t, await startResource(t, party, { checksAudience: false }), [], { env });
  assert.deepEqual(run.having("failed", "warned", "not-run"), ["audience"]);
});

test("a person allows or denies a login on the mock's page", async (t) => {
  const [{ url }, browser] = await Promise.all([startMock(t, ["--oauth", "--instant"]), launchBrowser(t)]);
  const press = (name) => async (address) => {
    const page = await browser.newPage();
    await page.goto(address);
    await page.getByRole("button", { name }).click();
    await page.getByText("You can close this page").waitFor();
  };
  const allowed = await check(t, `${url}/mcp`, [], { browse: press("Allow") });
  assert.equal(allowed.stopped, undefined, allowed.output);
  assert.deepEqual(allowed.having("failed", "warned", "not-run"), []);
  assert.match((await check(t, `${url}/mcp`, [], { browse: press("Deny") })).output, /access_denied/);
});

test("the official client logs in at the mock, and refreshes when the mock's clock has moved on", async (t) => {
  const { url } = await startMock(t, ["--oauth", "--skip-consent", "--instant"]);
  const kept = {};
  const authProvider = {
    redirectUrl: native.redirect_uris[0],
    clientMetadata: native,
    clientInformation: () => kept.client,
    saveClientInformation: (client) => (kept.client = client),
    tokens: () => kept.tokens,
    saveTokens: (tokens) => (kept.tokens = tokens),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: (verifier) => (kept.verifier = verifier),
    redirectToAuthorization: async (page) => (kept.back = (await fetch(page, { redirect: "manual" })).headers.get("Location")),
  };
  const serverUrl = new URL(`${url}/mcp`);
  assert.equal(await auth(authProvider, { serverUrl }), "REDIRECT");
  assert.equal(await auth(authProvider, { serverUrl, authorizationCode: new URL(kept.back).searchParams.get("code") }), "AUTHORIZED");

  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(serverUrl, { authProvider }));
  t.after(() => client.close());
  const first = kept.tokens;
  const clock = new Date(Date.now() + 2 * 3600_000);
  assert.ok((await fetch(`${url}/_mock/settings`, { method: "PATCH", body: JSON.stringify({ clock }), headers: { "Content-Type": "application/json" } })).ok);
  assert.match(JSON.stringify(await client.callTool({ name: "calculator", arguments: { expression: "6 * 7" } })), /42/);
  assert.notEqual(kept.tokens.refresh_token, first.refresh_token);
});
