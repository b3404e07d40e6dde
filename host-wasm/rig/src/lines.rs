//! Reads what the host sends to an app, as the prelude does.

use std::{cell::RefCell, rc::Rc};

use snug_core::platform::Port;
use snug_schemas::{frames, transport::NO_ROWS_AHEAD};

#[derive(Clone, Default)]
pub struct Inbox(pub Rc<RefCell<Lines>>);

impl Inbox {
    /// The frames that have come since the last call, as JSON.
    pub fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.borrow_mut().frames)
    }
}

impl Port for Inbox {
    fn send(&self, message: &str) {
        // These apps never answer a request to settle.
        message.split('\n').filter(|line| *line != "!").for_each(|line| self.0.borrow_mut().read(line));
    }
}

#[derive(Default)]
pub struct Lines {
    /// Each row is followed by a comma.
    rows_ahead: String,
    /// How many times rows have come ahead of their frame.
    pub pieces: usize,
    pub frames: Vec<String>,
}

impl Lines {
    fn read(&mut self, line: &str) {
        const ROWS: &str = r#""rows":["#;
        if line == NO_ROWS_AHEAD {
            self.rows_ahead.clear();
        } else if let Some(rows) = line.strip_prefix('[') {
            self.rows_ahead.extend([rows.strip_suffix(']').unwrap(), ","]);
            self.pieces += 1;
        } else {
            let frame = match line.split_once(ROWS) {
                Some((head, rest)) => [head, ROWS, &std::mem::take(&mut self.rows_ahead), rest].concat(),
                None => line.to_owned(),
            };
            assert!(frames::parse(&frame).is_ok(), "the host sent an invalid frame: {frame:.300}");
            self.frames.push(frame);
        }
    }
}
