//! Whoever a key or a run token stands for, and how their calls have gone.
//!
//! Agents report a provider's refusal unreliably: some retry for minutes, and some end as if all
//! were well. So a run's outcome is taken from here.

use std::sync::Arc;

use axum::http::{HeaderMap, StatusCode, header};
use serde_json::Value;
use tokio::sync::watch;

use crate::budget::Payer;
use crate::clock::{self, MINUTE};
use crate::refusal::{self, Outage, RefusalKind};
use crate::text::Text;
use crate::workflow::Stop;
use crate::{http, lite};

/// An agent is left to wait out a limit of up to this long, this many times in a row.
const SHORT_WAIT: i64 = MINUTE;
const MOST_WAITS: u32 = 4;
/// How long an empty account is left alone.
const UNTIL_REFILLED: i64 = 60 * MINUTE;

/// Why a run cannot use its model.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    Stop(Stop),
    /// A rate limit or a quota.
    Limit {
        until: i64,
        said: String,
    },
}

#[derive(Default)]
pub(super) struct Standing {
    /// From the latest call that counts.
    pub fault: Option<Fault>,
    /// Trying again will not help, so the run must be ended.
    pub is_final: bool,
    waits: u32,
    has_offered_tools: bool,
}

pub struct Caller {
    pub(super) payer: Payer,
    /// Another agent can take over, so an outage counts as a limit.
    has_backup: bool,
    pub(super) standing: watch::Sender<Standing>,
}

impl Caller {
    pub fn new(payer: Payer) -> Arc<Self> {
        Self::with_backup(payer, false)
    }

    pub fn with_backup(payer: Payer, has_backup: bool) -> Arc<Self> {
        Arc::new(Self { payer, has_backup, standing: watch::Sender::default() })
    }

    /// Notes that a budget has run out, and returns the refusal to answer with.
    pub(super) fn exhaust(&self, stop: Stop) -> anyhow::Error {
        let refusal = RefusalKind::OverBudget.with(stop.reason.clone());
        self.end(Fault::Stop(stop));
        refusal
    }

    fn end(&self, fault: Fault) {
        self.standing.send_modify(|now| (now.fault, now.is_final) = (Some(fault), true));
    }

    /// A call without tools, from an agent that uses them, only makes a title or a summary.
    pub(super) fn note(&self, has_tools: bool, fault: Option<Fault>) {
        if self.payer.agent.is_none() {
            return;
        }
        self.standing.send_if_modified(|now| {
            now.has_offered_tools |= has_tools;
            if now.is_final || now.has_offered_tools && !has_tools {
                return false;
            }
            now.waits = match &fault {
                Some(Fault::Limit { until, .. }) if until - clock::now() > SHORT_WAIT => MOST_WAITS,
                Some(Fault::Limit { .. }) => now.waits + 1,
                Some(Fault::Stop(_)) | None => 0,
            };
            (now.fault, now.is_final) = (fault, has_tools && now.waits >= MOST_WAITS);
            now.is_final
        });
    }

    pub(super) fn note_error(&self, has_tools: bool, error: &anyhow::Error) {
        self.note_failure(has_tools, refusal::explain(error), error.is::<Outage>());
    }

    fn note_failure(&self, has_tools: bool, reason: Text, is_outage: bool) {
        let fault = match is_outage && self.has_backup {
            true => Fault::Limit { until: clock::now() + SHORT_WAIT, said: reason.to_string() },
            false => Fault::Stop(Stop::new(reason, "")),
        };
        self.note(has_tools, Some(fault));
    }

    /// Takes a provider's refusal, with the key masked.
    pub(super) fn note_refusal(
        &self,
        has_tools: bool,
        status: StatusCode,
        headers: &HeaderMap,
        body: &[u8],
    ) {
        let (said, resource) = (lite::error_message(body), &self.payer.resource);
        let says = |words: &str| memchr::memmem::find(body, words.as_bytes()).is_some();
        let wait = match status.as_u16() {
            code if code == 401 || says("API_KEY_INVALID") => {
                let reason = text!("stop-key-refused", resource = resource, said = said);
                return self.end(Fault::Stop(Stop::new(reason, "")));
            }
            code if code == 402 || says("insufficient_quota") || says("credit balance is too") => {
                UNTIL_REFILLED
            }
            429 => stated_wait(headers, body).unwrap_or(SHORT_WAIT),
            code => {
                let reason = text!("model-refused", status = u32::from(code), said = said);
                return self.note_failure(has_tools, reason, status.is_server_error());
            }
        };
        self.note(has_tools, Some(Fault::Limit { until: clock::now() + wait, said }));
    }
}

/// In milliseconds. Gemini states it in the body.
fn stated_wait(headers: &HeaderMap, body: &[u8]) -> Option<i64> {
    let in_body = || {
        let body: Value = serde_json::from_slice(body).ok()?;
        let mut details = body["error"]["details"].as_array()?.iter();
        http::wait(details.find_map(|detail| detail["retryDelay"].as_str()?.strip_suffix('s'))?)
    };
    let in_header = headers.get(header::RETRY_AFTER).and_then(|wait| wait.to_str().ok());
    in_header.and_then(http::wait).or_else(in_body)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(calls: &[(bool, u16, &str)]) -> (Option<Fault>, bool) {
        let caller = Caller::new(Payer { agent: Some("a".into()), ..Payer::default() });
        for (has_tools, status, body) in calls {
            match StatusCode::from_u16(*status).unwrap() {
                StatusCode::OK => caller.note(*has_tools, None),
                status => {
                    caller.note_refusal(*has_tools, status, &HeaderMap::new(), body.as_bytes())
                }
            }
        }
        let standing = caller.standing.borrow();
        (standing.fault.clone(), standing.is_final)
    }

    #[test]
    fn only_the_agents_own_work_decides() {
        assert_eq!(after(&[(true, 500, ""), (true, 200, ""), (false, 403, "")]), (None, false));
        assert!(matches!(
            after(&[(true, 500, ""), (false, 200, "")]),
            (Some(Fault::Stop(_)), false)
        ));
    }

    #[test]
    fn a_long_or_lasting_limit_ends_the_run() {
        let wait = |delay| format!(r#"{{"error": {{"details": [{{"retryDelay": "{delay}s"}}]}}}}"#);
        let (short, long) = (wait("1.5"), wait("7200"));
        assert!(!after(&[(true, 429, &*short); 3]).1);
        assert!(after(&[(true, 429, &*short); 4]).1);
        let (Some(Fault::Limit { until, .. }), true) = after(&[(true, 429, &long)]) else {
            panic!()
        };
        assert!(until > clock::now() + 100 * MINUTE);
    }
}
