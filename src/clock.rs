//! Wall-clock time, as the database stores it.

use jiff::Timestamp;

pub const MINUTE: i64 = 60_000;
pub const DAY: i64 = 24 * 60 * MINUTE;

/// Unix milliseconds.
pub fn now() -> i64 {
    Timestamp::now().as_millisecond()
}

/// A stored time, which is written as RFC 3339 in JSON.
#[derive(Clone, Copy, Debug, sqlx::Type, utoipa::ToSchema)]
#[sqlx(transparent)]
#[schema(value_type = String, format = DateTime)]
pub struct Moment(pub i64);

impl Moment {
    pub fn to_minute(self) -> String {
        Timestamp::from_millisecond(self.0)
            .unwrap_or_default()
            .strftime("%Y-%m-%d %H:%M UTC")
            .to_string()
    }
}

impl serde::Serialize for Moment {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let time = Timestamp::from_millisecond(self.0).unwrap_or_default();
        serializer.collect_str(&format_args!("{time:.3}"))
    }
}
