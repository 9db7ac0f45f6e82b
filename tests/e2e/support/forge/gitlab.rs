use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::{Board, Call, Forge, Pull};

pub fn limited() -> Response {
    (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "1")], "Retry later").into_response()
}

fn request(forge: &Forge, board: &Board, number: usize) -> Value {
    let pull = &board.pulls[number - 1];
    let head = forge.head(pull);
    let failure = board.failures.iter().position(|(commit, _)| *commit == head);
    json!({
        "iid": number,
        "web_url": format!("{}/team/shop/-/merge_requests/{number}", forge.origin),
        "state": if pull.merged.is_some() { "merged" } else if pull.is_closed { "closed" } else { "opened" },
        "sha": head,
        "source_project_id": 7,
        "target_project_id": 7,
        "merge_commit_sha": pull.merged,
        "squash_commit_sha": null,
        "has_conflicts": forge.merged_tree(pull).is_none(),
        "head_pipeline": {"id": failure.unwrap_or(99), "sha": head, "ref": pull.branch, "status": if failure.is_some() { "failed" } else { "success" }},
    })
}

pub(super) fn answer(forge: &Forge, board: &mut Board, call: &Call) -> (u16, Value) {
    let text = |name: &str| call.body[name].as_str().unwrap().to_owned();
    let body = match (call.method.as_str(), call.route.as_str()) {
        ("GET", "merge_requests") => {
            let from_a_fork = json!({"iid": 900, "web_url": "", "state": "opened", "source_project_id": 8, "target_project_id": 7});
            let numbers = (1..=board.pulls.len())
                .filter(|number| board.pulls[number - 1].branch == call.query["source_branch"]);
            call.page(
                [from_a_fork]
                    .into_iter()
                    .chain(numbers.map(|number| request(forge, board, number))),
            )
        }
        ("POST", "merge_requests") => {
            board.pulls.push(Pull {
                branch: text("source_branch"),
                title: text("title"),
                body: text("description"),
                ..Pull::default()
            });
            return (201, request(forge, board, board.pulls.len()));
        }
        ("PUT", "merge_requests/N") => {
            board.pulls[call.number() - 1].is_closed = text("state_event") == "close";
            request(forge, board, call.number())
        }
        ("GET", "merge_requests/N") => request(forge, board, call.number()),
        ("GET", "merge_requests/N/notes") => {
            let author = |name: &str| json!({"id": if name == "maintainer" { 1 } else { 2 }, "username": name});
            let plain = json!({"id": 0, "type": null, "body": "Not for the agent", "author": author("maintainer"), "system": false});
            let note = |(id, (name, text)): (u32, &(&str, String))| json!({"id": id, "type": "DiffNote", "body": text, "author": author(name), "system": false, "resolved": false, "position": {"new_path": "answer", "new_line": 1}});
            call.page(
                [plain]
                    .into_iter()
                    .chain((1..).zip(&board.pulls[call.number() - 1].comments).map(note)),
            )
        }
        ("GET", "members/all/N") if call.id == "1" => json!({"access_level": 30}),
        ("GET", "pipelines/N/jobs") => call.page(
            [json!({"id": call.number(), "name": "lint", "allow_failure": false})].into_iter(),
        ),
        ("GET", "jobs/N/trace") => return (302, call.number().into()),
        _ => return (404, json!({"message": "404 Not found"})),
    };
    (200, body)
}
