//! Points as decimal text that keeps every digit, even beside 2^60.

use std::fmt;
use std::str::FromStr;

use glam::{DVec3, I64Vec3};

use super::point::Point;
use crate::error::{Error, Result};

/// An exponent beyond this gives a number that is zero or out of range in any case.
const MAX_EXPONENT: i64 = 400;

impl FromStr for Point {
    type Err = Error;

    /// Reads `X,Y,Z`, where each is a decimal number with an optional exponent.
    fn from_str(text: &str) -> Result<Self> {
        let numbers: Option<Vec<_>> = text.split(',').map(|number| parse(number.trim())).collect();
        match numbers.as_deref() {
            Some(&[x, y, z]) => {
                Ok(Self::new(I64Vec3::new(x.0, y.0, z.0), DVec3::new(x.1, y.1, z.1)))
            }
            _ => Err(Error::InvalidPoint(text.chars().take(100).collect())),
        }
    }
}

impl fmt::Display for Point {
    /// Writes `X,Y,Z`, with enough digits to read back the same point.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (axis, separator) in ["", ",", ","].into_iter().enumerate() {
            let whole = self.voxel()[axis];
            let fraction = self.fraction()[axis].to_string();
            match fraction.strip_prefix("0.") {
                None => write!(f, "{separator}{whole}")?,
                Some(digits) if whole >= 0 => write!(f, "{separator}{whole}.{digits}")?,
                Some(digits) => write!(f, "{separator}-{}.{}", -(whole + 1), complement(digits))?,
            }
        }
        Ok(())
    }
}

/// A number's floor, and the rest.
fn parse(text: &str) -> Option<(i64, f64)> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let exponent = exponent.parse::<i64>().ok()?.clamp(-MAX_EXPONENT, MAX_EXPONENT);
    let unsigned = mantissa.strip_prefix(['-', '+']).unwrap_or(mantissa);
    let (before, after) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    let digits = [before, after].concat();
    if digits.is_empty() || !digits.bytes().all(|digit| digit.is_ascii_digit()) {
        return None;
    }
    let zeros = "0".repeat(exponent.unsigned_abs() as usize + 1);
    let padded = [zeros.as_str(), &digits, &zeros].concat();
    let (whole, fraction) =
        padded.split_at(((zeros.len() + before.len()) as i64 + exponent) as usize);
    let whole = whole.parse::<i64>().ok()?;
    let fraction = fraction.trim_end_matches('0');
    let (floor, rest) = match (mantissa.starts_with('-'), fraction) {
        (false, _) => (whole, fraction.to_owned()),
        (true, "") => (-whole, String::new()),
        (true, _) => (-whole - 1, complement(fraction)),
    };
    Some((floor, format!("0.{rest}0").parse().ok()?))
}

/// The digits of one minus a fraction, whose last digit is not zero. Floats would round it.
fn complement(digits: &str) -> String {
    let flip = |(place, digit): (usize, u8)| {
        char::from(b'9' - digit + b'0' + u8::from(place + 1 == digits.len()))
    };
    digits.bytes().enumerate().map(flip).collect()
}
