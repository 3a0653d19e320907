//! An eye that adapts to the dark.

/// It opens once what it sees is dimmer than this, where a clear day is about 0.2.
const DIM: f32 = 0.04;
/// It makes up this part of each stop that is missing, so that night stays darker than day.
const SHARE: f32 = 0.75;
/// The most that it opens, in stops.
const MAX_STOPS: f32 = 3.5;
/// It heeds no smaller change than this, in stops, or the picture would never come to rest.
const DEAD_BAND: f32 = 0.3;
/// The stops by which it opens and closes in a second.
const OPENING: f32 = 1.5;
const CLOSING: f32 = 5.0;

#[derive(Default)]
pub(super) struct Eye {
    stops: f32,
    goal: f32,
}

impl Eye {
    /// The exposure that it adds.
    pub(super) fn stops(&self) -> f32 {
        self.stops
    }

    /// Takes in the brightness of a whole frame.
    pub(super) fn see(&mut self, brightness: f32) {
        let wanted = (SHARE * (DIM / brightness).log2()).clamp(0.0, MAX_STOPS);
        if (wanted - self.goal).abs() > DEAD_BAND || wanted == 0.0 {
            self.goal = wanted;
        }
    }

    pub(super) fn advance(&mut self, seconds: f32) {
        self.stops =
            self.goal.clamp(self.stops - CLOSING * seconds, self.stops + OPENING * seconds);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_opens_slowly_in_the_dark_closes_quickly_and_ignores_flicker() {
        let mut eye = Eye::default();
        let mut look = |brightness, seconds| {
            eye.see(brightness);
            eye.advance(seconds);
            eye.stops()
        };
        assert_eq!(look(0.2, 1.0), 0.0);
        assert_eq!([look(0.0, 1.0), look(0.0, 9.0)], [OPENING, MAX_STOPS]);
        assert_eq!([look(DIM / 16.0, 1.0), look(DIM / 14.0, 1.0)], [3.0, 3.0]);
        assert_eq!(look(0.2, 0.7), 0.0);
    }
}
