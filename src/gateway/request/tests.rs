use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;

fn call(api: Api, body: &str) -> Call {
    let path = if api == Api::Gemini { "models/m:generateContent" } else { "" }.to_owned();
    Call { api, path, query: None, headers: Default::default(), body: body.to_owned().into() }
}

fn with<T>(api: Api, body: &str, read: impl FnOnce(Request<'_>) -> T) -> Option<T> {
    let call = call(api, body);
    Request::parse(&call, &Outline::of(&call.body)).ok().map(read)
}

fn rewritten(api: Api, body: &str, limit: u64) -> Value {
    let key = if api == Api::Responses { "max_output_tokens" } else { "max_tokens" };
    serde_json::from_slice(
        &with(api, body, |request| request.rewrite("m", limit, key).body).unwrap(),
    )
    .unwrap()
}

fn is_refused(api: Api, body: &str) -> bool {
    with(api, body, |request| request.unbounded.is_empty()) != Some(true)
}

fn input_bound(api: Api, extra: &str) -> u64 {
    with(api, &format!(r#"{{"model":"m",{extra}}}"#), |request| request.input_bound).unwrap()
}

#[test]
fn a_request_within_its_budget_is_not_touched() {
    let body = r#"{ "max_tokens" : 9, "model":"m", "x": 1.10 }"#;
    assert_eq!(
        with(Api::Messages, body, |request| request.rewrite("m", 9, "max_tokens").body).unwrap(),
        body
    );
}

#[test]
fn a_rewritten_field_keeps_its_long_strings_and_their_order() {
    let schema = format!(r#"{{"z":"{0}","a":"{0}"}}"#, "long ".repeat(99));
    let body = format!(
        r#"{{"contents":[{{"parts":[{schema}]}}],"generationConfig":{{"responseSchema":{schema}}}}}"#
    );
    let sent = with(Api::Gemini, &body, |request| request.rewrite("other", 70, "")).unwrap();
    assert_eq!(
        sent.body,
        body.replace(r#""responseSchema""#, r#""maxOutputTokens":70,"responseSchema""#)
    );
    assert_eq!(sent.path, "models/other:generateContent");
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
        assert!(is_refused(api, &format!(r#"{{"model":"m",{extra}}}"#)), "{extra}");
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
        assert!(is_refused(Api::Chat, &body), "{body}");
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
        assert!((5000..DOCUMENT_ALLOWANCE).contains(&input_bound(api, extra)), "{extra}");
    }
}

#[test]
fn what_a_few_bytes_can_name_is_allowed_a_whole_context() {
    for (api, extra) in [
        (Api::Responses, r#""input":[{"id":"msg_1"}]"#),
        (Api::Responses, r#""input":[{"type":"reasoning","id":"rs_1","content":[]}]"#),
        (Api::Gemini, r#""contents":[{"parts":{"fileData":{"fileUri":"a-film"}}}]"#),
    ] {
        assert!(input_bound(api, extra) > DOCUMENT_ALLOWANCE, "{extra}");
    }
}

#[test]
fn deep_nesting_is_an_error_and_not_a_crash() {
    let body = format!(
        r#"{{"model":"m","messages":[{{"content":{}[]{}}}]}}"#,
        r#"[{"content":"#.repeat(50_000),
        "}]".repeat(50_000)
    );
    assert!(is_refused(Api::Messages, &body));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn the_limit_and_the_usage_report_always_hold(
        text in ".{0,400}",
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
