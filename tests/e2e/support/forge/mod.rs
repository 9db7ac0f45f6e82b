//! A forge at the wire: real git over HTTP, and a fake of GitHub's or GitLab's API.

mod described;
mod github;
mod gitlab;

use std::collections::HashMap;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::State;
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use sha2::Digest;
use tokio::sync::watch;

use super::{World, listen, serve_on, within};

pub const TOKEN: &str = "forge-token-marker";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Github,
    Gitlab,
}

#[derive(Clone, Debug, Default)]
pub struct Pull {
    pub branch: String,
    pub title: String,
    pub body: String,
    pub is_closed: bool,
    pub merged: Option<String>,
    /// Author and text. Only `maintainer` may push.
    pub comments: Vec<(&'static str, String)>,
}

#[derive(Debug, Default)]
pub struct Board {
    pub pulls: Vec<Pull>,
    /// Commits whose checks have failed, and the log.
    pub failures: Vec<(String, &'static str)>,
    /// The next calls to the API that meet the rate limit.
    pub limited: u32,
    /// The next requests from git that get a 503.
    pub outages: u32,
    /// A pull request is opened, but the answer never comes.
    pub hangs_on_open: bool,
    pub is_fine_grained: bool,
    pub not_modified: u32,
    pub violations: Vec<String>,
}

#[derive(Clone)]
pub struct Forge {
    pub kind: Kind,
    pub origin: String,
    root: PathBuf,
    board: Arc<watch::Sender<Board>>,
}

struct Call {
    method: Method,
    /// Below the repository, with `N` for each number or commit.
    route: String,
    /// What the last `N` stands for.
    id: String,
    query: HashMap<String, String>,
    body: Value,
}

impl Call {
    fn number(&self) -> usize {
        self.id.parse().unwrap()
    }

    fn page(&self, all: impl Iterator<Item = Value>) -> Value {
        let number =
            |name: &str, usual: usize| self.query.get(name).map_or(usual, |it| it.parse().unwrap());
        let size = number("per_page", 20).min(100);
        all.skip((number("page", 1) - 1) * size).take(size).collect()
    }
}

impl Forge {
    /// It has `team/shop`, a copy of the world's repository.
    pub async fn start(kind: Kind, world: &mut World) -> Self {
        let (listener, origin) = listen().await;
        world.git("clone --quiet --bare . ../forge/team/shop.git");
        world.home.env.push(("FORGE_TOKEN", TOKEN.into()));
        let forge = Self { kind, origin, root: world.path("forge"), board: Arc::default() };
        serve_on(listener, axum::Router::new().fallback(answer).with_state(forge.clone()));
        forge
    }

    pub fn url(&self) -> String {
        format!("{}/team/shop.git", self.origin)
    }

    fn attempt(&self, arguments: &str) -> Option<String> {
        let mut git = Command::new("git");
        git.env("HOME", self.root.parent().unwrap()).current_dir(self.root.join("team/shop.git"));
        let output = git.args(shlex::split(arguments).unwrap()).output().unwrap();
        output.status.success().then(|| String::from_utf8(output.stdout).unwrap().trim().to_owned())
    }

    pub fn git(&self, arguments: &str) -> String {
        self.attempt(arguments).unwrap_or_else(|| panic!("git {arguments}"))
    }

    /// A colleague's commit.
    pub fn commit(&self, branch: &str, file: &str, text: &str) {
        self.git(&format!("worktree add --quiet ../desk {branch}"));
        std::fs::write(self.root.join("team/desk").join(file), text).unwrap();
        for arguments in [
            "-C ../desk add --all",
            "-C ../desk commit --message=Colleague",
            "worktree remove ../desk",
        ] {
            self.git(arguments);
        }
    }

    pub fn protect_main(&self) {
        let hook = self.root.join("team/shop.git/hooks/update");
        std::fs::write(
            &hook,
            "#!/bin/sh\n[ $1 != refs/heads/main ] || { echo protected branch; exit 1; }\n",
        )
        .unwrap();
        std::fs::set_permissions(hook, std::os::unix::fs::PermissionsExt::from_mode(0o755))
            .unwrap();
    }

    pub fn change(&self, change: impl FnOnce(&mut Board)) {
        self.board.send_modify(change);
    }

    pub fn look<T>(&self, look: impl FnOnce(&Board) -> T) -> T {
        look(&self.board.borrow())
    }

    pub async fn until(&self, what: &str, holds: impl FnMut(&Board) -> bool) {
        within(|| what.to_owned(), self.board.subscribe().wait_for(holds)).await.unwrap();
    }

    pub fn pull(&self, number: usize) -> Pull {
        self.look(|board| board.pulls[number - 1].clone())
    }

    pub fn head(&self, pull: &Pull) -> String {
        self.git(&format!("rev-parse {}", pull.branch))
    }

    fn merged_tree(&self, pull: &Pull) -> Option<String> {
        self.attempt(&format!("merge-tree --write-tree main {}", pull.branch))
    }

    pub fn merge(&self, number: usize) {
        let pull = self.pull(number);
        let commit = self.git(&format!(
            "commit-tree {} -p main -p {} -m Merge",
            self.merged_tree(&pull).unwrap(),
            pull.branch
        ));
        self.git(&format!("update-ref refs/heads/main {commit}"));
        self.change(|board| {
            (board.pulls[number - 1].merged, board.pulls[number - 1].is_closed) =
                (Some(commit), true)
        });
    }

    /// Git's own server, as a CGI program.
    fn serve_git(&self, method: &Method, uri: &Uri, headers: &HeaderMap, body: &[u8]) -> Response {
        let header = |name: &str| headers.get(name).map_or("", |value| value.to_str().unwrap());
        let mut program = Command::new("git");
        program.arg("http-backend").env("GIT_PROJECT_ROOT", &self.root).envs([
            ("GIT_HTTP_EXPORT_ALL", "1"),
            ("REMOTE_USER", "nodgate"),
            ("REQUEST_METHOD", method.as_str()),
            ("PATH_INFO", uri.path()),
            ("QUERY_STRING", uri.query().unwrap_or_default()),
            ("CONTENT_TYPE", header("content-type")),
            ("HTTP_CONTENT_ENCODING", header("content-encoding")),
            ("GIT_PROTOCOL", header("git-protocol")),
        ]);
        let mut child = program.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(body).unwrap();
        let output = child.wait_with_output().unwrap().stdout;
        let end = output.windows(4).position(|bytes| bytes == b"\r\n\r\n").unwrap();
        let head = String::from_utf8_lossy(&output[..end]).into_owned();
        let field = |name: &str| head.lines().find_map(|line| line.strip_prefix(name));
        let status =
            field("Status: ").map_or(StatusCode::OK, |status| status[..3].parse().unwrap());
        (
            status,
            [("content-type", field("Content-Type: ").unwrap_or("text/plain"))],
            output[end + 4..].to_vec(),
        )
            .into_response()
    }
}

async fn answer(
    State(forge): State<Forge>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let given = headers.get("authorization").map_or("", |value| value.to_str().unwrap());
    let take = |count: fn(&mut Board) -> &mut u32| {
        forge.board.send_if_modified(|board| {
            count(board).checked_sub(1).map(|left| *count(board) = left).is_some()
        })
    };
    if let Some(index) = uri.path().strip_prefix("/storage/") {
        forge.change(|board| {
            board
                .violations
                .extend((!given.is_empty()).then(|| "the token followed a redirect".to_owned()))
        });
        return forge
            .look(|board| board.failures[index.parse::<usize>().unwrap()].1)
            .into_response();
    }
    let prefix = if forge.kind == Kind::Github {
        "/api/v3/repos/team/shop/"
    } else {
        "/api/v4/projects/team%2Fshop/"
    };
    let Some(path) = uri.path().strip_prefix(prefix) else {
        let basic = BASE64_STANDARD.decode(given.trim_start_matches("Basic ")).unwrap_or_default();
        return match () {
            () if !basic.ends_with(format!(":{TOKEN}").as_bytes()) => {
                (StatusCode::UNAUTHORIZED, [("www-authenticate", "Basic")]).into_response()
            }
            () if take(|board| &mut board.outages) => {
                StatusCode::SERVICE_UNAVAILABLE.into_response()
            }
            () => {
                tokio::task::spawn_blocking(move || forge.serve_git(&method, &uri, &headers, &body))
                    .await
                    .unwrap()
            }
        };
    };
    if given != format!("Bearer {TOKEN}") {
        return (StatusCode::UNAUTHORIZED, json!({"message": "Bad credentials"}).to_string())
            .into_response();
    }
    if take(|board| &mut board.limited) {
        return if forge.kind == Kind::Github { github::limited() } else { gitlab::limited() };
    }
    let is_id = |part: &&str| part.bytes().all(|byte| byte.is_ascii_hexdigit());
    let call = Call {
        route: path
            .split('/')
            .map(|part| if is_id(&part) { "N" } else { part })
            .collect::<Vec<_>>()
            .join("/"),
        id: path.split('/').rfind(is_id).unwrap_or_default().to_owned(),
        query: url::form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes())
            .into_owned()
            .collect(),
        body: serde_json::from_slice(&body).unwrap_or_default(),
        method,
    };
    let mut answered = (404, Value::Null);
    forge.change(|board| {
        answered = if forge.kind == Kind::Github {
            github::answer(&forge, board, &call)
        } else {
            gitlab::answer(&forge, board, &call)
        };
        board.violations.extend(
            (forge.kind == Kind::Github && answered.0 != 403)
                .then(|| described::check(path, &call, &answered).err())
                .flatten(),
        );
    });
    let (status, body) = (StatusCode::from_u16(answered.0).unwrap(), answered.1);
    let tag = format!("\"{}\"", hex::encode(sha2::Sha256::digest(body.to_string())));
    match status {
        StatusCode::FOUND => {
            (status, [("location", format!("{}/storage/{body}", forge.origin))]).into_response()
        }
        StatusCode::CREATED if forge.look(|board| board.hangs_on_open) => {
            std::future::pending().await
        }
        StatusCode::OK if headers.get("if-none-match").is_some_and(|known| *known == tag) => {
            forge.change(|board| board.not_modified += 1);
            StatusCode::NOT_MODIFIED.into_response()
        }
        _ => (status, [("etag", tag)], body.to_string()).into_response(),
    }
}
