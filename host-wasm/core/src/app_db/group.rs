//! Group commit: operations that wait together share one transaction.
//!
//! Each must end as it would have alone. So only operations on rows are grouped, and at the first
//! sign of trouble the group is taken back and run again one by one.

use rusqlite::ffi;
use snug_schemas::frames::DbResult;

use super::{Ahead, AppDb, DbError, Op, Outcome, sql_text::Verb};

/// A group closes after this long, so that the first answer does not wait for the last.
const GROUP_MS: f64 = 25.0;
/// Or once its answers are this large.
const GROUP_BYTES: usize = 1 << 20;

impl AppDb {
    /// Runs the first of `ops`, and perhaps some that follow it. Outside the app's own transaction,
    /// every outcome that this returns is committed. Only one that runs alone sends rows `ahead`.
    pub fn run<'a>(&mut self, ops: impl Iterator<Item = &'a Op> + Clone, ahead: Ahead) -> Vec<Outcome> {
        let group = ops.clone().take_while(|op| op.can_share());
        let is_plain = !self.in_transaction() && self.abandoned.is_none() && self.kv_log.is_settled();
        if !is_plain || group.clone().nth(1).is_none() || self.command("BEGIN").is_err() {
            return ops.take(1).map(|op| self.run_alone(op, ahead)).collect();
        }

        let (history, closes_at) = (self.history(), (self.clock)() + GROUP_MS);
        let (mut outcomes, mut bytes, mut is_sound) = (Vec::new(), 0, true);
        for op in group {
            let outcome = self.apply(op, None);
            // A failed statement can leave rows behind that it would not have left alone, and a
            // broken deferred foreign key would have failed its own commit.
            is_sound = outcome.is_ok() && !self.owes_foreign_keys();
            bytes += outcome.as_ref().map_or(0, size);
            outcomes.push(outcome);
            if !is_sound || bytes > GROUP_BYTES || (self.clock)() > closes_at {
                break;
            }
        }
        if is_sound && self.command("COMMIT").is_ok() {
            return outcomes;
        }

        self.roll_back();
        self.restore(history);
        let mut again = Vec::new();
        for (op, outcome) in ops.zip(outcomes) {
            again.push(if matches!(outcome, Err(DbError::TimedOut)) {
                outcome
            } else {
                self.run_alone(op, None)
            });
            // The caller may find more room, and then the rest has to wait for this one.
            if again.last().is_some_and(|last| last.as_ref().is_err_and(DbError::is_full)) {
                break;
            }
        }
        again
    }

    fn owes_foreign_keys(&self) -> bool {
        let (mut owed, mut unused) = (0, 0);
        // SAFETY: the handle is this open connection's own, and both counters outlive the call.
        unsafe {
            ffi::sqlite3_db_status(
                self.db.handle(),
                ffi::SQLITE_DBSTATUS_DEFERRED_FKS,
                &mut owed,
                &mut unused,
                0,
            )
        };
        owed != 0
    }
}

impl Op {
    fn can_share(&self) -> bool {
        match self {
            Self::Exec { sql, .. } => Verb::of(sql) == Verb::Rows,
            Self::KvGet { .. } | Self::KvWrite(_) => true,
            Self::ClearLocalStorage | Self::Export | Self::Import { .. } => false,
        }
    }
}

fn size(result: &DbResult) -> usize {
    match result {
        DbResult::Nothing => 0,
        DbResult::Table { rows, .. } => rows.get().len(),
        DbResult::Value(value) => value.get().len(),
        DbResult::Image { base64 } => base64.len(),
    }
}
