//! What Ctrl-C does to the input that is running.

use std::sync::{Mutex, Once};
use std::time::Duration;

use crate::base::{Interrupter, Severity, Stopwatch, locked};

static RESPONSE: Mutex<Option<Response>> = Mutex::new(None);

struct Response {
    interrupter: Interrupter,
    patience: Duration,
    since_first_press: Option<Stopwatch>,
}

/// Has Ctrl-C stop the work, and end the process if it is pressed again after `patience`. Until this is called it ends
/// the process as usual, which suits one that is waiting for its input.
pub fn catch(interrupter: Interrupter, patience: Duration) {
    static CAUGHT: Once = Once::new();
    *locked(&RESPONSE) = Some(Response { interrupter, patience, since_first_press: None });
    // If the handler cannot be set, Ctrl-C still stops the work, with the process.
    CAUGHT.call_once(|| _ = ctrlc::set_handler(press));
}

/// Answers Ctrl-C, whether it came as a signal or as a key.
pub fn press() {
    let Some(response) = &mut *locked(&RESPONSE) else { return };
    response.interrupter.interrupt();
    if response.since_first_press.get_or_insert_with(Stopwatch::start).elapsed() > response.patience {
        super::exit(Severity::Interrupted);
    }
}
