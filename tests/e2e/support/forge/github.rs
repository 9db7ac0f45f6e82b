use std::time::{SystemTime, UNIX_EPOCH};

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use super::{Board, Call, Forge, Pull};

pub fn limited() -> Response {
    let reset = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs() + 1;
    let headers =
        [("x-ratelimit-remaining", "0".to_owned()), ("x-ratelimit-reset", reset.to_string())];
    (StatusCode::FORBIDDEN, headers, json!({"message": "API rate limit exceeded"}).to_string())
        .into_response()
}

fn listed(forge: &Forge, number: usize, pull: &Pull) -> Value {
    json!({
        "number": number,
        "html_url": format!("{}/team/shop/pull/{number}", forge.origin),
        "state": if pull.is_closed { "closed" } else { "open" },
        "head": {"sha": forge.head(pull)},
        "merged_at": pull.merged.as_ref().map(|_| "2026-01-01T00:00:00Z"),
        "merge_commit_sha": pull.merged.clone().unwrap_or("f".repeat(40)),
    })
}

pub(super) fn answer(forge: &Forge, board: &mut Board, call: &Call) -> (u16, Value) {
    let text = |name: &str| call.body[name].as_str().unwrap().to_owned();
    let whole = |number: usize, board: &Board| {
        let mut whole = listed(forge, number, &board.pulls[number - 1]);
        whole["mergeable"] = forge.merged_tree(&board.pulls[number - 1]).is_some().into();
        whole
    };
    let body = match (call.method.as_str(), call.route.as_str()) {
        ("GET", "pulls") => {
            let is_wanted = |pull: &Pull| {
                format!("team:{}", pull.branch) == call.query["head"]
                    && (!pull.is_closed || call.query["state"] == "all")
            };
            call.page(
                (1..)
                    .zip(&board.pulls)
                    .filter(|(_, pull)| is_wanted(pull))
                    .map(|(number, pull)| listed(forge, number, pull)),
            )
        }
        ("POST", "pulls") => {
            board.pulls.push(Pull {
                branch: text("head"),
                title: text("title"),
                body: text("body"),
                ..Pull::default()
            });
            return (201, whole(board.pulls.len(), board));
        }
        ("PATCH", "pulls/N") => {
            board.pulls[call.number() - 1].is_closed = text("state") == "closed";
            whole(call.number(), board)
        }
        ("GET", "pulls/N") => whole(call.number(), board),
        ("GET", "pulls/N/reviews") => {
            let review = |(id, state)| json!({"id": id, "user": {"login": "maintainer"}, "state": state, "body": "Not for the agent"});
            call.page([(1, "PENDING"), (2, "APPROVED")].into_iter().map(review))
        }
        ("GET", "pulls/N/comments") => {
            let comment = |(id, (author, text)): (u32, &(&str, String))| json!({"id": id, "user": {"login": author}, "body": text, "path": "answer", "line": 1, "pull_request_review_id": 3});
            call.page((1..).zip(&board.pulls[call.number() - 1].comments).map(comment))
        }
        ("GET", "collaborators/maintainer/permission") => json!({"permission": "write"}),
        ("GET", "collaborators/stranger/permission") => json!({"permission": "read"}),
        ("GET", "commits/N/status") => json!({"state": "pending", "statuses": []}),
        ("GET", "commits/N/check-runs") if board.is_fine_grained => {
            return (403, json!({"message": "Resource not accessible by personal access token"}));
        }
        ("GET", "actions/runs") => {
            let failure =
                board.failures.iter().position(|(commit, _)| *commit == call.query["head_sha"]);
            json!({"workflow_runs": call.page(failure.into_iter().map(|id| json!({"id": id})))})
        }
        ("GET", "actions/runs/N/jobs") => {
            json!({"jobs": [{"id": call.number(), "run_id": call.number(), "name": "lint", "status": "completed", "conclusion": "failure"}]})
        }
        ("GET", "commits/N/check-runs") => {
            let failure = board.failures.iter().position(|(commit, _)| *commit == call.id);
            let conclusion = if failure.is_some() { "failure" } else { "success" };
            let run = json!({"id": failure.unwrap_or(99), "name": "lint", "status": "completed", "conclusion": conclusion, "output": {"title": null}, "app": {"slug": "github-actions"}});
            json!({"check_runs": call.page([run].into_iter())})
        }
        ("GET", "actions/jobs/N/logs") => return (302, call.number().into()),
        _ => return (404, json!({"message": "Not Found"})),
    };
    (200, body)
}
