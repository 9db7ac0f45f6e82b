//! Dollars, as whole nano-dollars.

use std::fmt;
use std::str::FromStr;

use rust_decimal::prelude::{Decimal, FromPrimitive, ToPrimitive};
use serde::{Deserialize, Serialize};

const NANOS: i64 = 1_000_000_000;
/// Far enough below the integer's limit that sums cannot reach it.
const MOST_DOLLARS: i64 = 10_000_000;

/// In JSON it is a number of dollars. Up to a million dollars, that is exact to the nano-dollar.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    sqlx::Type,
    utoipa::ToSchema,
)]
#[serde(into = "f64", try_from = "f64")]
#[sqlx(transparent)]
#[schema(value_type = f64)]
pub struct Money(pub i64);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "write dollars as 5, $0.25 or 1000: a point for cents, no commas, from 0 to {MOST_DOLLARS}"
)]
pub struct NotMoney;

impl Money {
    pub const ZERO: Self = Self(0);

    pub const fn dollars(dollars: i64) -> Self {
        Self(dollars * NANOS)
    }

    fn from_decimal(dollars: Decimal) -> Result<Self, NotMoney> {
        if !(Decimal::ZERO..=MOST_DOLLARS.into()).contains(&dollars) {
            return Err(NotMoney);
        }
        (dollars * Decimal::from(NANOS)).round().to_i64().map(Self).ok_or(NotMoney)
    }
}

impl std::ops::Add for Money {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl std::ops::Sub for Money {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl FromStr for Money {
    type Err = NotMoney;

    fn from_str(typed: &str) -> Result<Self, NotMoney> {
        let digits = typed.trim().trim_matches('$').trim();
        Self::from_decimal(digits.parse().map_err(|_| NotMoney)?)
    }
}

impl TryFrom<f64> for Money {
    type Error = NotMoney;

    fn try_from(dollars: f64) -> Result<Self, NotMoney> {
        Self::from_decimal(Decimal::from_f64(dollars).ok_or(NotMoney)?)
    }
}

impl From<Money> for f64 {
    fn from(money: Money) -> Self {
        money.0 as f64 / NANOS as f64
    }
}

/// Cents, or two significant digits for less than a cent, so that no spend reads as none.
impl fmt::Display for Money {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let dollars = Decimal::new(self.0, 9);
        match dollars.round_sf(2).filter(|_| (1..NANOS / 100).contains(&self.0)) {
            Some(small) => write!(f, "${}", small.normalize()),
            None => write!(f, "${:.2}", dollars.round_dp(2)),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn reads_amounts_as_people_type_them() {
        for typed in ["5", "$5", " 5.00 ", "5$"] {
            assert_eq!(typed.parse(), Ok(Money::dollars(5)));
        }
        for typed in ["1,000", "0,5", "-1", "five", "", "NaN", "99999999999"] {
            assert_eq!(typed.parse::<Money>(), Err(NotMoney), "{typed}");
        }
    }

    #[test]
    fn a_small_spend_never_reads_as_none() {
        let shown = [0, 4_500_000, 12, 316_000_000].map(|nanos| Money(nanos).to_string());
        assert_eq!(shown, ["$0.00", "$0.0045", "$0.000000012", "$0.32"]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn json_loses_nothing(nanos in prop_oneof![0..NANOS, 0..1_000_000 * NANOS]) {
            let json = serde_json::to_string(&Money(nanos)).unwrap();
            prop_assert_eq!(serde_json::from_str::<Money>(&json).unwrap(), Money(nanos));
        }
    }
}
