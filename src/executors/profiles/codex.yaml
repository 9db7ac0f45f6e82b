program: codex-acp
package: { registry: npm, name: "@agentclientprotocol/codex-acp", tested: 2.14.1 }
always:
  # Its own sandbox, inside ours, would only cut off the package proxy.
  env: { INITIAL_AGENT_MODE: agent-full-access, NO_BROWSER: "1" }
  files:
    .codex/config.toml:
      model: "{model}"
      web_search: disabled
      check_for_update_on_startup: false
      analytics: { enabled: false }
      features: { hooks: false, plugins: false, apps: false, default_mode_request_user_input: true }
      projects: { /workspace: { trust_level: untrusted } }
gateway:
  openai:
    env: { GATEWAY_TOKEN: "{token}" }
    files:
      .codex/config.toml:
        model_provider: gateway
        model_providers:
          gateway: { name: gateway, base_url: "{url}/v1", env_key: GATEWAY_TOKEN, wire_api: responses }
login:
  file: .codex/auth.json
  keys: [auth_mode, tokens, last_refresh]
  hosts: [chatgpt.com, auth.openai.com, api.openai.com]
  sign_in:
    - [codex-acp, cli, login, --device-auth]
    - [codex, login, --device-auth]
