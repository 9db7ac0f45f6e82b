//! An error that is the caller's to fix, with words that any front end can show.
//!
//! It travels inside `anyhow::Error`. Whatever else is in one is our own fault.

use crate::text::Text;

#[derive(Clone, Debug, thiserror::Error)]
#[error("{text}")]
pub struct Refusal {
    pub kind: RefusalKind,
    pub text: Text,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RefusalKind {
    Invalid,
    Unauthenticated,
    Denied,
    NotFound,
    Conflict,
    OverBudget,
    Throttled,
    Unavailable,
}

/// As a refusal's context: another machine is away or busy, and waiting may help. It may have said until when.
#[derive(Debug, thiserror::Error)]
#[error("for now")]
pub struct Outage(pub Option<i64>);

impl RefusalKind {
    /// For a text that is at hand already.
    pub fn with(self, text: Text) -> anyhow::Error {
        Refusal { kind: self, text }.into()
    }
}

/// `refusal!(NotFound, "job-unknown", job = id)`
macro_rules! refusal {
    ($kind:ident, $($text:tt)+) => {
        $crate::refusal::RefusalKind::$kind.with(text!($($text)+))
    };
}

/// Returns a [`refusal!`] from the enclosing function.
macro_rules! refuse {
    ($($refusal:tt)+) => { return Err(refusal!($($refusal)+)) };
}

/// What to tell a person about `error`. Our own faults go to the log, as they may name host paths.
pub fn explain(error: &anyhow::Error) -> Text {
    match error.downcast_ref::<Refusal>() {
        Some(refusal) => refusal.text.clone(),
        None => {
            tracing::error!("{error:#}");
            text!("internal-error")
        }
    }
}

pub fn kind_of(error: &anyhow::Error) -> Option<RefusalKind> {
    error.downcast_ref::<Refusal>().map(|refusal| refusal.kind)
}

/// The HTTP status for `error`.
pub fn status(error: &anyhow::Error) -> axum::http::StatusCode {
    use axum::http::StatusCode;
    match kind_of(error) {
        Some(RefusalKind::Invalid) => StatusCode::BAD_REQUEST,
        Some(RefusalKind::Unauthenticated) => StatusCode::UNAUTHORIZED,
        Some(RefusalKind::Denied) => StatusCode::FORBIDDEN,
        Some(RefusalKind::NotFound) => StatusCode::NOT_FOUND,
        Some(RefusalKind::Conflict) => StatusCode::CONFLICT,
        Some(RefusalKind::OverBudget) => StatusCode::PAYMENT_REQUIRED,
        Some(RefusalKind::Throttled) => StatusCode::TOO_MANY_REQUESTS,
        Some(RefusalKind::Unavailable) => StatusCode::SERVICE_UNAVAILABLE,
        None => StatusCode::INTERNAL_SERVER_ERROR,
    }
}
