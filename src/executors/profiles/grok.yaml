program: grok
package: { registry: npm, name: "@xai-official/grok", tested: 1.0.41 }
needs_model: true
always:
  args: [agent, --no-leader, stdio]
  files:
    .grok/config.toml:
      disable_web_search: true
      cli: { auto_update: false }
      models: { default: "{model}" }
      features:
        telemetry: false
        remote_fetch: false
        managed_config: false
        backend_tools: false
        image_gen: false
        video_gen: false
        feedback: false
        turn_summary: false
        title_refresh: false
gateway:
  openai:
    env: { XAI_API_KEY: "{token}", GROK_XAI_API_BASE_URL: "{url}/v1" }
    files:
      .grok/config.toml:
        models: { default: gateway, session_summary: gateway }
        model:
          gateway:
            model: "{model}"
            base_url: "{url}/v1"
            env_key: XAI_API_KEY
            api_backend: chat_completions
            context_window: 256000
login:
  file: .grok/auth.json
  hosts: [cli-chat-proxy.grok.com, auth.x.ai]
  sign_in:
    - [grok, login, --device-auth]
