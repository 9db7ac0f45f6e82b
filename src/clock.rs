//! Wall-clock time, as the database stores it.

use jiff::Timestamp;

pub const MINUTE: i64 = 60_000;
pub const DAY: i64 = 24 * 60 * MINUTE;

/// Unix milliseconds.
pub fn now() -> i64 {
    Timestamp::now().as_millisecond()
}

/// The first and the last day of a range as it was typed, in days since 1970.
pub fn days(from: Option<&str>, to: Option<&str>) -> anyhow::Result<(Option<i64>, Option<i64>)> {
    match (day(from)?, day(to)?) {
        (Some(from), Some(to)) if from > to => refuse!(Invalid, "dates-reversed"),
        range => Ok(range),
    }
}

fn day(typed: Option<&str>) -> anyhow::Result<Option<i64>> {
    let read = |typed: &str| {
        let midnight = typed
            .parse::<jiff::civil::Date>()
            .and_then(|date| jiff::tz::Offset::UTC.to_timestamp(date.into()));
        midnight
            .map(|it| it.as_millisecond() / DAY)
            .map_err(|_| refusal!(Invalid, "date-invalid", date = crate::clip::line(typed, 40)))
    };
    typed.map(str::trim).filter(|typed| !typed.is_empty()).map(read).transpose()
}

/// A stored time, which is written as RFC 3339 in JSON.
#[derive(Clone, Copy, Debug, serde::Deserialize, sqlx::Type, utoipa::ToSchema)]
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
