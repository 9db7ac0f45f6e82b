use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;

fn call(api: Api, body: &str) -> Call {
    let path = if api == Api::Gemini { "models/m:generateContent" } else { "" }.to_owned();
    Call { api, path, query: None, headers: Default::default(), body: body.to_owned().into() }
}

fn rewritten(api: Api, body: &str, limit: u64) -> Value {
    let key = if api == Api::Responses { "max_output_tokens" } else { "max_tokens" };
    serde_json::from_slice(&Request::parse(&call(api, body)).unwrap().rewrite(limit, key)).unwrap()
}

#[test]
fn a_request_within_its_budget_is_not_touched() {
    let call = call(Api::Messages, r#"{ "max_tokens" : 9, "model":"m", "x": 1.10 }"#);
    assert_eq!(Request::parse(&call).unwrap().rewrite(9, "max_tokens"), call.body);
}

#[test]
fn responses_and_gemini_get_a_limit_under_their_own_key() {
    assert_eq!(
        rewritten(Api::Responses, r#"{"model":"m","input":"x"}"#, 70)["max_output_tokens"],
        70
    );
    let bare = rewritten(Api::Gemini, r#"{"contents":[]}"#, 70);
    assert_eq!(bare["generationConfig"], json!({"maxOutputTokens": 70}));
    let snake = r#"{"generation_config":{"max_output_tokens":900,"topK":3}}"#;
    let lowered = json!({"generation_config": {"maxOutputTokens": 70, "topK": 3}});
    assert_eq!(rewritten(Api::Gemini, snake, 70), lowered);
}

#[test]
fn hosted_tools_and_stored_context_are_found_wherever_they_are() {
    for (api, extra) in [
        (Api::Responses, r#""previous_response_id":"r""#),
        (
            Api::Responses,
            r#""input":[{"type":"additional_tools","tools":[{"type":"web_search"}]}]"#,
        ),
        (Api::Responses, r#""tools":[{"type":"namespace","tools":[{"type":"mcp"}]}]"#),
        (Api::Gemini, r#""tools":[{"functionDeclarations":[],"google_search":{}}]"#),
        (Api::Gemini, r#""generationConfig":{"candidate_count":2}"#),
        (Api::Gemini, r#""generationConfig":{"maxOutputTokens":1,"max_output_tokens":9999}"#),
        (Api::Gemini, r#""cachedContent":"c""#),
    ] {
        assert!(
            Request::parse(&call(api, &format!(r#"{{"model":"m",{extra}}}"#))).is_err(),
            "{extra}"
        );
    }
}

#[test]
fn thinking_shrinks_with_the_output_limit() {
    let body =
        r#"{"model":"m","max_tokens":32000,"thinking":{"type":"enabled","budget_tokens":16000}}"#;
    assert_eq!(rewritten(Api::Messages, body, 8000)["thinking"]["budget_tokens"], 4000);
    assert_eq!(rewritten(Api::Messages, body, 900)["thinking"], json!({"type": "disabled"}));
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
        assert!(Request::parse(&call(Api::Chat, &body)).is_err(), "{body}");
    }
}

#[test]
fn a_picture_in_a_tool_result_is_allowed_for() {
    for (api, extra) in [
        (
            Api::Messages,
            r#""messages":[{"content":[{"type":"tool_result","content":[{"type":"image"}]}]}]"#,
        ),
        (
            Api::Responses,
            r#""input":[{"type":"function_call_output","output":[{"type":"input_image"}]}]"#,
        ),
        (
            Api::Gemini,
            r#""contents":[{"parts":[{"functionResponse":{"parts":[{"inlineData":{"mimeType":"image/png"}}]}}]}]"#,
        ),
    ] {
        let call = call(api, &format!(r#"{{"model":"m",{extra}}}"#));
        assert!(
            (5000..DOCUMENT_ALLOWANCE).contains(&Request::parse(&call).unwrap().input_bound),
            "{extra}"
        );
    }
}

#[test]
fn what_a_few_bytes_can_name_is_allowed_a_whole_context() {
    for (api, extra) in [
        (Api::Responses, r#""input":[{"id":"msg_1"}]"#),
        (Api::Responses, r#""input":[{"type":"reasoning","id":"rs_1","content":[]}]"#),
        (Api::Gemini, r#""contents":[{"parts":{"fileData":{"fileUri":"a-film"}}}]"#),
    ] {
        let call = call(api, &format!(r#"{{"model":"m",{extra}}}"#));
        assert!(Request::parse(&call).unwrap().input_bound > DOCUMENT_ALLOWANCE, "{extra}");
    }
}

#[test]
fn deep_nesting_is_an_error_and_not_a_crash() {
    let body = format!(
        r#"{{"model":"m","messages":[{{"content":{}[]{}}}]}}"#,
        r#"[{"content":"#.repeat(50_000),
        "}]".repeat(50_000)
    );
    assert!(Request::parse(&call(Api::Messages, &body)).is_err());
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
        let sent = rewritten(Api::Chat, &format!("{body:#}\n"), allowed);
        prop_assert_eq!(keys.iter().filter_map(|key| sent[key].as_u64()).max(), Some(allowed));
        prop_assert_eq!(&sent["stream_options"]["include_usage"], true);
        prop_assert_eq!(&sent["messages"], &body["messages"]);
    }
}
