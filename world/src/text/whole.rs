//! Whole numbers in JSON, where programs that have only floats write 4 as `4.0`.

use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

/// From here on a float may be the rounding of another whole number.
const EXACT_LIMIT: f64 = (1u64 << 53) as f64;

/// For `#[serde(deserialize_with)]`, on an integer or on anything that is made of integers.
pub(crate) fn whole<'de, D: Deserializer<'de>, T: DeserializeOwned>(
    input: D,
) -> Result<T, D::Error> {
    let mut value = Value::deserialize(input)?;
    make_whole(&mut value);
    T::deserialize(value).map_err(D::Error::custom)
}

/// A value that is read by [`whole`].
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(bound(deserialize = "T: DeserializeOwned"))]
pub(crate) struct Whole<T>(#[serde(deserialize_with = "whole")] pub(crate) T);

fn make_whole(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(make_whole),
        Value::Object(fields) => fields.values_mut().for_each(make_whole),
        Value::Number(number) if number.is_f64() => {
            if let Some(float) =
                number.as_f64().filter(|it| it.fract() == 0.0 && it.abs() < EXACT_LIMIT)
            {
                *number = (float as i64).into();
            }
        }
        _ => {}
    }
}
