//! A transaction that ended without the app asking: it was left idle, or storage failed inside it.
//!
//! The app may go on as if it were still open. So its writes are refused until it has ended the
//! transaction itself or begun another, lest the second half be stored without the first.

use super::{
    Ahead, AppDb, DbError, Op, Outcome,
    exec::no_rows,
    sql_text::{Verb, savepoint},
};

pub struct Abandoned {
    reason: String,
    is_reported: bool,
}

impl AppDb {
    pub fn abandon(&mut self, cause: &str) -> Result<(), DbError> {
        let reason = format!("The app's open transaction was rolled back, because {cause}.");
        self.abandoned = Some(Abandoned { reason, is_reported: false });
        self.roll_back();
        self.settle_kv()
    }

    /// Gives the reason for a rollback once, for the user.
    pub fn unreported_rollback(&mut self) -> Option<String> {
        let abandoned = self.abandoned.as_mut().filter(|it| !it.is_reported)?;
        abandoned.is_reported = true;
        Some(abandoned.reason.clone())
    }

    /// Runs one operation in its own transaction, or in the app's.
    pub(super) fn run_alone(&mut self, op: &Op, ahead: Ahead) -> Outcome {
        if let Op::Exec { sql, .. } = op
            && let Some(outcome) = self.answer_for_lost_transaction(sql)
        {
            return outcome;
        }
        let was_in_transaction = self.in_transaction();
        // The last statement may have rolled back kv writes that were acknowledged.
        let outcome = self.settle_kv().and_then(|()| match op {
            Op::KvWrite(write) if was_in_transaction => self.write_kv_logged(write),
            _ => self.apply(op, ahead),
        });
        if was_in_transaction && !self.in_transaction() {
            match (op, &outcome) {
                // It asked for this, if only by `OR ROLLBACK`, or it knows that its commit failed.
                (_, Ok(_)) | (Op::Exec { .. }, Err(DbError::Sql(_))) => {}
                (Op::Exec { sql, .. }, _) if Verb::of(sql) == Verb::Commit => {}
                // A replay that fails here is tried again before the next operation.
                (_, Err(error)) => self.abandon(&error.to_string()).unwrap_or(()),
            }
        }
        outcome
    }

    /// `None` if the statement may run.
    fn answer_for_lost_transaction(&mut self, sql: &str) -> Option<Outcome> {
        let refusal = Err(DbError::Sql(self.abandoned.as_ref()?.reason.clone()));
        let name = savepoint(sql);
        let (is_over, answer) = match Verb::of(sql) {
            // An inner savepoint neither begins nor ends a transaction, and what came before it is gone.
            _ if name.is_some() && name != self.outer_savepoint => (false, Some(refusal)),
            Verb::Begin => (true, None),
            Verb::Commit => (true, Some(refusal)),
            Verb::Rollback => (name.is_none(), Some(Ok(no_rows()))),
            Verb::Other => (false, None),
            Verb::Rows if self.only_reads(sql) => (false, None),
            _ => (false, Some(refusal)),
        };
        self.abandoned.take_if(|_| is_over);
        answer
    }
}
