//! The real binary, in a home folder of its own with an empty environment.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use super::chat::{Kind, discord, mattermost, slack, telegram};
use super::{Chat, Model, Person, model, until, within};

pub struct Home {
    folder: tempfile::TempDir,
    pub env: Vec<(&'static str, String)>,
}

impl Home {
    /// With the repository `shop`, whose tests pass while `answer` holds a number.
    pub fn new() -> Self {
        let home = Self {
            folder: tempfile::tempdir().unwrap(),
            env: vec![("PATH", "/usr/local/bin:/usr/bin:/bin".into())],
        };
        home.write(
            ".gitconfig",
            "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n",
        );
        home.write("shop/README.md", "# Shop\n\nSells shoes.\n");
        home.write("shop/answer", "0\n");
        home.write("shop/test.sh", "grep -qx '[0-9]*' answer || { echo \"not a number: $(cat answer)\"; exit 1; }\necho 3 passed\n");
        home.git("init");
        home.commit();
        home
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().join(relative)
    }

    pub fn write(&self, relative: &str, text: &str) -> String {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path.to_str().unwrap().to_owned()
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap_or_default()
    }

    pub fn git(&self, arguments: &str) -> String {
        let output = self
            .program("git")
            .as_std_mut()
            .args(shlex::split(arguments).unwrap())
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "git {arguments}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    pub fn commit(&self) {
        self.git("add --all");
        self.git("commit --message=Change");
    }

    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env_clear().env("HOME", self.folder.path()).envs(self.env.iter().cloned());
        command.current_dir(self.path("shop")).stdin(Stdio::null()).kill_on_drop(true);
        command
    }

    /// `line` is split as a shell would split it.
    pub fn nodgate(&self, line: &str) -> Command {
        let binary =
            std::env::var("NODGATE_BINARY").unwrap_or(env!("CARGO_BIN_EXE_nodgate").into());
        let mut command = self.program(binary);
        command.args(shlex::split(line).unwrap());
        command
    }

    /// The exit status, standard output and standard error.
    pub async fn attempt(&self, line: &str) -> (i32, String, String) {
        let output = within(|| line.to_owned(), self.nodgate(line).output()).await.unwrap();
        (
            output.status.code().unwrap(),
            String::from_utf8(output.stdout).unwrap(),
            String::from_utf8(output.stderr).unwrap(),
        )
    }

    pub async fn run(&self, line: &str) -> String {
        let (status, output, errors) = self.attempt(line).await;
        assert_eq!(status, 0, "nodgate {line}: {errors}{output}");
        output
    }

    pub async fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(&format!("--json {line}")).await).unwrap()
    }

    pub async fn refused(&self, line: &str) -> String {
        let (status, output, errors) = self.attempt(line).await;
        assert_eq!(status, 1, "nodgate {line}: {errors}{output}");
        errors
    }
}

/// A running service, with its fake chat platforms and its scripted model.
pub struct World {
    process: Option<Child>,
    pub home: Home,
    /// The first of `chats`.
    pub chat: Chat,
    pub chats: Vec<Chat>,
    pub model: Model,
    /// What `serve` printed.
    pub started: Value,
}

impl std::ops::Deref for World {
    type Target = Home;

    fn deref(&self) -> &Home {
        &self.home
    }
}

impl World {
    /// With Telegram. Nothing is set up or running yet.
    pub async fn empty() -> Self {
        Self::unstarted(&[Kind::Telegram]).await
    }

    async fn unstarted(platforms: &[Kind]) -> Self {
        let (mut home, model, mut chats) =
            (Home::new(), Model::start(Some(model::KEY)).await, Vec::new());
        for kind in platforms {
            chats.push(Chat::start(*kind).await);
        }
        let tokens = [
            ("ANTHROPIC_API_KEY", model::KEY),
            ("ANTHROPIC_BASE_URL", &model.url),
            (
                "TELEGRAM_BOT_TOKEN",
                if platforms.contains(&Kind::Telegram) { telegram::TOKEN } else { "" },
            ),
            ("SLACK_BOT_TOKEN", slack::BOT_TOKEN),
            ("SLACK_APP_TOKEN", slack::APP_TOKEN),
            ("MATTERMOST_TOKEN", mattermost::TOKEN),
            ("DISCORD_TOKEN", discord::TOKEN),
        ];
        home.env.extend(tokens.map(|(name, value)| (name, value.to_owned())));
        let world = Self {
            process: None,
            home,
            chat: chats[0].clone(),
            chats,
            model,
            started: Value::Null,
        };
        world.listen_on("127.0.0.1:0");
        world
    }

    /// After `init` and `serve`: the project `shop`, with the agent `lite` in every role.
    pub async fn on(platforms: &[Kind]) -> Self {
        let mut world = Self::unstarted(platforms).await;
        world.run("init").await;
        world.start().await;
        world
    }

    pub async fn new() -> Self {
        Self::on(&[Kind::Telegram]).await
    }

    pub async fn with_engineer(script: &str) -> Self {
        let world = Self::new().await;
        world.agents(script).await;
        world
    }

    /// The engineer is a shell script, and the reviewer passes everything.
    pub async fn agents(&self, engineer: &str) {
        self.agent("engineer", engineer).await;
        self.agent("reviewer", "echo Fine.; echo VERDICT: PASS").await;
    }

    /// Puts a `command` agent in the role that it is named after.
    pub async fn agent(&self, role: &str, script: &str) {
        let script = shlex::try_quote(script).unwrap();
        self.run(&format!(
            "agent add {role} --executor command --resource anthropic -- sh -c {script}"
        ))
        .await;
        self.run(&format!("role-assign shop {role} {role}")).await;
    }

    /// Adds to the configuration file, and starts the service again.
    pub async fn configure(&mut self, settings: &str) {
        let path = ".config/nodgate/config.toml";
        self.write(path, &format!("{settings}\n{}", self.read(path)));
        self.crash_and_restart().await;
    }

    /// What a job of one stage, whose agent is this script, prints.
    pub async fn output_of(&self, script: &str) -> String {
        self.agent("engineer", script).await;
        self.template("t", "{name: a}").await;
        let job = self.dispatch("x --template t", "done").await["id"].as_u64().unwrap();
        self.runs_by(job as u32, "engineer").await[0]["output"].as_str().unwrap().to_owned()
    }

    pub fn listen_on(&self, admin: &str) {
        let platforms: String = self.chats.iter().map(Chat::config).collect();
        let config =
            format!("admin.listen = '{admin}'\ngateway.listen = '127.0.0.1:0'\n{platforms}");
        self.write(".config/nodgate/config.toml", &config);
    }

    /// Returns once every platform is connected.
    pub async fn start(&mut self) {
        let before: Vec<_> =
            self.chats.iter().map(|chat| chat.look(|board| board.connections)).collect();
        self.launch().await;
        for (chat, before) in self.chats.iter().zip(before) {
            chat.change(|board| board.service = self.url("admin", ""));
            chat.until("a connection", |board| (board.connections > before).then_some(())).await;
        }
    }

    pub async fn launch(&mut self) {
        let log = fs::File::options().create(true).append(true).open(self.path("log")).unwrap();
        let mut process =
            self.nodgate("serve --json").stdout(Stdio::piped()).stderr(log).spawn().unwrap();
        let (mut lines, mut printed) =
            (BufReader::new(process.stdout.take().unwrap()).lines(), String::new());
        while !printed.ends_with('}') {
            let line = within(|| "the service to start".into(), lines.next_line()).await.unwrap();
            printed += &line.unwrap_or_else(|| panic!("the service ended: {}", self.read("log")));
        }
        (self.process, self.started) = (Some(process), serde_json::from_str(&printed).unwrap());
    }

    pub fn resident_kb(&self) -> f64 {
        let pid = self.process.as_ref().and_then(Child::id).unwrap();
        let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
        let line = status.lines().find(|line| line.starts_with("VmRSS")).unwrap();
        line.split_whitespace().nth(1).unwrap().parse().unwrap()
    }

    /// `kill -9`.
    pub async fn kill(&mut self) {
        self.process.take().unwrap().kill().await.unwrap();
    }

    pub async fn stop(&mut self) {
        let mut process = self.process.take().unwrap();
        let pid = rustix::process::Pid::from_raw(process.id().unwrap().cast_signed()).unwrap();
        rustix::process::kill_process(pid, rustix::process::Signal::TERM).unwrap();
        assert!(within(|| "the service to stop".into(), process.wait()).await.unwrap().success());
    }

    pub async fn crash_and_restart(&mut self) {
        self.kill().await;
        self.start().await;
    }

    pub fn url(&self, listener: &str, path: &str) -> String {
        format!("{}{path}", self.started[listener].as_str().unwrap())
    }

    pub async fn secret(&self, line: &str, field: &str) -> String {
        self.json(line).await[field].as_str().unwrap().to_owned()
    }

    /// A new user, paired in their direct chat.
    pub async fn user(&self, name: &str, role: &str) -> Person {
        self.user_on(&self.chat, name, role).await
    }

    pub async fn user_on(&self, chat: &Chat, name: &str, role: &str) -> Person {
        self.run(&format!("user add {name} --role {role}")).await;
        let (person, code) =
            (chat.person(name), self.secret(&format!("user pair {name}"), "code").await);
        person.asks(&format!("/pair {code}"), "You are paired").await;
        person
    }

    /// The job, once it has ended or needs a person.
    pub async fn settled(&self, job: u32) -> Value {
        let (_, output, errors) = self.attempt(&format!("job {job} --wait --json")).await;
        serde_json::from_str(&output).unwrap_or_else(|_| panic!("{errors}"))
    }

    pub async fn expect(&self, job: u32, status: &str) -> Value {
        let job = self.settled(job).await;
        assert_eq!(job["status"], status, "{job:#}");
        job
    }

    /// For a job that may not exist yet.
    pub async fn expect_new(&self, job: u32, status: &str) -> Value {
        until("the job", async || self.attempt(&format!("job {job}")).await.0 == 0).await;
        self.expect(job, status).await
    }

    /// Dispatches with these arguments, and returns the job once it has settled as `status`.
    pub async fn dispatch(&self, arguments: &str, status: &str) -> Value {
        let job = self.json(&format!("dispatch shop {arguments}")).await;
        self.expect(job["id"].as_u64().unwrap().try_into().unwrap(), status).await
    }

    pub async fn approve(&self, job: u32, status: &str) -> Value {
        self.run(&format!("approve {job}")).await;
        self.expect(job, status).await
    }

    /// The runs of `job` by `agent`, in full and oldest first.
    pub async fn runs_by(&self, job: u32, agent: &str) -> Vec<Value> {
        let mut runs = Vec::new();
        for run in self
            .json(&format!("runs --job {job}"))
            .await
            .as_array()
            .unwrap()
            .iter()
            .rev()
            .filter(|run| run["agent"] == agent)
        {
            runs.push(self.json(&format!("run {}", run["id"])).await);
        }
        runs
    }

    pub async fn template(&self, name: &str, stages: &str) {
        let file = self.write("template.yaml", &format!("{{name: {name}, stages: [{stages}]}}"));
        self.run(&format!("template add {file}")).await;
    }

    pub async fn database(&self) -> sqlx::SqlitePool {
        let url = format!("sqlite:{}", self.path(".local/share/nodgate/nodgate.db").display());
        sqlx::SqlitePool::connect(&url).await.unwrap()
    }

    pub async fn logs(&self, text: &str) {
        until(text, async || self.read("log").contains(text)).await;
    }
}

impl Drop for World {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("the service's log:\n{}", self.read("log"));
            return;
        }
        let violations: Vec<_> = self
            .chats
            .iter()
            .flat_map(|chat| chat.look(|board| board.violations.clone()))
            .collect();
        assert!(violations.is_empty(), "{violations:#?}");
    }
}
