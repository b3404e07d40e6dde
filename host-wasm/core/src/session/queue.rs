//! An app's waiting db operations, and what has to be true before the next may run or be answered.

use std::collections::VecDeque;

use foldhash::HashSet;
use snug_schemas::text::Id;

use crate::{
    app_db::{Ahead, AppDb, Op, Outcome},
    hub::files::Want,
    platform::Clock,
    storage::Lock,
};

/// A tab that is frozen loses its apps to one that asks for them, and finds out only later. So a
/// session acts only within this long of having seen that it holds the lock, and a tab that steals
/// the lock waits this long before it reads the data.
pub const LEASE_MS: u32 = 2000;

pub struct DbQueue {
    // Dropped in this order, so that the next tab finds the files closed.
    pub db: AppDb,
    pub lock: Lock,
    pub file: String,
    pub lease_ends_at: f64,
    pub last_statement_at: f64,
    /// The app holds most of the free room, for a transaction or a large write.
    pub has_extra_room: bool,
    pub is_paused: bool,
    pub is_watched: bool,
    pub holds_still_until: f64,
    jobs: VecDeque<Job>,
    done: Vec<(Job, Outcome)>,
    ids: HashSet<Id>,
    bytes: usize,
    /// The first job found no room, and has one more try.
    is_retrying: bool,
    wants_room: Option<Want>,
}

pub struct Job {
    /// `None` if nobody is to be answered.
    pub request_id: Option<Id>,
    pub op: Op,
    pub bytes: usize,
}

pub enum Next {
    Rest,
    RenewLease,
    Answer(Vec<(Job, Outcome)>),
    ReserveRoom(Want),
    HoldStill,
    Run,
}

impl DbQueue {
    pub fn new(db: AppDb, lock: Lock, file: String) -> Self {
        Self {
            db,
            lock,
            file,
            lease_ends_at: 0.0,
            last_statement_at: 0.0,
            has_extra_room: false,
            is_paused: false,
            is_watched: false,
            holds_still_until: 0.0,
            jobs: VecDeque::new(),
            done: Vec::new(),
            ids: HashSet::default(),
            bytes: 0,
            is_retrying: false,
            wants_room: None,
        }
    }

    /// Gives the size of all waiting frames, or the job's id if that is in use.
    pub fn push(&mut self, job: Job) -> Result<usize, Id> {
        if let Some(id) = job.request_id.as_ref().filter(|&id| !self.ids.insert(id.clone())) {
            return Err(id.clone());
        }
        self.bytes += job.bytes;
        self.jobs.push_back(job);
        Ok(self.bytes)
    }

    /// For an app that is stopping, and would never see the answers.
    pub fn drop_reads(&mut self) {
        let mut is_first = self.is_retrying;
        self.jobs.retain(|job| std::mem::take(&mut is_first) || !job.op.is_read());
    }

    pub fn unanswered(&self) -> usize {
        self.jobs.len() + self.done.len()
    }

    pub fn next(&mut self, now: f64) -> Next {
        if self.is_paused || self.unanswered() == 0 {
            Next::Rest
        } else if now >= self.lease_ends_at {
            Next::RenewLease
        } else if !self.done.is_empty() {
            for (job, _) in &self.done {
                self.bytes -= job.bytes;
                job.request_id.as_ref().map(|id| self.ids.remove(id));
            }
            Next::Answer(std::mem::take(&mut self.done))
        } else if let Some(want) = self.wants_room.take() {
            Next::ReserveRoom(want)
        } else if now < self.holds_still_until {
            Next::HoldStill
        } else {
            Next::Run
        }
    }

    /// Runs one group.
    pub fn run(&mut self, clock: Clock, ahead: Ahead) {
        let was_in_transaction = self.db.in_transaction();
        let mut outcomes = self.db.run(self.jobs.iter().map(|job| &job.op), ahead);
        // Running out of room can end a transaction, so there the room is taken beforehand.
        let was_retrying = std::mem::take(&mut self.is_retrying) && outcomes.len() == 1;
        if !was_in_transaction && !was_retrying {
            self.is_retrying =
                outcomes.pop_if(|last| last.as_ref().is_err_and(|error| error.is_full())).is_some();
        }
        let has_begun = self.db.in_transaction() && !self.has_extra_room;
        self.wants_room = self.is_retrying.then_some(Want::All).or(has_begun.then_some(Want::Transaction));

        self.done.extend(self.jobs.drain(..outcomes.len()).zip(outcomes));
        if self.db.in_transaction() && self.done.iter().any(|(job, _)| matches!(job.op, Op::Exec { .. })) {
            self.last_statement_at = clock();
        }
    }
}
