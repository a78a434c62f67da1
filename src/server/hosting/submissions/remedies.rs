//! What an author can do about a build or a trial whose sandbox is the likely cause of its end.

use crate::hosting::{Language, RunEnd, RunReport};
use crate::report::list;
use crate::server::hosting::slots::Slot;

/// A remedy that the sandbox itself has found is taken out of the report's stderr.
pub fn remedy(report: &mut RunReport, slot: &Slot) -> Option<String> {
    let from_sandbox = report.take_remedy();
    match report.end {
        RunEnd::Passed(_) => Some(
            "use less, counting all its processes together, or ask the organiser for more".into(),
        ),
        _ if from_sandbox.is_some() => from_sandbox,
        RunEnd::Exited(126 | 127) => Some(for_missing_program(&slot.languages())),
        _ => None,
    }
}

fn for_missing_program(languages: &[Language]) -> String {
    let mut remedy = "use only the server's programs and the files that you hand in. What a \
                      .gitignore names is left out unless git tracks it, so let --build make it"
        .to_owned();
    if !languages.is_empty() {
        remedy += &format!(". The server has {}", list(languages));
    }
    remedy
}
