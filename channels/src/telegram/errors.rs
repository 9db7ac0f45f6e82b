//! Sorts Telegram's errors by what the caller should do next.

use teloxide::{ApiError, RequestError};

use crate::SendError;

pub fn classify(error: RequestError, token: &str) -> SendError {
    match error {
        RequestError::RetryAfter(wait) => SendError::RateLimited(wait.duration()),
        RequestError::MigrateToChatId(chat) => SendError::Moved(chat.to_string()),
        RequestError::Api(
            ApiError::MessageToEditNotFound
            | ApiError::MessageIdInvalid
            | ApiError::MessageCantBeEdited,
        ) => SendError::MessageGone,
        RequestError::Api(ApiError::InvalidToken) => SendError::Unauthorized,
        RequestError::Api(ApiError::Unknown(text)) if text.contains("file is too big") => {
            SendError::TooLarge
        }
        // teloxide drops the status, and a 5xx with a JSON body arrives as an unknown error.
        RequestError::Api(ApiError::Unknown(text))
            if !text.starts_with("Bad Request") && !text.starts_with("Forbidden") =>
        {
            SendError::Transient(text)
        }
        RequestError::Api(refusal) => SendError::Refused(refusal.to_string()),
        RequestError::Network(_) | RequestError::InvalidJson { .. } | RequestError::Io(_) => {
            SendError::Transient(describe(&error, token))
        }
    }
}

pub fn is_topic_gone(error: &RequestError) -> bool {
    matches!(error, RequestError::Api(ApiError::Unknown(text)) if text.contains("thread not found"))
}

/// The root cause. teloxide hides the token in URLs only when it looks like a real one.
pub fn describe(error: &RequestError, token: &str) -> String {
    if let RequestError::InvalidJson { .. } = error {
        return "the answer was not the Bot API's".to_owned();
    }
    crate::root_cause(error).replace(token, "…")
}
