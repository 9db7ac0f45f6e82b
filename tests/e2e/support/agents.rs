//! The real agent programs. nodgate installs each once, in a folder that all tests share.

use std::collections::VecDeque;
use std::fs;
use std::path::PathBuf;
use std::sync::Mutex;

use serde_json::{Value, json};

use super::{Model, Reply, World};

pub struct Real {
    pub executor: &'static str,
    pub flavor: &'static str,
    pub model: &'static str,
    /// Its tool for running a command, and that tool's key for it.
    pub shell: (&'static str, &'static str),
    /// What it calls the planner's tool.
    pub proposing: &'static str,
}

impl Real {
    pub const CLAUDE: Self = Self::new([
        "claude-code",
        "anthropic",
        "claude-sonnet-4-6",
        "Bash",
        "command",
        "mcp__nodgate__propose_plan",
    ]);
    pub const CODEX: Self = Self::new([
        "codex",
        "openai",
        "gpt-5.5",
        "exec_command",
        "cmd",
        "mcp__nodgate/propose_plan",
    ]);
    pub const GROK: Self =
        Self::new(["grok", "openai", "grok-4.5", "run_terminal_command", "command", "use_tool"]);
    pub const GEMINI: Self = Self::new([
        "gemini",
        "gemini",
        "gemini-2.5-pro",
        "run_shell_command",
        "command",
        "mcp_nodgate_propose_plan",
    ]);
    pub const OPENCODE: Self =
        Self::new(["opencode", "openai", "any-model", "bash", "command", "nodgate_propose_plan"]);
    pub const HERMES: Self = Self::new([
        "hermes",
        "openai",
        "any-model",
        "terminal",
        "command",
        "mcp__nodgate__propose_plan",
    ]);

    const fn new([executor, flavor, model, tool, key, proposing]: [&'static str; 6]) -> Self {
        Self { executor, flavor, model, shell: (tool, key), proposing }
    }

    pub fn runs(&self, command: &str) -> Reply {
        let mut arguments = json!({self.shell.1: command});
        if ["grok", "opencode"].contains(&self.executor) {
            arguments["description"] = "A step".into();
        }
        Reply::calls(self.shell.0, arguments)
    }

    pub fn proposes(&self, plan: Value) -> Reply {
        let wrapped = json!({"tool_name": "nodgate__propose_plan", "tool_input": plan});
        Reply::calls(self.proposing, if self.executor == "grok" { wrapped } else { plan })
    }

    /// Gives `replies` to its main calls in turn, and the last one ever after.
    pub fn script(&self, model: &Model, replies: impl Into<VecDeque<Reply>>) {
        let (tool, replies) = (self.shell.0, Mutex::new(replies.into()));
        model.script(move |prompt| {
            let mut replies = replies.lock().unwrap();
            match replies.len() {
                _ if !prompt.offers(tool) => Reply::says("A title"),
                1 => replies[0].clone(),
                _ => replies.pop_front().unwrap(),
            }
        });
    }

    /// Makes its program one of `home`'s components.
    pub async fn provide(&self, home: &super::Home) {
        let shared = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("agents");
        fs::create_dir_all(&shared).unwrap();
        let link = |home: &super::Home| {
            fs::create_dir_all(home.path(".local/share/nodgate")).unwrap();
            let _ =
                std::os::unix::fs::symlink(&shared, home.path(".local/share/nodgate/components"));
        };
        let turn = fs::File::create(shared.join("lock")).unwrap();
        turn.lock().unwrap();
        if !shared.join(self.executor).exists() {
            let mut installer = World::empty().await;
            installer.home.use_the_hosts_tools();
            link(&installer.home);
            installer.start().await;
            let done = installer
                .nodgate(&format!("components install {}", self.executor))
                .output()
                .await
                .unwrap();
            assert!(done.status.success(), "{}", String::from_utf8_lossy(&done.stderr));
        }
        link(home);
    }

    /// A world in which it is the agent `real` in every role, on the resource `pool`.
    pub async fn world(&self) -> World {
        let (mut world, Self { executor, flavor, model, .. }) = (World::empty().await, self);
        world.home.use_the_hosts_tools();
        self.provide(&world).await;
        world.run("init").await;
        world.start().await;
        for line in [
            format!(
                "resource add pool --endpoint {} --flavor {flavor} --secret-ref env:ANTHROPIC_API_KEY",
                world.model.url
            ),
            format!("price set {model} --input 3 --output 15"),
            "grant add pool project:shop".into(),
            "project set shop --job-budget-usd 50".into(),
            format!("agent add real --executor {executor} --resource pool --model {model}"),
        ] {
            world.run(&line).await;
        }
        for role in ["planner", "engineer", "reviewer"] {
            world.run(&format!("role-assign shop real {role}")).await;
        }
        world
    }
}

impl super::Home {
    /// Its toolchains, and its way to the package registries.
    pub fn use_the_hosts_tools(&mut self) {
        let names = "PATH HTTPS_PROXY https_proxy HTTP_PROXY http_proxy NO_PROXY no_proxy SSL_CERT_FILE NODE_EXTRA_CA_CERTS \
                     PIP_INDEX_URL PIP_CERT npm_config_registry";
        self.env.extend(
            names.split_whitespace().filter_map(|name| Some((name, std::env::var(name).ok()?))),
        );
        for (name, usual) in [
            ("RUSTUP_HOME", ".rustup"),
            ("CARGO_HOME", ".cargo"),
            ("PYENV_ROOT", ".pyenv"),
            ("NVM_DIR", ".nvm"),
            ("NPM_CONFIG_USERCONFIG", ".npmrc"),
            ("PIP_CONFIG_FILE", ".config/pip/pip.conf"),
        ] {
            let usual = std::env::home_dir().unwrap().join(usual).display().to_string();
            self.env.push((name, std::env::var(name).unwrap_or(usual)));
        }
    }
}
