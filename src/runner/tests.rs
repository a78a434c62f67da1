//! The runner's deadlines, in virtual time: `sleep` lets time pass, and `advance` is a stall of the
//! whole process.

use std::collections::VecDeque;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use matchline_protocol::Name;
use tokio::time::{advance, sleep};

use super::*;
use crate::games::{self, Fault, Rules, Settings, Table};
use crate::uptime::{Alarm, Uptime};

/// Answers each prompt after its own pause, and is silent when it has no answers left.
struct Scripted {
    uptime: Uptime,
    answers: VecDeque<(Duration, &'static str)>,
    answer_at: Option<Instant>,
    alarm: Alarm,
    /// The seat is cut off for this long, from its first prompt on.
    outage: Duration,
    first_prompt: Option<Instant>,
    gives_up_on_stalls: bool,
    warnings: Vec<&'static str>,
}

impl Scripted {
    fn new(uptime: &Uptime, answers: &[(u64, &'static str)]) -> Self {
        Self {
            uptime: uptime.clone(),
            answers: answers
                .iter()
                .map(|&(pause, line)| (ms(pause), line))
                .collect(),
            answer_at: None,
            alarm: Alarm::new(),
            outage: Duration::ZERO,
            first_prompt: None,
            gives_up_on_stalls: false,
            warnings: Vec::new(),
        }
    }
}

impl Seat for Scripted {
    fn send(&mut self, _lines: &str, prompted: bool) {
        if prompted {
            let now = self.uptime.now();
            self.first_prompt.get_or_insert(now);
            self.answer_at = self.answers.front().map(|&(pause, _)| now + pause);
        }
    }

    fn poll(&mut self, cx: &mut Context<'_>, asked: bool, now: Instant) -> Poll<Input> {
        let Some(answer_at) = self.answer_at.filter(|_| asked) else {
            return Poll::Pending;
        };
        self.alarm
            .poll(cx, answer_at, now)
            .map(|()| Input::Line(self.answers.pop_front().unwrap().1.into()))
    }

    fn notify(&mut self, notice: Notice<'_>) {
        if let Notice::Warning { kind, .. } = notice {
            self.warnings.push(kind);
        }
    }

    fn excused(&mut self, now: Instant) -> Duration {
        self.first_prompt
            .map_or(Duration::ZERO, |since| (now - since).min(self.outage))
    }

    fn may_be_lost_to(&self, _stall: Instant, _now: Instant) -> bool {
        self.gives_up_on_stalls
    }
}

fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// A game of Pentago with 4,500 ms for each, against a seat that never answers. Also returns the
/// first seat's charges.
async fn play(first: &mut Scripted, meanwhile: impl Future<Output = Abort>) -> (Played, Vec<u64>) {
    let settings = Settings::parse(["time=4500", "startup=0"]).unwrap();
    let rules = Rules::new(games::built_in("pentago").unwrap(), settings).unwrap();
    let players = [Name::resembling("p", 1), Name::resembling("p", 2)];
    let mut table = Table::new(&rules, &players, 0);
    let uptime = first.uptime.clone();
    let mut second = Scripted::new(&uptime, &[]);
    let journal = Journal::default();
    let seats: Vec<&mut dyn Seat> = vec![first, &mut second];
    let mut runner = Runner::new(&mut table, rules.clock, seats, &journal, &uptime);
    let played = runner.play_unless(meanwhile).await;
    let text = journal.text();
    let own_entries = Entry::read_all(&text)
        .flatten()
        .filter(|entry| entry.seat == 0);
    (played, own_entries.map(|entry| entry.charged_ms).collect())
}

fn faults(played: &Played) -> Vec<Option<Fault>> {
    played
        .outcome
        .placings
        .iter()
        .map(|placing| placing.fault)
        .collect()
}

/// Stalls the process for half a minute, one second into the match.
fn stall_soon() {
    tokio::spawn(async {
        sleep(ms(1000)).await;
        advance(ms(30_000)).await;
    });
}

#[tokio::test(start_paused = true)]
async fn a_reply_just_in_time_stands_and_one_just_too_late_is_a_timeout() {
    let uptime = Uptime::in_virtual_time();
    let mut punctual = Scripted::new(&uptime, &[(4499, "0 0 3 1")]);
    let (played, charges) = play(&mut punctual, std::future::pending()).await;
    assert_eq!(
        (faults(&played), charges),
        (vec![None, Some(Fault::Timeout)], vec![4499])
    );
    assert_eq!(punctual.warnings, ["overdue"]);

    let mut late = Scripted::new(&uptime, &[(4505, "0 0 3 1")]);
    let (played, charges) = play(&mut late, std::future::pending()).await;
    assert_eq!(
        (faults(&played), charges),
        (vec![Some(Fault::Timeout), None], vec![4500])
    );
}

#[tokio::test(start_paused = true)]
async fn a_stall_is_charged_to_nobody() {
    let mut seat = Scripted::new(&Uptime::in_virtual_time(), &[(2000, "0 0 3 1")]);
    stall_soon();
    let (played, charges) = play(&mut seat, std::future::pending()).await;
    assert_eq!(
        (faults(&played), charges),
        (vec![None, Some(Fault::Timeout)], vec![2000])
    );
}

#[tokio::test(start_paused = true)]
async fn a_seat_that_a_stall_drove_away_is_not_blamed() {
    let uptime = Uptime::in_virtual_time();
    let impatient = || Scripted {
        gives_up_on_stalls: true,
        ..Scripted::new(&uptime, &[])
    };
    let (played, _) = play(&mut impatient(), std::future::pending()).await;
    assert_eq!(played.outcome.reason, "timeout");

    stall_soon();
    let (played, _) = play(&mut impatient(), std::future::pending()).await;
    assert_eq!(played.outcome, Abort::Stall.outcome(2));
}

#[tokio::test(start_paused = true)]
async fn an_outage_moves_the_deadline_by_its_length_and_no_more() {
    let uptime = Uptime::in_virtual_time();
    for (pause, fault) in [(7400, None), (7600, Some(Fault::Timeout))] {
        let mut seat = Scripted {
            outage: ms(3000),
            ..Scripted::new(&uptime, &[(pause, "0 0 3 1")])
        };
        let (played, _) = play(&mut seat, std::future::pending()).await;
        assert_eq!(faults(&played)[0], fault, "after {pause} ms");
    }
}

#[tokio::test(start_paused = true)]
async fn an_abort_ends_the_match_and_keeps_the_time_used() {
    let mut seat = Scripted::new(&Uptime::in_virtual_time(), &[(700, "0 0 3 1")]);
    let shutdown = async {
        sleep(ms(1000)).await;
        Abort::Shutdown
    };
    let (played, _) = play(&mut seat, shutdown).await;
    assert_eq!(
        (played.outcome, played.used[0]),
        (Abort::Shutdown.outcome(2), ms(700))
    );
}
