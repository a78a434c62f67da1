//! The words for each kind of reply.

use anyhow::anyhow;
use matchline_protocol::printable;

use super::headline::describe_headline;
use super::tournament::{describe_details, describe_effect, entry_command};
use crate::hosting::NO_LANGUAGES;
use crate::report::table;
use crate::server::organiser::{Reply, Suspension};

const SEASON_STARTED: &str = "A new season has begun, and every ladder is empty. \
                              `matchline season list` shows the past ones.";

/// Fails for the replies that only their own commands can print.
pub fn describe_reply(reply: Reply) -> anyhow::Result<String> {
    Ok(match reply {
        Reply::TournamentCreated {
            details,
            entry_points,
        } => {
            let commands: Vec<_> = entry_points
                .iter()
                .map(|point| entry_command(&details.headline.plan, point))
                .collect();
            format!(
                "Created. Entrants run one of:\n  {}\n\n{}",
                commands.join("\n  "),
                describe_details(&details)
            )
        }
        Reply::TournamentEdited(details) => describe_details(&details),
        Reply::TournamentStatus {
            details,
            attendance,
        } => {
            let rows = attendance
                .into_iter()
                .map(|(name, attendance)| vec![name.to_string(), attendance.label().into()]);
            let entrants = table(["entrant", "is"], rows);
            format!("{}\n\n{entrants}", describe_details(&details))
        }
        Reply::TournamentChanged { effect, headline } => {
            let mut lines = describe_effect(effect, &headline.plan);
            lines.push(describe_headline(&headline));
            lines.join("\n")
        }
        Reply::PlayerToken(token) | Reply::WorkerToken(token) => token,
        Reply::Kicked(name) => format!("{name} is disconnected."),
        Reply::Banned {
            name,
            is_registered: true,
        } => format!("{name} is banned."),
        Reply::Banned { name, .. } => {
            format!("{name} is banned, though nobody has registered that name.")
        }
        Reply::Unbanned(name) => format!("{name} may log in again."),
        Reply::Suspensions(suspensions) => describe_suspensions(&suspensions),
        Reply::Released(name) => format!("{name} may play rated matches again."),
        Reply::RegistrationSet { open: true } => "Registration is open.".into(),
        Reply::RegistrationSet { open: false } => "Registration is closed.".into(),
        Reply::Languages(languages) if languages.is_empty() => NO_LANGUAGES.into(),
        Reply::Languages(languages) => {
            let lines: Vec<_> = languages
                .iter()
                .map(|it| printable(&it.to_string()).into_owned())
                .collect();
            lines.join("\n")
        }
        Reply::SeasonStarted => SEASON_STARTED.into(),
        Reply::HostedBotSet {
            game,
            name,
            is_disabled: true,
        } => format!(
            "{name}'s {game} bot is disabled. It plays on only in tournaments that have started."
        ),
        Reply::HostedBotSet { game, name, .. } => format!("{name}'s {game} bot is enabled."),
        Reply::ClassImported(_)
        | Reply::Preview(_)
        | Reply::SizeLimits(_)
        | Reply::Submitted(_) => {
            return Err(unexpected_reply());
        }
    })
}

fn describe_suspensions(suspensions: &[Suspension]) -> String {
    if suspensions.is_empty() {
        return "Nobody is suspended.".into();
    }
    let mut rows = Vec::new();
    for Suspension { name, acts } in suspensions {
        for act in acts {
            rows.push(vec![
                name.to_string(),
                act.game.clone(),
                act.match_id.to_string(),
                act.act.to_string(),
            ]);
        }
    }
    format!(
        "{}\n\n`matchline replay MATCH` shows the referee's error, and `matchline player release \
         NAME` ends a suspension.",
        table(
            ["player", "game", "match", "before the referee failed"],
            rows
        )
    )
}

pub fn unexpected_reply() -> anyhow::Error {
    anyhow!("the server's reply does not fit the order; use the server's own release of matchline")
}
