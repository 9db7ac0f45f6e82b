//! The real binary, in a home folder of its own with an empty environment.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use super::{Model, Person, Telegram, model, telegram, until, within};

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

    fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env_clear().env("HOME", self.folder.path()).envs(self.env.iter().cloned());
        command.current_dir(self.path("shop")).stdin(Stdio::null()).kill_on_drop(true);
        command
    }

    /// `line` is split as a shell would split it.
    pub fn nodgate(&self, line: &str) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_nodgate"));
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

/// A running service, with its fake Telegram and its scripted model.
pub struct World {
    process: Option<Child>,
    pub home: Home,
    pub telegram: Telegram,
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
    /// Nothing is set up or running yet.
    pub async fn empty() -> Self {
        let (mut home, telegram, model) =
            (Home::new(), Telegram::start().await, Model::start(Some(model::KEY)).await);
        home.env.extend([
            ("TELEGRAM_BOT_TOKEN", telegram::TOKEN.into()),
            ("ANTHROPIC_API_KEY", model::KEY.into()),
            ("ANTHROPIC_BASE_URL", model.url.clone()),
        ]);
        let world = Self { process: None, home, telegram, model, started: Value::Null };
        world.listen_on("127.0.0.1:0");
        world
    }

    /// After `init` and `serve`: the project `shop`, with the agent `lite` in every role.
    pub async fn new() -> Self {
        let mut world = Self::empty().await;
        world.run("init").await;
        world.start().await;
        world
    }

    /// The engineer is a shell script, and the reviewer passes everything.
    pub async fn with_engineer(script: &str) -> Self {
        let world = Self::new().await;
        world.agent("engineer", script).await;
        world.agent("reviewer", "echo Fine.; echo VERDICT: PASS").await;
        world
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

    pub fn listen_on(&self, admin: &str) {
        let config = format!(
            "admin.listen = '{admin}'\ngateway.listen = '127.0.0.1:0'\ntelegram.api_url = '{}'\n",
            self.telegram.url
        );
        self.write(".config/nodgate/config.toml", &config);
    }

    pub async fn start(&mut self) {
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
        self.run(&format!("user add {name} --role {role}")).await;
        let (person, code) =
            (self.telegram.person(name), self.secret(&format!("user pair {name}"), "code").await);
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

    pub async fn logs(&self, text: &str) {
        until(text, async || self.read("log").contains(text)).await;
    }
}

impl Drop for World {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("the service's log:\n{}", self.read("log"));
        }
    }
}
