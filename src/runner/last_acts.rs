//! Finds who may have made a referee's program fail.

use matchline_protocol::{VerbPhrase, quote};

use super::journal::{Entry, EntryKind};
use crate::games::LATE_REPLY;

/// The seats that replied or had a fault in the latest round in which any did, and what each did.
pub fn last_acts(journal: &str) -> Vec<(usize, VerbPhrase)> {
    let mut acts = Vec::new();
    for entry in Entry::read_all(journal).flatten().rev() {
        let act = match entry.kind {
            EntryKind::Step(_) if !acts.is_empty() => break,
            EntryKind::Forfeit(_, detail) => detail.into(),
            EntryKind::Reply(LATE_REPLY) => "was late".into(),
            EntryKind::Reply(reply) => {
                let lines: Vec<String> = serde_json::from_str(reply).unwrap_or_default();
                format!("sent {}", quote(&lines.join("\n"))).into()
            }
            _ => continue,
        };
        // A seat that replied and then dropped out is named once, for its reply.
        acts.retain(|&(seat, _)| seat != entry.seat);
        acts.push((entry.seat, act));
    }
    acts.sort_by_key(|&(seat, _)| seat);
    acts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_latest_round_counts() {
        let acts = |journal: &str| {
            let acts = last_acts(journal).into_iter();
            acts.map(|(seat, act)| format!("{seat} {act}"))
                .collect::<Vec<_>>()
        };
        assert!(acts("0 0 ={}\n").is_empty());
        let journal = "0 0 ={}\n0 1 >[\"3\"]\n0 0 ={}\n2 0 !resign resigned\n1 9 >[\"inf\"]\n";
        assert_eq!(acts(journal), ["1 sent \"inf\"", "2 resigned"]);
        assert_eq!(acts(&format!("{journal}0 0 ={{}}\n")), acts(journal));
    }
}
