//! `db-request`: an app's operations wait in one queue, run in order, and are answered once committed.
//!
//! There is no cap of 8 here and no "busy" answer: hooks take any failed read for "nothing stored"
//! and write their default over the key.

use std::rc::Rc;

use futures::FutureExt;
use snug_schemas::{
    api::{Problem, ProblemCode, StopReason},
    frames::{DbResponse, Kind},
    text::Id,
};

use super::{
    Session,
    in_flight::duplicate,
    queue::{DbQueue, Job, LEASE_MS, Next},
    tap,
};
use crate::{
    app_db::{DbError, Op, Outcome},
    platform::Task,
    views::stop_message,
};

/// After this long, other apps in the tab get a turn.
const SLICE_MS: f64 = 50.0;
/// The size of the frames that may wait.
const QUEUE_BYTES: usize = 64 << 20;

impl Session {
    pub(super) fn queue_db(&self, request_id: Option<Id>, op: Op, bytes: usize) {
        match self.with_db(|queue| queue.push(Job { request_id, op, bytes })) {
            Some(Err(id)) => self.reject(Kind::DbRequest, Some(id), duplicate()),
            Some(Ok(waiting)) if waiting > QUEUE_BYTES => {
                self.fail("The app sent more than 64 MiB of database requests without waiting for answers.");
            }
            _ => {}
        }
    }

    /// Works on the queue for one slice of time, and sends whatever is ready to go.
    pub(super) fn run_db(self: &Rc<Self>) {
        let (platform, clock) = (&self.services.platform, self.services.platform.clock());
        let started_at = clock();
        let mut now = started_at;
        loop {
            match self.with_db(|queue| queue.next(now)).unwrap_or(Next::Rest) {
                Next::Rest => break,
                Next::RenewLease => self.pause(self.clone().renew_lease().boxed_local()),
                Next::ReserveRoom(want) => self.pause(self.clone().reserve_room(want).boxed_local()),
                Next::HoldStill => self.pause(platform.sleep(100)),
                Next::Run if now > started_at + SLICE_MS => self.pause(platform.sleep(0)),
                Next::Run => {
                    let send = |rows: &str| self.outbox.send_line(rows);
                    // The inspector shows whole frames.
                    let is_inspected = tap::is_inspected(&self.services, &self.app_id);
                    self.with_db(|queue| {
                        queue.run(clock, (!is_inspected).then_some(&send));
                        self.report_rollback(&mut queue.db);
                    });
                    now = clock();
                }
                Next::Answer(done) => {
                    done.into_iter().for_each(|(job, outcome)| self.answer(job, outcome));
                    self.outbox.flush();
                }
            }
        }
        self.outbox.flush();
        self.watch();
    }

    /// Nothing runs until `work` is done.
    pub(super) fn pause(self: &Rc<Self>, work: Task<()>) {
        self.with_db(|queue| queue.is_paused = true);
        let this = self.clone();
        self.spawn(async move {
            work.await;
            this.with_db(|queue| queue.is_paused = false);
            this.run_db();
        });
    }

    async fn renew_lease(self: Rc<Self>) {
        let asked_at = self.services.platform.now();
        let Some(is_held) = self.with_db(|queue| queue.lock.is_held()) else { return };
        if is_held.await {
            self.with_db(|queue| queue.lease_ends_at = asked_at + f64::from(LEASE_MS));
        } else {
            self.stop(Some((StopReason::TakenOver, stop_message(StopReason::TakenOver))));
        }
    }

    fn answer(&self, job: Job, outcome: Outcome) {
        match (&job.op, &outcome) {
            (Op::KvGet { .. }, Err(error)) if !matches!(error, DbError::NotJson) => {
                return self
                    .fail(&format!("The app was stopped, because its data could not be read: {error}"));
            }
            (Op::KvWrite(_) | Op::ClearLocalStorage, Err(error)) | (_, Err(error @ DbError::Storage(_))) => {
                self.report_unsaved(error);
            }
            _ => {}
        }
        if let Some(id) = job.request_id {
            self.outbox.push(DbResponse::new(id, outcome.map_err(Into::into)));
        }
    }

    pub(super) fn has_queued_db(&self) -> bool {
        self.with_db(|queue| queue.unanswered() > 0) == Some(true)
    }

    pub(super) fn report_unsaved(&self, cause: &dyn std::fmt::Display) {
        self.report(Problem::new(ProblemCode::NotSaved, format!("A change was not saved: {cause}")));
    }

    pub(super) fn with_db<T>(&self, work: impl FnOnce(&mut DbQueue) -> T) -> Option<T> {
        self.db.borrow_mut().as_mut().map(work)
    }
}
