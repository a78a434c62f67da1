//! Tells an author where a version will play, and which tournaments it has missed.

use matchline_protocol::{Control, Name};
use serde::{Deserialize, Serialize};

use crate::hosting::Version;
use crate::report::{list, zoned_time};
use crate::server::services::Services;
use crate::tournament::{HandIn, HandInEffect};

/// This many of the earlier tournaments are named in one remark.
const MOST_EARLIER: usize = 50;

#[derive(Default, Serialize, Deserialize)]
pub struct Notices {
    pub tournaments: Vec<TournamentNotice>,
    /// Sentences for the author, which programs need not read.
    pub remarks: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct TournamentNotice {
    pub tournament: Name,
    pub effect: HandInEffect,
}

/// Covers each hosted tournament of the version's game. A baseline is in none by itself.
pub async fn notices(services: &Services, version: &Version) -> anyhow::Result<Notices> {
    let flags = services.versions.flags(&version.game, &version.name);
    let mut notices = Notices::default();
    if services
        .coordinator
        .is_suspended(&version.name, &version.game)
    {
        notices.remarks.push(format!(
            "{} is suspended from the ladder, since its replies made the referee fail. A new \
             version does not lift that; ask the organiser.",
            version.name
        ));
    }
    if flags.is_baseline {
        return Ok(notices);
    }
    let tournaments = services.coordinator.hosted_tournaments(&version.game);
    let earlier = tournaments.earlier;
    for handle in tournaments.current {
        let hand_in = HandIn {
            name: version.name.clone(),
            version: version.number,
            submitted_ms: version.submitted_ms,
            is_ready: version.built.is_some(),
            is_disabled: flags.is_disabled,
        };
        let effect = handle
            .change(move |tournament, _| Ok(tournament.effect_of_hand_in(&hand_in)))
            .await?;
        notices
            .tournaments
            .extend(effect.map(|effect| TournamentNotice {
                tournament: handle.name,
                effect,
            }));
    }
    if !earlier.is_empty() {
        let more = if earlier.len() > MOST_EARLIER {
            ", and more"
        } else {
            ""
        };
        notices.remarks.push(format!(
            "It has also MISSED these, which are finished: {}{more}.",
            list(earlier.iter().take(MOST_EARLIER))
        ));
    }
    Ok(notices)
}

impl TournamentNotice {
    pub fn line(&self) -> Control {
        let counts = matches!(
            self.effect,
            HandInEffect::Counts { .. } | HandInEffect::Plays
        );
        Control::new("info")
            .with("tournament", &self.tournament)
            .with("counts", counts)
            .text(self.sentence())
    }

    pub fn sentence(&self) -> String {
        let name = &self.tournament;
        let not_because =
            |why: &str| format!("This version does NOT count for the tournament {name}: {why}.");
        let missed = |why: String| {
            format!(
                "This version has MISSED the tournament {name}, {why}. Only its organiser can \
                 give an extension."
            )
        };
        match self.effect {
            HandInEffect::Counts { deadline_ms } => format!(
                "This version counts for the tournament {name}, unless a later one is handed in \
                 by {}.",
                deadline_ms.map_or("its start".into(), zoned_time)
            ),
            HandInEffect::Plays => format!(
                "This version counts for the tournament {name}, and can no longer be replaced \
                 there."
            ),
            HandInEffect::AfterDeadline { deadline_ms } => {
                missed(format!("whose deadline was {}", zoned_time(deadline_ms)))
            }
            HandInEffect::TooLate {
                playing: Some(version),
            } => missed(format!("which has version {version}")),
            HandInEffect::TooLate { playing: None } => {
                missed("which has no version of this bot".into())
            }
            HandInEffect::Failed {
                deadline_ms: Some(deadline_ms),
            } if deadline_ms < jiff::Timestamp::now().as_millisecond() => not_because(
                "it failed, and the deadline has passed. Any earlier version that passed counts",
            ),
            HandInEffect::Failed { deadline_ms } => not_because(&format!(
                "it failed. Hand in one that passes by {}",
                deadline_ms.map_or("the start".into(), zoned_time)
            )),
            HandInEffect::NotEntered => not_because("the organiser has not entered this player"),
            HandInEffect::Disabled => not_because("the organiser has disabled this bot"),
        }
    }
}
