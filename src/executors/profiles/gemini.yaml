program: gemini
package: { registry: npm, name: "@google/gemini-cli", tested: 0.72.0 }
# Without one, it calls a second model to choose.
needs_model: true
hide: [.gemini]
always:
  args: [--acp, --model, "{model}"]
  files:
    .gemini/settings.json:
      security: { auth: { selectedType: gemini-api-key } }
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false }
      privacy: { usageStatisticsEnabled: false }
      tools: { exclude: [google_web_search, web_fetch] }
planner:
  # It drops our MCP server unless it trusts the workspace.
  env: { GEMINI_CLI_TRUST_WORKSPACE: "true" }
gateway:
  gemini:
    env: { GOOGLE_GEMINI_BASE_URL: "{url}", GEMINI_API_KEY: "{token}" }
