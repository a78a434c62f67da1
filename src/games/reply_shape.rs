//! Replies of several lines: what a referee asks for, and gathering the lines into one reply.

use matchline_protocol::{LONGEST_LINE, Unreadable, VerbPhrase};

/// What a referee gets, and a journal keeps, in place of the lines of a reply that came too late.
pub const LATE_REPLY: &str = "null";

#[derive(Clone, Debug, PartialEq)]
pub struct ReplyShape {
    pub extent: Extent,
    pub keeps_last_only: bool,
    /// Whether blank lines count towards [`Extent::Lines`].
    pub counts_blank_lines: bool,
    pub line_bytes: usize,
    /// After this long, the match goes on without the reply.
    pub within_ms: Option<u64>,
    /// Whether it may use what is left of the time for starting.
    pub draws_on_startup: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Extent {
    /// This number of lines.
    Lines(usize),
    /// Up to and including the first line that begins with this word.
    UntilWord(String),
    /// Up to the next blank line, which is left out.
    UntilBlank,
}

pub struct Gatherer {
    shape: ReplyShape,
    kept: Vec<String>,
    kept_bytes: usize,
    lines_counted: usize,
}

enum ReplyState {
    Incomplete,
    Complete,
}

impl ReplyShape {
    /// Tells a person how to end the reply. `None` for the usual single line.
    pub fn instruction(&self) -> Option<String> {
        match &self.extent {
            Extent::Lines(1) => None,
            Extent::Lines(count) => Some(format!("Answer with {count} lines.")),
            Extent::UntilWord(word) => Some(format!(
                "End your answer with a line that starts with {word}."
            )),
            Extent::UntilBlank => Some("End your answer with an empty line.".into()),
        }
    }

    /// The lines of a whole reply that says nothing but `text`.
    pub fn filled_with(&self, text: &str) -> Vec<String> {
        match &self.extent {
            Extent::Lines(count) => vec![text.into(); *count],
            Extent::UntilWord(word) => vec![format!("{word} {text}")],
            Extent::UntilBlank => vec![text.into(), String::new()],
        }
    }

    /// The lines of a whole reply, of which the first is as long as it may be.
    pub fn longest(&self) -> Vec<String> {
        let word_bytes = match &self.extent {
            Extent::UntilWord(word) => word.len() + 1,
            _ => 0,
        };
        let text = "x".repeat(self.line_bytes.saturating_sub(word_bytes));
        match self.extent {
            // Only the first line is long, or the reply could exceed its limit and never reach the
            // referee.
            Extent::Lines(count) => [vec![text], vec!["x".into(); count - 1]].concat(),
            _ => self.filled_with(&text),
        }
    }

    /// The shortest line that fits this shape. It is a whole reply, unless lines are counted.
    pub fn emptiest(&self) -> String {
        match &self.extent {
            Extent::UntilWord(word) => word.clone(),
            _ => String::new(),
        }
    }
}

impl Gatherer {
    pub fn new(shape: ReplyShape) -> Self {
        Self {
            shape,
            kept: Vec::new(),
            kept_bytes: 0,
            lines_counted: 0,
        }
    }

    /// Returns the reply, as a JSON array of lines, once it is whole. After a reply or an error,
    /// the next line begins a new reply.
    pub fn add(&mut self, line: String) -> Result<Option<String>, VerbPhrase> {
        let outcome = match self.keep(line) {
            Ok(ReplyState::Incomplete) => return Ok(None),
            Ok(ReplyState::Complete) => {
                let reply = serde_json::to_string(&self.kept).expect("lines are plain data");
                Ok(Some(reply))
            }
            Err(why) => Err(why),
        };
        self.kept.clear();
        self.kept_bytes = 0;
        self.lines_counted = 0;
        outcome
    }

    fn keep(&mut self, line: String) -> Result<ReplyState, VerbPhrase> {
        check_line(&line, self.shape.line_bytes)?;
        let is_skipped = line.is_empty() && !self.shape.counts_blank_lines;
        let is_last = match &self.shape.extent {
            Extent::Lines(_) if is_skipped => return Ok(ReplyState::Incomplete),
            Extent::UntilBlank if line.is_empty() => return Ok(ReplyState::Complete),
            Extent::UntilBlank => false,
            Extent::Lines(count) => self.lines_counted + 1 == *count,
            Extent::UntilWord(word) => line.split_whitespace().next() == Some(word),
        };
        self.lines_counted += 1;
        if self.shape.keeps_last_only {
            self.kept.clear();
            self.kept_bytes = 0;
        }
        if self.kept_bytes + line.len() > LONGEST_LINE {
            return Err("sent a reply longer than 1 MiB".into());
        }
        self.kept_bytes += line.len() + 1;
        self.kept.push(line);
        if is_last {
            Ok(ReplyState::Complete)
        } else {
            Ok(ReplyState::Incomplete)
        }
    }
}

/// Fails if a bot's line may not be given to a game's program.
pub fn check_line(line: &str, most_bytes: usize) -> Result<(), VerbPhrase> {
    if line.len() > most_bytes || Unreadable::stands_for_long_line(line) {
        return Err(format!("sent a line longer than {most_bytes} bytes").into());
    }
    if line == Unreadable::NotUtf8.to_string() {
        return Err("sent a line that is not UTF-8".into());
    }
    // A referee that echoed such a line would be at fault, which would let a losing player get the
    // match aborted.
    if line.contains('\r') {
        return Err("sent a line with a carriage return inside it".into());
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gather(
        extent: Extent,
        keeps_last_only: bool,
        lines: &[&str],
    ) -> Vec<Result<String, VerbPhrase>> {
        let mut gatherer = Gatherer::new(ReplyShape {
            extent,
            keeps_last_only,
            counts_blank_lines: false,
            line_bytes: 4096,
            within_ms: None,
            draws_on_startup: false,
        });
        lines
            .iter()
            .filter_map(|&line| gatherer.add(line.into()).transpose())
            .collect()
    }

    #[test]
    fn each_shape_ends_where_it_should() {
        let lines = ["", "info go", "gone", "go on", "", "x"];
        let replies = |extent, last| {
            gather(extent, last, &lines)
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
                .join(" ")
        };
        assert_eq!(
            replies(Extent::Lines(2), false),
            r#"["info go","gone"] ["go on","x"]"#
        );
        assert_eq!(
            replies(Extent::UntilWord("go".into()), false),
            r#"["","info go","gone","go on"]"#
        );
        assert_eq!(
            replies(Extent::UntilWord("go".into()), true),
            r#"["go on"]"#
        );
        assert_eq!(
            replies(Extent::UntilBlank, false),
            r#"[] ["info go","gone","go on"]"#
        );
        assert_eq!(replies(Extent::UntilBlank, true), r#"[] ["go on"]"#);
    }

    #[test]
    fn only_what_is_kept_counts_towards_the_limit() {
        let long = "x".repeat(4096);
        let mut lines = vec![long.as_str(); 300];
        lines.push("");
        assert_eq!(
            gather(Extent::UntilBlank, false, &lines)[0],
            Err("sent a reply longer than 1 MiB".into())
        );
        assert_eq!(
            gather(Extent::UntilBlank, true, &lines),
            [Ok(format!(r#"["{long}"]"#))]
        );
    }

    #[test]
    fn a_line_that_could_not_be_read_is_no_reply() {
        for line in [
            "x".repeat(4097),
            Unreadable::TooLong(9).to_string(),
            Unreadable::NotUtf8.to_string(),
            "a\rb".into(),
        ] {
            assert!(
                gather(Extent::Lines(1), false, &[&line])[0].is_err(),
                "{line}"
            );
        }
    }
}
