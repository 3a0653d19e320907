//! The heights in a picture's colours.

use crate::error::{Problem, Result};
use crate::settings::Encoding;

/// The share of red, green and blue in brightness.
const LUMA: [f32; 3] = [0.2126, 0.7152, 0.0722];

/// Turns the pixels of one picture into heights.
#[derive(Clone, Copy)]
pub(super) struct ColorDecoder {
    encoding: Option<Encoding>,
}

impl ColorDecoder {
    /// A decoder for a picture. `has_bytes` says whether its channels have 8 bits.
    pub(super) fn new(encoding: Option<Encoding>, has_bytes: bool) -> Result<Self> {
        let decoder = Self { encoding };
        if decoder.gives_metres() && !has_bytes {
            let problem = "Terrarium and Mapbox tiles have red, green and blue of 8 bits each, and \
                           this has not: leave out --encoding, or give --encoding brightness";
            return Err(Problem::Unsupported(problem.into()));
        }
        Ok(decoder)
    }

    pub(super) fn gives_metres(self) -> bool {
        matches!(self.encoding, Some(Encoding::Terrarium | Encoding::Mapbox))
    }

    #[inline]
    pub(super) fn height(self, color @ [red, green, blue]: [f32; 3]) -> Result<f32> {
        let number = || (f64::from(red) * 256.0 + f64::from(green)) * 256.0 + f64::from(blue);
        match self.encoding {
            Some(Encoding::Terrarium) => Ok((number() / 256.0 - 32768.0) as f32),
            Some(Encoding::Mapbox) => Ok((number() / 10.0 - 10_000.0) as f32),
            _ if red == green && green == blue => Ok(red),
            Some(Encoding::Brightness) => {
                Ok(color.into_iter().zip(LUMA).map(|(channel, share)| channel * share).sum())
            }
            None => Err(Problem::Invalid(
                "the picture is not grey, so it needs --encoding terrarium, mapbox or brightness \
                 to say how its colours give heights"
                    .into(),
            )),
        }
    }
}
