// Calls the gateway through the providers' own SDKs, which are told only its address and a key.
import assert from "node:assert/strict";

import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import OpenAI from "openai";

const [flavor, origin, apiKey, spentKey] = process.argv.slice(2);
const model = "m";
const messages = [{ role: "user", content: "Hello" }];

async function joined(stream, text) {
  let whole = "";
  for await (const event of stream) whole += text(event) ?? "";
  return whole;
}

const flavors = {
  async anthropic(key) {
    const { messages: api, models } = new Anthropic({ baseURL: origin, apiKey: key });
    const request = { model, messages, max_tokens: 200 };
    assert.equal((await api.create(request)).content[0].text, "ok");
    assert.equal(await api.stream(request).finalText(), "ok");
    assert.ok((await api.countTokens({ model, messages })).input_tokens > 0);
    assert.ok((await models.list()).data.length > 0);
  },

  async openai(key) {
    const { chat, responses, embeddings, models } = new OpenAI({ baseURL: `${origin}/v1`, apiKey: key });
    assert.equal((await chat.completions.create({ model, messages })).choices[0].message.content, "ok");
    const chunks = await chat.completions.create({ model, messages, stream: true });
    assert.equal(await joined(chunks, (chunk) => chunk.choices[0]?.delta.content), "ok");
    assert.equal((await responses.create({ model, input: "Hello" })).output[0].content[0].text, "ok");
    const events = await responses.create({ model, input: "Hello", stream: true });
    assert.equal(await joined(events, (event) => event.delta), "ok");
    assert.deepEqual((await embeddings.create({ model, input: ["a", "b"] })).data[0].embedding, [0.5]);
    assert.ok((await models.list()).data.length > 0);
  },

  async gemini(key) {
    const { models } = new GoogleGenAI({ apiKey: key, httpOptions: { baseUrl: origin } });
    const request = { model, contents: "Hello" };
    assert.equal((await models.generateContent(request)).text, "ok");
    assert.equal(await joined(await models.generateContentStream(request), (chunk) => chunk.text), "ok");
    assert.deepEqual((await models.embedContent(request)).embeddings[0].values, [0.5]);
    assert.ok((await models.countTokens(request)).totalTokens > 0);
  },
};

await flavors[flavor](apiKey);
await assert.rejects(flavors[flavor](spentKey), { status: 402, message: /leaves too little/ });
