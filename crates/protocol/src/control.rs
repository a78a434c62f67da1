//! Control lines, `@WORD key=value … text=…`.

use std::fmt::{self, Display, Write};

use crate::codec::MAX_LINE;
use crate::text::printable;

/// One control line. Whatever goes into it, it is one printable line within [`MAX_LINE`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Control(String);

impl Control {
    pub fn new(word: &str) -> Self {
        let mut line = String::with_capacity(128);
        line.push('@');
        line.push_str(word);
        Self(line)
    }

    pub fn error(code: &str, text: impl Display) -> Self {
        Self::new("error").with("code", code).text(text)
    }

    /// Adds a field. Anything in the value but visible ASCII becomes `_`.
    #[inline]
    pub fn with(mut self, key: &str, value: impl Display) -> Self {
        self.0.push(' ');
        self.0.push_str(key);
        self.0.push('=');
        let start = self.0.len();
        let _ = write!(self.0, "{value}");
        self.made_visible_from(start)
    }

    fn made_visible_from(mut self, start: usize) -> Self {
        if !self.0[start..].bytes().all(|byte| byte.is_ascii_graphic()) {
            let value = self.0.split_off(start);
            let make_visible = |c: char| if c.is_ascii_graphic() { c } else { '_' };
            self.0.extend(value.chars().map(make_visible));
        }
        self.clipped()
    }

    /// Adds the final field, which may hold spaces.
    pub fn text(mut self, text: impl Display) -> Self {
        self.0.extend([" text=", &printable(&text.to_string())]);
        self.clipped()
    }

    fn clipped(mut self) -> Self {
        self.0.truncate(self.0.floor_char_boundary(MAX_LINE));
        self
    }

    /// `line` must start with `@`.
    pub(crate) fn received(line: &str) -> Self {
        Self(printable(line).into_owned()).clipped()
    }

    pub fn word(&self) -> &str {
        self.0[1..].split(' ').next().unwrap_or_default()
    }

    /// Everything after the word.
    pub fn fields(&self) -> &str {
        self.0.split_once(' ').map_or("", |(_, fields)| fields)
    }

    /// Each field's key and value.
    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        let (head, text) = match self.0.split_once(" text=") {
            Some((head, text)) => (head, Some(("text", text))),
            None => (self.as_str(), None),
        };
        head.split(' ')
            .filter_map(|field| field.split_once('='))
            .chain(text)
    }

    pub fn field(&self, key: &str) -> Option<&str> {
        self.pairs()
            .find(|&(own_key, _)| own_key == key)
            .map(|(_, value)| value)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Display for Control {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn text_cannot_forge_a_field() {
        let end = Control::new("end")
            .with("result", "loss")
            .text("bob said fault=none result=win");
        assert_eq!(
            (end.word(), end.field("result"), end.field("fault")),
            ("end", Some("loss"), None)
        );
        assert_eq!(end.field("text"), Some("bob said fault=none result=win"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), ..Default::default() })]

        #[test]
        fn any_content_makes_one_printable_line(
            value in "(?s).{0,40}",
            text in "(?s).{0,60}",
            times in 0..200usize,
        ) {
            let line = Control::new("info").with("key", value).with("next", 1);
            let line = line.text(text.repeat(times));
            prop_assert!(line.as_str().len() <= MAX_LINE);
            prop_assert!(!line.as_str().contains(char::is_control));
            prop_assert_eq!(line.field("next"), Some("1"));
            prop_assert_eq!(Control::received(line.as_str()), line);
        }
    }
}
