# Written from its documentation, and never run.
program: agy
needs_model: true
hide: [.agent, .agents, .gemini]
always:
  args: [acp]
  env:
    AGY_CLI_DISABLE_AUTO_UPDATE: "1"
    AGY_LLM_GATEWAY_API_KEY: "{token}"
    AGY_LLM_GATEWAY_MODELS: "{model}"
  files:
    .gemini/antigravity-cli/settings.json: { enableTelemetry: false }
gateway:
  gemini:
    env: { AGY_LLM_GATEWAY_URL: "{url}" }
  openai:
    env: { AGY_LLM_GATEWAY_URL: "{url}/v1", AGY_LLM_GATEWAY_WIRE_PROTOCOL: openai }
