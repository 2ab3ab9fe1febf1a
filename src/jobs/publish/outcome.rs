//! Pure: the outcome to record for a write that the site did not report as stored.

use crate::io::wordpress::WriteResult;
use crate::model::ledger::{Fate, Kind, Operation};

pub const CHANGED: &str = "the post on the site is not as recorded";

/// The fate and its reason. `None` for a result that proves the write applied.
pub fn of_failure(result: &WriteResult, operation: &Operation) -> Option<(Fate, String)> {
    Some(match result {
        WriteResult::Stored(_) => return None,
        WriteResult::TermExists(_) if operation.kind == Kind::Term => return None,
        WriteResult::TermExists(_) => (Fate::Unknown, "400 term_exists".to_owned()),
        WriteResult::RefusedForNow { why, .. } | WriteResult::Unauthorized(why) => {
            (Fate::RefusedForNow, why.clone())
        }
        WriteResult::TooLarge(why) => (Fate::RejectedForGood, format!("too large for the site: {why}")),
        WriteResult::Bystander => (Fate::NotSent, "a firewall refused its batch for another post".to_owned()),
        WriteResult::RejectedForGood(why) => (Fate::RejectedForGood, why.clone()),
        WriteResult::Outdated => (Fate::RefusedForNow, CHANGED.to_owned()),
        WriteResult::KeyClosed => (Fate::Closed, "another run closed its key".to_owned()),
        // WordPress has finished with the request, and any meta that it did store will match the file.
        WriteResult::ErrorAfterWrite(why) if operation.is_meta_only() => (Fate::RejectedForGood, why.clone()),
        WriteResult::ErrorAfterWrite(why) | WriteResult::Unknown(why) => (Fate::Unknown, why.clone()),
    })
}

#[cfg(test)]
mod tests {
    use super::WriteResult::*;
    use super::*;
    use crate::model::ids::RowId;
    use crate::model::testing::operation;

    #[test]
    fn only_a_proof_that_nothing_was_written_allows_another_attempt() {
        let why = String::new;
        for (result, kind, sent, expected) in [
            (Unknown(why()), Kind::Create, "title=a", Some(Fate::Unknown)),
            (ErrorAfterWrite(why()), Kind::Create, "title=a", Some(Fate::Unknown)),
            (ErrorAfterWrite(why()), Kind::Update, "title=a", Some(Fate::Unknown)),
            (ErrorAfterWrite(why()), Kind::Update, "meta.a=1", Some(Fate::RejectedForGood)),
            (TermExists(RowId(4)), Kind::Create, "title=a", Some(Fate::Unknown)),
            (TermExists(RowId(4)), Kind::Term, "", None),
            (
                RefusedForNow { why: why(), retry_after: None },
                Kind::Create,
                "title=a",
                Some(Fate::RefusedForNow),
            ),
            (Unauthorized(why()), Kind::Create, "title=a", Some(Fate::RefusedForNow)),
            (Outdated, Kind::Update, "title=a", Some(Fate::RefusedForNow)),
            (RejectedForGood(why()), Kind::Create, "title=a", Some(Fate::RejectedForGood)),
            (TooLarge(why()), Kind::Upload, "", Some(Fate::RejectedForGood)),
            (Bystander, Kind::Create, "title=a", Some(Fate::NotSent)),
            (KeyClosed, Kind::Create, "title=a", Some(Fate::Closed)),
        ] {
            let fate = of_failure(&result, &operation(kind, sent)).map(|(fate, _)| fate);
            assert_eq!(fate, expected, "{result:?} to {kind:?} of {sent}");
        }
    }
}
