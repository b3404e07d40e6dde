//! Reads what the host sends to an app, as the prelude does.

use std::{cell::RefCell, rc::Rc};

use serde_json::Value;
use snug_core::platform::Port;
use snug_schemas::{frames, transport::NO_ROWS_AHEAD};

#[derive(Clone, Default)]
pub struct Inbox(pub Rc<RefCell<Lines>>);

impl Inbox {
    /// The frames that have come since the last call.
    pub fn take(&self) -> Vec<Value> {
        std::mem::take(&mut self.0.borrow_mut().frames)
    }
}

impl Port for Inbox {
    fn send(&self, message: &str) {
        self.0.borrow_mut().read(message);
    }
}

#[derive(Default)]
pub struct Lines {
    rows_ahead: Vec<Value>,
    /// How many times rows have come ahead of their frame.
    pub pieces: usize,
    pub frames: Vec<Value>,
}

impl Lines {
    fn read(&mut self, message: &str) {
        // These apps never answer a request to settle.
        for line in message.split('\n').filter(|line| *line != "!") {
            if line == NO_ROWS_AHEAD {
                self.rows_ahead.clear();
            } else if line.starts_with('[') {
                self.rows_ahead.extend(serde_json::from_str::<Vec<Value>>(line).unwrap());
                self.pieces += 1;
            } else {
                assert!(frames::parse(line).is_ok(), "the host sent an invalid frame: {line:.300}");
                let mut frame: Value = serde_json::from_str(line).unwrap();
                if let Some(Value::Array(rows)) = frame.get_mut("rows") {
                    rows.splice(..0, self.rows_ahead.drain(..));
                }
                self.frames.push(frame);
            }
        }
    }
}
