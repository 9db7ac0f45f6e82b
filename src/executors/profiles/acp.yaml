# Any other program. The `command` executor gets these variables too.
# Which agent it is cannot be known, so every known one's settings are hidden.
hide: [.agent, .agents, .claude, .codex, .cursor, .gemini, .grok, .hermes, .mcp.json, .opencode, opencode.json, opencode.jsonc]
gateway:
  anthropic:
    env: { ANTHROPIC_BASE_URL: "{url}", ANTHROPIC_API_KEY: "{token}", ANTHROPIC_MODEL: "{model}" }
  openai:
    env: { OPENAI_BASE_URL: "{url}/v1", OPENAI_API_KEY: "{token}", OPENAI_MODEL: "{model}" }
  gemini:
    env: { GOOGLE_GEMINI_BASE_URL: "{url}", GEMINI_API_KEY: "{token}", GEMINI_MODEL: "{model}" }
