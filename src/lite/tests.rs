use std::collections::VecDeque;

use parking_lot::Mutex;
use serde_json::json;

use super::workspace::{Company, WorkspaceTools};
use super::*;

struct Nobody;

impl Company for Nobody {
    fn tell(&mut self, _: crate::jobs::transcript::Kind, _: &str) {}

    fn note(&mut self) -> Option<String> {
        None
    }
}

/// Answers in Chat Completions from a list, and keeps what it was sent.
struct Script {
    replies: Mutex<VecDeque<(u16, Value)>>,
    requests: Mutex<Vec<Value>>,
}

impl Model for Script {
    async fn post(&self, body: Vec<u8>) -> Result<Response<Body>> {
        self.requests.lock().push(serde_json::from_slice(&body)?);
        let (status, body) = self.replies.lock().pop_front().expect("no more replies");
        Ok(Response::builder()
            .status(status)
            .header("retry-after", "0")
            .body(body.to_string().into())?)
    }
}

fn says(text: &str) -> (u16, Value) {
    (200, json!({"choices": [{"message": {"role": "assistant", "content": text}}]}))
}

fn calls(name: &str, arguments: impl ToString) -> (u16, Value) {
    let call = json!({"function": {"name": name, "arguments": arguments.to_string()}});
    (200, json!({"choices": [{"message": {"role": "assistant", "tool_calls": [call]}}]}))
}

struct Played {
    answer: Result<String>,
    requests: Vec<Value>,
    folder: tempfile::TempDir,
}

impl Played {
    /// What the model heard back after its reply number `step`.
    fn heard(&self, step: usize) -> &str {
        self.requests[step + 1]["messages"].as_array().unwrap().last().unwrap()["content"]
            .as_str()
            .unwrap()
    }
}

async fn play(replies: impl Into<VecDeque<(u16, Value)>>) -> Played {
    let folder = tempfile::tempdir().unwrap();
    let script = Script { replies: Mutex::new(replies.into()), requests: Mutex::default() };
    let shell = &crate::process::Shell::default();
    let mut tools = WorkspaceTools {
        root: folder.path().into(),
        read_only: false,
        shell,
        company: &mut Nobody,
    };
    let lite = Lite {
        flavor: Flavor::Openai,
        model: "m",
        system: String::new(),
        most_steps: 60,
        draft: None,
    };
    let answer = lite.run(vec![Turn::User("The brief.".into())], &script, &mut tools).await;
    Played { answer, requests: script.requests.into_inner(), folder }
}

#[tokio::test]
async fn reads_searches_edits_and_runs() {
    let played = play([
        calls("write_file", json!({"path": "src/a.txt", "content": "one\r\ntwo\r\ntwo\r\n"})),
        calls("edit_file", json!({"path": "src/a.txt", "old_text": "two", "new_text": "2"})),
        calls(
            "edit_file",
            json!({"path": "src/a.txt", "old_text": "one\ntwo", "new_text": "1\n2"}),
        ),
        calls("search", json!({"pattern": "^tw.$", "path": "./src/"})),
        calls("read_file", json!({"path": "/workspace/src/a.txt", "offset": 2, "limit": 1})),
        calls("list_files", ""),
        calls("shell", json!({"command": "echo out; echo err >&2; exit 3"})),
        says("<think>Hm.</think>Done."),
    ])
    .await;
    assert!(played.heard(1).contains("appears 2 times"));
    assert_eq!(played.heard(3), "src/a.txt:3:two\n");
    assert_eq!(played.heard(4), "2\t2\n[The file has 3 lines. Continue with offset 3.]");
    assert_eq!((played.heard(5), played.heard(6)), ("src/a.txt\n", "out\nerr\n[exit status 3]"));
    assert_eq!(
        std::fs::read_to_string(played.folder.path().join("src/a.txt")).unwrap(),
        "1\r\n2\r\ntwo\r\n"
    );
    assert_eq!(played.answer.unwrap(), "Done.");
}

#[tokio::test]
async fn a_malformed_call_gets_a_second_chance_but_not_endless_ones() {
    let missteps =
        [calls("shell", "{\"command\": "), calls("bash", "{}"), says("<tool_call>{}</tool_call>")];
    let played = play([
        missteps[0].clone(),
        calls("shell", "{}"),
        calls("list_files", "{}"),
        missteps[1].clone(),
        says("Done."),
    ])
    .await;
    assert!(
        played.heard(0).contains("arguments are wrong") && played.heard(1).contains("`command`")
    );
    assert!(played.heard(3).contains("no tool called bash"));
    assert_eq!(played.requests[1]["messages"][2]["tool_calls"][0]["function"]["arguments"], "{}");
    assert!(played.answer.is_ok());
    assert!(
        play([says("The parser strips `<tool_call>` tags:\n```\n<tool_call>\n```")])
            .await
            .answer
            .is_ok()
    );
    assert!(play(missteps).await.answer.unwrap_err().to_string().contains("3 unusable"));
}

#[tokio::test]
async fn output_and_context_stay_bounded() {
    let flood = calls("shell", json!({"command": "yes | head -c 300000; echo end"}));
    let played = play([vec![flood; 40], vec![says("Done.")]].concat()).await;
    assert!(played.heard(39).len() <= MAX_TOOL_OUTPUT && played.heard(39).contains("end\n"));
    let last = played.requests.last().unwrap();
    let kept: usize = last["messages"]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(|message| message["content"].as_str())
        .map(str::len)
        .sum();
    assert!(kept < 400 * 1024 && last["messages"][1]["content"] == "The brief.", "{kept}");
}

#[tokio::test]
async fn a_small_context_and_a_passing_fault_are_survived() {
    let error = |status, message| (status, json!({"error": {"message": message}}));
    let flood = calls("shell", json!({"command": "yes | head -c 20000"}));
    let played = play([
        flood,
        error(400, "exceeds the available context size"),
        error(529, "overloaded"),
        says("Done."),
    ])
    .await;
    assert!(played.heard(1).len() < played.heard(0).len());
    assert_eq!(played.answer.unwrap(), "Done.");
    assert!(
        play([error(400, "no such model")])
            .await
            .answer
            .unwrap_err()
            .to_string()
            .contains("no such model")
    );
}

#[tokio::test]
async fn a_command_that_hangs_or_leaves_a_server_does_not_hold_the_agent() {
    let played = play([
        calls("shell", json!({"command": "echo started; sleep 600", "timeout_s": 1})),
        calls("shell", json!({"command": "sleep 600 & echo $! > pid"})),
        calls("shell", json!({"command": "kill $(cat pid)"})),
        says("Done."),
    ])
    .await;
    assert!(played.heard(0).ends_with("[killed after 1 seconds]"));
    assert_eq!(played.heard(2), "(no output)\n[exit status 0]");
}
