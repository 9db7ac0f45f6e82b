program: opencode
package: { registry: npm, name: opencode-ai, tested: 1.19.5 }
needs_model: true
# No setting keeps it from running the plugins in there.
hide: [.opencode]
always:
  args: [acp]
  env:
    OPENCODE_DISABLE_PROJECT_CONFIG: "1"
    OPENCODE_PURE: "1"
    OPENCODE_DISABLE_AUTOUPDATE: "1"
    OPENCODE_DISABLE_MODELS_FETCH: "1"
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1"
    OPENCODE_DISABLE_CLAUDE_CODE: "1"
    OPENCODE_CONFIG_CONTENT:
      model: "gateway/{model}"
      enabled_providers: [gateway]
      share: disabled
      permission: { external_directory: allow, webfetch: deny, websearch: deny }
      provider:
        gateway:
          models: { "{model}": {} }
          options: { baseURL: "{url}/v1", apiKey: "{token}" }
gateway:
  openai:
    env: { OPENCODE_CONFIG_CONTENT: { provider: { gateway: { npm: "@ai-sdk/openai-compatible" } } } }
  anthropic:
    env: { OPENCODE_CONFIG_CONTENT: { provider: { gateway: { npm: "@ai-sdk/anthropic" } } } }
