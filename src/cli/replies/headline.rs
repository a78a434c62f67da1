//! Says in one line where a tournament stands, and what its organiser can do next.

use std::time::Duration;

use clap::ValueEnum;

use crate::report::{list, zoned_time};
use crate::tournament::{Headline, Phase, Plan, Stall};

pub fn describe_headline(headline: &Headline) -> String {
    let Plan {
        name, game, format, ..
    } = &headline.plan;
    let format = format.to_possible_value().unwrap_or("".into());
    let entrants = match headline.entrants {
        0 if headline.plan.hosted && headline.state == Phase::Open => {
            "every bot that is handed in".into()
        }
        1 => "1 entrant".into(),
        count => format!("{count} entrants"),
    };
    let mut text = format!(
        "{name} ({game}, {}, {entrants}) {}",
        format.get_name(),
        describe_state(headline)
    );
    if !headline.awaited_builds.is_empty() {
        text += &format!(
            " It waits for the builds of {}.",
            list(&headline.awaited_builds)
        );
    }
    text
}

fn describe_state(headline: &Headline) -> String {
    let Headline {
        plan,
        decided,
        open,
        ..
    } = headline;
    let name = &plan.name;
    let mut progress = format!("{decided} decided, {open} scheduled");
    if headline.set_aside > 0 {
        progress += &format!(", {} set aside for the organiser", headline.set_aside);
    }
    let start = format!("matchline tournament start {name}");
    if let Some(why) = &headline.unplayable {
        return format!(
            "cannot go on ({progress}): {why}. Restart the server with its game, or cancel it."
        );
    }
    match headline.state {
        Phase::Open => describe_open(headline),
        Phase::Running if let Some(round) = headline.held_round => format!(
            "is waiting: {progress}. To play round {round}, run: matchline tournament next {name}"
        ),
        Phase::Running if plan.hosted => format!("is running: {progress}."),
        Phase::Running => {
            let wait = humantime::format_duration(Duration::from_millis(plan.wait_ms));
            format!("is running: {progress}. The absent forfeit after {wait}.")
        }
        Phase::Paused if let Some(stall) = &headline.stalled => {
            let Stall {
                fixture,
                players,
                tries,
                why,
            } = stall;
            format!(
                "is paused: {progress}. Fixture {fixture} ({}) was aborted {tries} times ({why}). \
                 To try again, run: {start}",
                list(players)
            )
        }
        Phase::Paused if plan.hosted => format!("is paused: {progress}. To go on, run: {start}"),
        Phase::Paused => {
            format!("is paused: {progress}. When the entrants are connected, run: {start}")
        }
        Phase::Finished => "is finished.".into(),
        Phase::Cancelled => format!("was cancelled, with {decided} decided."),
    }
}

fn describe_open(headline: &Headline) -> String {
    let mut text = "is open for entries.".to_owned();
    if let Some(start_ms) = headline.expected_start_ms {
        text += &format!(" It starts at {}.", zoned_time(start_ms));
    } else if headline.plan.deadline_ms.is_some() && headline.missed_start.is_none() {
        text += &format!(
            " Its deadline does not start it. To have it start then, or at once if that has \
             passed, run: matchline tournament start {}",
            headline.plan.name
        );
    }
    if let Some(why) = &headline.missed_start {
        text += &format!(" It did not start at its set time: {why}.");
    }
    text
}

#[cfg(test)]
mod tests {
    use std::time::Instant;

    use super::*;
    use crate::tournament::{Format, Tournament};

    fn open_cup() -> Headline {
        let plan = Plan::new("cup".parse().unwrap(), "pentago", Format::Swiss);
        Tournament::create(plan, &Default::default(), Instant::now())
            .unwrap()
            .headline()
    }

    #[test]
    fn a_missed_start_is_told_with_its_cause() {
        let headline = Headline {
            missed_start: Some("it needs two entrants".into()),
            ..open_cup()
        };
        assert_eq!(
            describe_headline(&headline),
            "cup (pentago, swiss, 0 entrants) is open for entries. It did not start at its set \
             time: it needs two entrants."
        );
    }

    #[test]
    fn a_hosted_tournament_with_nobody_entered_is_for_every_bot() {
        let mut headline = open_cup();
        headline.plan.hosted = true;
        assert_eq!(
            describe_headline(&headline),
            "cup (pentago, swiss, every bot that is handed in) is open for entries."
        );
    }

    #[test]
    fn a_deadline_alone_does_not_start_a_tournament() {
        let mut headline = open_cup();
        headline.plan.deadline_ms = Some(0);
        assert!(describe_headline(&headline).ends_with(": matchline tournament start cup"));
        headline.expected_start_ms = Some(0);
        assert!(!describe_headline(&headline).contains("run:"));
    }

    #[test]
    fn a_stall_names_its_fixture_and_its_cause() {
        let stall = Stall {
            fixture: 0,
            players: vec!["ann".parse().unwrap(), "bob".parse().unwrap()],
            tries: 3,
            why: "server-error: it broke".into(),
        };
        let text = describe_headline(&Headline {
            state: Phase::Paused,
            stalled: Some(stall),
            ..open_cup()
        });
        assert!(
            text.contains("Fixture 0 (ann, bob) was aborted 3 times (server-error: it broke)"),
            "{text}"
        );
    }
}
