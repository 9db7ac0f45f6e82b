program: hermes
package: { registry: pypi, name: hermes-agent, extras: "[acp,mcp]", tested: 0.19.0 }
needs_model: true
always:
  args: [acp]
  env: { HERMES_DISABLE_LAZY_INSTALLS: "1" }
  files:
    .hermes/config.yaml:
      security: { tirith_enabled: false }
      model_catalog: { enabled: false }
gateway:
  openai:
    files:
      .hermes/config.yaml:
        model: { provider: custom, default: "{model}", base_url: "{url}/v1", api_key: "{token}", context_length: 128000 }
