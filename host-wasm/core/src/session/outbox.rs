//! Frames on their way to the app, gathered so that many answers cost one message.

use std::cell::RefCell;

use snug_schemas::{frames::*, json::to_text};

use crate::platform::Port;

/// One message of the app's can ask for answers that are many times its own size.
const HELD_BYTES: usize = 1 << 20;

pub struct Outbox {
    port: RefCell<Option<Box<dyn Port>>>,
    lines: RefCell<String>,
}

impl Outbox {
    pub fn new(port: Box<dyn Port>) -> Self {
        Self { port: RefCell::new(Some(port)), lines: RefCell::default() }
    }

    /// Holds a frame until the next [`Outbox::flush`].
    pub fn push(&self, frame: impl Into<Frame>) {
        let Some(mut line) = within_class(frame.into()) else { return };
        // JSON that was kept as written may span lines, but only where a space will do.
        if line.contains('\n') {
            line = line.replace('\n', " ");
        }
        if self.lines.borrow().len() > HELD_BYTES {
            self.flush();
        }
        let mut lines = self.lines.borrow_mut();
        if lines.is_empty() {
            *lines = line;
        } else {
            lines.extend(["\n", &line]);
        }
    }

    pub fn send(&self, frame: impl Into<Frame>) {
        self.push(frame);
        self.flush();
    }

    pub fn flush(&self) {
        self.post(&self.lines.take());
    }

    /// Sends a line that is no frame, after the frames that are held.
    pub fn send_line(&self, line: &str) {
        self.flush();
        self.post(line);
    }

    fn post(&self, lines: &str) {
        if let Some(port) = self.port.borrow().as_ref().filter(|_| !lines.is_empty()) {
            port.send(lines);
        }
    }

    /// Nothing is sent after this.
    pub fn close(&self) {
        self.flush();
        self.port.take();
    }
}

/// R6: an answer that is too large becomes an error, and anything else that is too large vanishes.
fn within_class(frame: Frame) -> Option<String> {
    let (line, kind) = (to_text(&frame), frame.kind());
    if line.len() <= kind.max_bytes() {
        return Some(line);
    }
    let error: Frame = match frame {
        Frame::AppResponse(AppResponse::Done(it)) => {
            AppResponse::terminal(it.request_id, Err(kind.oversize())).into()
        }
        Frame::DbResponse(DbResponse::Done(it)) => {
            DbResponse::new(it.request_id, Err(kind.oversize())).into()
        }
        Frame::NetResponse(NetResponse::Done(it)) => {
            NetResponse::failed(it.request_id, kind.oversize()).into()
        }
        _ => return None,
    };
    Some(to_text(&error))
}
