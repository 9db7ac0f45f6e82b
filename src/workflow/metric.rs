//! The `metric-threshold` gate's rule.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Metric {
    pub operator: Operator,
    pub threshold: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Operator {
    #[serde(rename = ">=")]
    AtLeast,
    #[serde(rename = ">")]
    Above,
    #[serde(rename = "<=")]
    AtMost,
    #[serde(rename = "<")]
    Below,
    #[serde(rename = "==")]
    Equal,
}

impl Metric {
    /// From the last line that is a JSON object. Standard error may follow it.
    pub fn read(output: &str) -> Option<f64> {
        let object = |line: &str| {
            serde_json::from_str::<serde_json::Map<_, _>>(line.trim_start_matches('\u{feff}')).ok()
        };
        output.lines().rev().find_map(object)?.get("value")?.as_f64()
    }

    pub fn is_met_by(self, value: f64) -> bool {
        match self.operator {
            Operator::AtLeast => value >= self.threshold,
            Operator::Above => value > self.threshold,
            Operator::AtMost => value <= self.threshold,
            Operator::Below => value < self.threshold,
            Operator::Equal => value == self.threshold,
        }
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.operator.serialize(&mut *f)?;
        write!(f, " {}", self.threshold)
    }
}
