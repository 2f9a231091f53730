import assert from "node:assert/strict";
import path from "node:path";
import { test } from "node:test";
import { recipeProject } from "./recipes.mjs";
import { npmBin, run, startMock, tsc } from "./support.mjs";

const usage = `
import createClient from "openapi-fetch";
import type { components, paths } from "./api";
import type * as mcp from "./mcp";

// What either generator gives must fit the other's type.
type Generated = components["schemas"];
type Both<A, B> = [A, B] extends [B, A] ? true : false;
export const alike: [
  Both<Generated["ModelList"], mcp.ModelList>,
  Both<Generated["ServerStatus"], mcp.ServerStatus>,
  Both<Generated["TextRequest"], mcp.TextRequest>,
  Both<Generated["TextResponse"], mcp.TextResponse>,
  Both<Generated["ImageResponse"], mcp.ImageResponse>,
  Both<Generated["SpeechResponse"], mcp.SpeechResponse>,
  Both<Generated["Health"], mcp.Endpoints["GET /health"]["response"]>,
] = [true, true, true, true, true, true, true];

// @ts-expect-error A prompt is required.
export const incomplete: mcp.TextRequest = { max_tokens: 5 };

export async function tour(baseUrl: string) {
  const api = createClient<paths>({ baseUrl });
  const models = await api.GET("/models");
  const activated = await api.POST("/model/{modelId}/activate", { params: { path: { modelId: "stable-diffusion" } } });
  const image = await api.POST("/model/infer", { body: { prompt: "A lake", width: 16, height: 16, samples: 2 } });
  const sum = await api.POST("/tools/{toolName}", { params: { path: { toolName: "calculator" } }, body: { expression: "2 + 2" } });
  const weather = await api.GET("/resources/{resourceUri}", { params: { path: { resourceUri: "weather://san-francisco" } } });
  // @ts-expect-error The protocol has no such route.
  const absent = await api.GET("/absent");
  return {
    firstModel: models.data?.models[0].id,
    active: activated.data?.activeModel,
    images: typeof image.data === "object" && Array.isArray(image.data.response) && image.data.response.map((each) => each.finishReason),
    sum: sum.data,
    weather: weather.data,
    absent: absent.response.status,
  };
}
`;

test("the generated types compile, and their clients work against the mock", async (t) => {
  const { url } = await startMock(t, ["--instant"]);
  const cwd = await recipeProject(t, { "usage.ts": usage });
  const succeed = async (program, args) => {
    const { code, stdout, stderr } = await run(program, args, { cwd });
    assert.equal(code, 0, stdout + stderr);
  };
  await succeed(npmBin("openapi-typescript"), [`${url}/openapi.json`, "--output", "api.d.ts"]);
  await succeed(tsc, ["--strict", "--target", "es2025", "--module", "preserve", "usage.ts", "client.ts", "stream.ts"]);
  const [{ ask }, { streamText }, { tour }] = await Promise.all(["client.js", "stream.js", "usage.js"].map((name) => import(path.join(cwd, name))));

  const { response } = await ask(url, "gpt-4", "Hello");
  assert.equal((await Array.fromAsync(streamText(url, { prompt: "Hello" }))).join(""), response);
  await assert.rejects(ask(url, "absent", "Hello"), /there is no model/);
  assert.deepEqual(await tour(url), {
    firstModel: "gpt-4",
    active: "stable-diffusion",
    images: ["SUCCESS", "SUCCESS"],
    sum: { result: 4 },
    weather: { temperature: 72, conditions: "sunny" },
    absent: 404,
  });
});
