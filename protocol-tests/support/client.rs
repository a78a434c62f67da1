//! A connection, as `nc` would make it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpStream};

use crate::retries::note_freeze;
use crate::{WAIT_LIMIT, assert_fits, fits};

pub struct Client(BufReader<TcpStream>);

impl Client {
    pub fn connect(address: &str) -> Self {
        let stream = TcpStream::connect(address).unwrap();
        stream.set_read_timeout(Some(WAIT_LIMIT)).unwrap();
        stream.set_nodelay(true).unwrap();
        Self(BufReader::new(stream))
    }

    pub fn send(&mut self, line: &str) {
        self.send_bytes(format!("{line}\n").as_bytes()).unwrap();
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) -> std::io::Result<()> {
        self.0.get_mut().write_all(bytes)
    }

    /// Has the kernel drop every packet that comes, as on a link that is cut.
    #[cfg(target_os = "linux")]
    pub fn lose_all_packets(&mut self) {
        const BPF_RETURN: u16 = 6;
        let keep_nothing = socket2::SockFilter::new(BPF_RETURN, 0, 0, 0);
        socket2::SockRef::from(self.0.get_ref())
            .attach_filter(&[keep_nothing])
            .unwrap();
    }

    pub fn end_input(&mut self) {
        self.0.get_ref().shutdown(Shutdown::Write).unwrap();
    }

    /// `None` when the server has closed.
    #[track_caller]
    pub fn line(&mut self) -> Option<String> {
        self.read_line().expect("the server answers")
    }

    fn read_line(&mut self) -> std::io::Result<Option<String>> {
        let mut line = String::new();
        self.0.read_line(&mut line)?;
        Ok(line.strip_suffix('\n').map(Into::into))
    }

    /// Checks the next line. `@info` lines are passed over unless one is expected.
    #[track_caller]
    pub fn expect(&mut self, pattern: &str) -> String {
        let (_, line) = self.find(pattern, |line| {
            pattern.starts_with("@info") || !line.starts_with("@info")
        });
        assert_fits(&line, pattern);
        line
    }

    /// Reads up to a line that fits.
    #[track_caller]
    pub fn until(&mut self, pattern: &str) -> String {
        self.find(pattern, |line| fits(pattern, line)).1
    }

    /// As [`Self::until`], but returns the lines before that one too.
    #[track_caller]
    pub fn read_up_to(&mut self, pattern: &str) -> String {
        let (mut lines, last) = self.find(pattern, |line| fits(pattern, line));
        lines.push(last);
        lines.join("\n") + "\n"
    }

    /// Returns the lines that it has passed over, and the one that is wanted.
    #[track_caller]
    fn find(&mut self, pattern: &str, is_wanted: impl Fn(&str) -> bool) -> (Vec<String>, String) {
        let mut passed = Vec::new();
        loop {
            let line = match self.read_line() {
                Ok(Some(line)) => line,
                Ok(None) => panic!("closed before {pattern:?}, after {passed:#?}"),
                Err(error) => panic!("no {pattern:?} ({error}), after {passed:#?}"),
            };
            let is_frozen = note_freeze(&line);
            if is_wanted(&line) {
                return (passed, line);
            }
            assert!(!is_frozen, "no {pattern:?} before {line:?}");
            passed.push(line);
        }
    }

    /// Everything until the server closes.
    pub fn rest(&mut self) -> String {
        let mut rest = String::new();
        self.0.read_to_string(&mut rest).expect("the server closes");
        rest
    }
}
