//! Writes CSV whose text stays text.

use anyhow::Result;
use serde_json::Value;

/// Appends one row.
pub fn row<'a>(file: &mut Vec<u8>, cells: impl IntoIterator<Item = &'a Value>) -> Result<()> {
    let cell = |value: &Value| match value {
        // A spreadsheet would run it as a formula.
        Value::String(text) if text.trim_start().starts_with(['=', '+', '-', '@']) => {
            format!("'{text}")
        }
        Value::String(text) => text.clone(),
        Value::Null => String::new(),
        other => other.to_string(),
    };
    let mut writer = csv::WriterBuilder::new().buffer_capacity(256).from_writer(file);
    writer.write_record(cells.into_iter().map(cell))?;
    Ok(writer.flush()?)
}
