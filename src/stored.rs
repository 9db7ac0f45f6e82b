//! For a type that is stored, and sent, the way that a person types it.

/// Gives the conversions that `#[serde(into = "String", try_from = "String")]` needs, and its schema.
macro_rules! stored_as_text {
    ($($name:ty),+) => {$(
        impl From<$name> for String {
            fn from(value: $name) -> Self {
                value.to_string()
            }
        }

        impl utoipa::PartialSchema for $name {
            fn schema() -> utoipa::openapi::RefOr<utoipa::openapi::Schema> {
                String::schema()
            }
        }

        impl utoipa::ToSchema for $name {}

        impl TryFrom<String> for $name {
            type Error = <$name as std::str::FromStr>::Err;

            fn try_from(typed: String) -> Result<Self, Self::Error> {
                typed.parse()
            }
        }
    )+};
}
