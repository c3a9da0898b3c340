//! A search's own `time`.

use std::time::{Duration, Instant};

const MOST_STEPS_PER_READING: u32 = 32;
/// While readings are closer together than this, fewer are taken.
const SHORT_GAP: Duration = Duration::from_micros(200);

/// Reads the time seldom where steps are quick, and at every step where they are slow.
#[derive(Default)]
pub struct Clock {
    steps_left: u32,
    stride: u32,
    last_reading: Option<Instant>,
}

impl Clock {
    /// Counts a step, and says whether `deadline` is seen to have passed. Once it has, it always says so.
    #[inline]
    pub fn is_past(&mut self, deadline: Option<Instant>) -> bool {
        let Some(deadline) = deadline else { return false };
        if self.steps_left > 0 {
            self.steps_left -= 1;
            return false;
        }
        self.read(deadline)
    }

    #[cold]
    fn read(&mut self, deadline: Instant) -> bool {
        let now = Instant::now();
        let is_quick = self.last_reading.replace(now).is_some_and(|last| now - last < SHORT_GAP);
        self.stride = if is_quick && now < deadline { (2 * self.stride + 1).min(MOST_STEPS_PER_READING) } else { 0 };
        self.steps_left = self.stride;
        now >= deadline
    }
}
