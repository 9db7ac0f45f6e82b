use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;

fn rewritten(flavor: Flavor, body: &str, limit: u64) -> Value {
    let body = Bytes::from(body.to_owned());
    serde_json::from_slice(&Request::parse(flavor, &body).unwrap().rewrite(
        &body,
        limit,
        "max_tokens",
    ))
    .unwrap()
}

#[test]
fn a_request_within_its_budget_is_not_touched() {
    let body = Bytes::from(r#"{ "max_tokens" : 9, "model":"m", "x": 1.10 }"#);
    assert_eq!(
        Request::parse(Flavor::Anthropic, &body).unwrap().rewrite(&body, 9, "max_tokens"),
        body
    );
}

#[test]
fn thinking_shrinks_with_the_output_limit() {
    let body =
        r#"{"model":"m","max_tokens":32000,"thinking":{"type":"enabled","budget_tokens":16000}}"#;
    assert_eq!(rewritten(Flavor::Anthropic, body, 8000)["thinking"]["budget_tokens"], 4000);
    assert_eq!(rewritten(Flavor::Anthropic, body, 900)["thinking"], json!({"type": "disabled"}));
}

#[test]
fn what_cannot_be_bounded_is_refused() {
    for extra in [
        r#""max_tokens":1,"max_t\u006fkens":99999"#,
        r#""model":"dearer""#,
        r#""max_tokens":-1"#,
        r#""max_tokens":0"#,
        r#""max_tokens":"9""#,
        r#""n":8"#,
        r#""service_tier":"priority""#,
        r#""tools":[{"type":"web_search_20250305"}]"#,
    ] {
        let body = format!(r#"{{"model":"m",{extra}}}"#);
        assert!(Request::parse(Flavor::Openai, body.as_bytes()).is_err(), "{body}");
    }
}

#[test]
fn a_picture_in_a_tool_result_is_allowed_for() {
    let image =
        json!({"type": "image", "source": {"type": "url", "url": "https://example.com/a.png"}});
    let body = json!({"model": "m", "messages": [{"content": [{"type": "tool_result", "content": [image]}]}]});
    assert!(
        Request::parse(Flavor::Anthropic, body.to_string().as_bytes()).unwrap().input_bound()
            > 5000
    );
}

#[test]
fn deep_nesting_is_an_error_and_not_a_crash() {
    let body = format!(
        r#"{{"model":"m","messages":[{{"content":{}[]{}}}]}}"#,
        r#"[{"content":"#.repeat(50_000),
        "}]".repeat(50_000)
    );
    assert!(Request::parse(Flavor::Anthropic, body.as_bytes()).is_err());
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn the_limit_and_the_usage_report_always_hold(
        text in ".{0,40}",
        limits in prop::array::uniform2(prop::option::of(prop::option::of(1..5000u64))),
        options in prop::sample::select(vec![None, Some(json!(null)), Some(json!({"include_usage": false}))]),
        allowed in 1..5000u64,
    ) {
        let mut body = json!({"model": "m", "stream": true, "messages": [{"role": "user", "content": text}]});
        let keys = ["max_tokens", "max_completion_tokens"];
        let optional = keys.into_iter().zip(limits.map(|limit| limit.map(|limit| json!(limit))));
        for (key, value) in optional.chain([("stream_options", options)]) {
            if let Some(value) = value {
                body[key] = value;
            }
        }
        let sent = rewritten(Flavor::Openai, &format!("{body:#}\n"), allowed);
        prop_assert_eq!(keys.iter().filter_map(|key| sent[key].as_u64()).max(), Some(allowed));
        prop_assert_eq!(&sent["stream_options"]["include_usage"], true);
        prop_assert_eq!(&sent["messages"], &body["messages"]);
    }
}
