//! Ids, each with a type of its own.

use std::fmt;
use std::str::FromStr;

use anyhow::Result;
use serde::{Deserialize, Serialize};

macro_rules! numbered {
    ($($name:ident),+) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[derive(Serialize, Deserialize, sqlx::Type, utoipa::ToSchema)]
        #[sqlx(transparent)]
        pub struct $name(pub i64);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        /// Reads `12` and `#12`.
        impl FromStr for $name {
            type Err = &'static str;

            fn from_str(typed: &str) -> Result<Self, Self::Err> {
                let digits = typed.trim().trim_start_matches(['#', '＃']);
                digits.parse::<u32>().map(|id| Self(id.into())).map_err(|_| "expected a number, such as 12")
            }
        }
    )+};
}

numbered!(UserId, ChatId, CardId, JobId, RunId, PlanId, DecisionId, NewcomerId, AttachmentId);

/// What a card shows, or a decision is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Subject {
    Job(JobId),
    Plan(PlanId),
    Summary(PlanId),
    Newcomer(NewcomerId),
    /// Only a card's. The decision itself is about a job.
    Question(DecisionId),
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Job(id) => write!(f, "job:{id}"),
            Self::Plan(id) => write!(f, "plan:{id}"),
            Self::Summary(id) => write!(f, "summary:{id}"),
            Self::Newcomer(id) => write!(f, "newcomer:{id}"),
            Self::Question(id) => write!(f, "question:{id}"),
        }
    }
}

impl From<Subject> for String {
    fn from(subject: Subject) -> Self {
        subject.to_string()
    }
}

impl TryFrom<String> for Subject {
    type Error = &'static str;

    fn try_from(stored: String) -> Result<Self, Self::Error> {
        match stored.split_once(':') {
            Some(("job", id)) => id.parse().map(Self::Job),
            Some(("plan", id)) => id.parse().map(Self::Plan),
            Some(("summary", id)) => id.parse().map(Self::Summary),
            Some(("newcomer", id)) => id.parse().map(Self::Newcomer),
            Some(("question", id)) => id.parse().map(Self::Question),
            _ => Err("expected job:N, plan:N or newcomer:N"),
        }
    }
}

const MAX_NAME: usize = 64;

/// Checks a name that a person chose. Names end up in paths, commands and scopes.
pub fn check_name(name: &str) -> Result<()> {
    let starts_well = name.starts_with(char::is_alphanumeric);
    if !starts_well || name.chars().count() > MAX_NAME || !name.chars().all(is_name_char) {
        refuse!(Invalid, "name-invalid", name = crate::clip::line(name, MAX_NAME), max = MAX_NAME);
    }
    Ok(())
}

pub fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || "-_.".contains(c)
}

/// A valid name that is as much like `text` as can be.
pub fn name_from(text: &str, otherwise: &str) -> String {
    let name = text.replace(|c| !is_name_char(c), "-");
    let name: String = name.trim_matches(|c: char| !c.is_alphanumeric()).chars().take(40).collect();
    if name.is_empty() { otherwise.to_owned() } else { name }
}

/// `wanted`, with a number after it if it is taken.
pub fn unused(wanted: &str, taken: &[String]) -> String {
    let mut names =
        std::iter::once(wanted.to_owned()).chain((2..).map(|n| format!("{wanted}-{n}")));
    names
        .find(|name| !taken.iter().any(|other| other.eq_ignore_ascii_case(name)))
        .unwrap_or_default()
}
