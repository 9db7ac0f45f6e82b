program: claude-agent-acp
package: { registry: npm, name: "@agentclientprotocol/claude-agent-acp", tested: 0.117.1 }
# A repository's own default would otherwise displace it.
mode: default
always:
  env:
    ANTHROPIC_MODEL: "{model}"
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1"
    CLAUDE_CODE_MAX_RETRIES: "6"
  meta:
    claudeCode:
      options:
        # Without this, a repository's hooks and .mcp.json run.
        settingSources: [user]
        disallowedTools: [WebSearch, WebFetch]
gateway:
  anthropic:
    env: { ANTHROPIC_BASE_URL: "{url}", ANTHROPIC_AUTH_TOKEN: "{token}" }
login:
  file: .claude/.credentials.json
  keys: [claudeAiOauth]
  variable: CLAUDE_CODE_OAUTH_TOKEN
  hosts: [api.anthropic.com, platform.claude.com, console.anthropic.com, claude.ai]
  sign_in:
    - [claude-agent-acp, --cli, auth, login, --claudeai]
    - [claude, auth, login, --claudeai]
