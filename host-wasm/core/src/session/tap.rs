//! Copies an app's frames to the inspector, while that is open.

use std::rc::Rc;

use snug_schemas::{api::Event, model::FrameSeen, text::prefix};

use crate::{platform::Port, services::Services};

const FRAME_UNITS: usize = 16_384;
/// Of one message. The page keeps no more than this.
const FRAMES: usize = 500;

pub struct Tapped {
    pub port: Box<dyn Port>,
    pub services: Rc<Services>,
    pub app: String,
}

impl Port for Tapped {
    fn send(&self, lines: &str) {
        self.port.send(lines);
        copy(&self.services, &self.app, false, lines);
    }
}

pub fn is_inspected(services: &Services, app: &str) -> bool {
    services.inspected.borrow().iter().any(|inspected| inspected == app)
}

pub fn copy(services: &Services, app: &str, is_from_app: bool, lines: &str) {
    if !is_inspected(services, app) {
        return;
    }
    let (at, count) = (services.platform.now() as u64, lines.split('\n').count());
    for line in lines.split('\n').skip(count.saturating_sub(FRAMES)) {
        let (bytes, text) = (line.len() as u32, prefix(line, FRAME_UNITS).to_owned());
        services.platform.tell(Event::Frame(FrameSeen { app: app.to_owned(), is_from_app, at, bytes, text }));
    }
}
