//! The words for each kind of reply.

use std::io::Write;

use anyhow::anyhow;
use matchline_protocol::{Name, printable};

use super::headline::describe_headline;
use super::tournament::{describe_details, describe_effect, entry_commands};
use crate::hosting::NO_LANGUAGES;
use crate::report::{list, table};
use crate::server::organiser::{EntryPoint, Reply, Suspension};

const SEASON_STARTED: &str = "A new season has begun, and every ladder is empty. \
                              `matchline season list` shows the past ones.";

/// Fails for the replies that only their own commands can print.
pub fn describe_reply(reply: Reply) -> anyhow::Result<String> {
    Ok(match reply {
        Reply::TournamentCreated {
            details,
            entry_point,
            left_out,
        } => {
            if !left_out.is_empty() {
                writeln!(
                    std::io::stderr(),
                    "Players with an open extension are left out: {}. To have them in, clone it \
                     when that has ended.",
                    list(left_out)
                )?;
            }
            let offer = match entry_point {
                EntryPoint::JoinLink(_) => {
                    "The site offers them an adapter. One who has a link of her own joins by that.\n"
                }
                EntryPoint::OwnLink => {
                    "LINK is the link that signs each one in. The site offers them an adapter.\n"
                }
                EntryPoint::Lobby { .. } | EntryPoint::Tls { .. } => "",
            };
            format!(
                "Created. Entrants run:\n  {}\n{offer}\n{}",
                entry_commands(&details.headline.plan, &entry_point).join("\n  "),
                describe_details(&details)
            )
        }
        Reply::TournamentEdited(details) => describe_details(&details),
        Reply::TournamentStatus {
            details,
            attendance,
        } => {
            let mut parts = vec![describe_details(&details)];
            if !attendance.is_empty() {
                let rows = attendance
                    .into_iter()
                    .map(|(name, attendance)| vec![name.to_string(), attendance.label().into()]);
                parts.push(table(["entrant", "is"], rows));
            }
            parts.join("\n\n")
        }
        Reply::TournamentChanged { effect, headline } => {
            let mut lines = describe_effect(effect, &headline);
            lines.push(describe_headline(&headline));
            lines.join("\n")
        }
        Reply::PlayerToken(secret) | Reply::PlayerLink(secret) | Reply::WorkerToken(secret) => {
            secret
        }
        Reply::RoleSet {
            name,
            role,
            is_new: true,
        } => format!(
            "{name} is registered, with the role {}. `matchline player link {name}` prints a link \
             that signs in.",
            role.word()
        ),
        Reply::RoleSet { name, role, .. } => {
            format!(
                "Whoever has the token of {name} now has the role {}.",
                role.word()
            )
        }
        Reply::DisplayNamesSet {
            are_published: true,
        } => "Anyone who can see the site now sees the display names.".into(),
        Reply::DisplayNamesSet { .. } => {
            "Only staff and their owners see the display names.".into()
        }
        Reply::PlayersErased {
            neutral_names,
            earlier_databases,
        } => describe_erasure(&neutral_names, &earlier_databases),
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
        Reply::ClassImported { .. }
        | Reply::Preview(_)
        | Reply::SizeLimits(_)
        | Reply::VersionStored(_)
        | Reply::Verdict(_) => {
            return Err(unexpected_reply());
        }
    })
}

fn describe_erasure(neutral_names: &[Name], earlier_databases: &[String]) -> String {
    let mut text = format!(
        "Erased. The results stand under {}. Backups, sheets and the server's log are not changed.",
        list(neutral_names)
    );
    if !earlier_databases.is_empty() {
        text += &format!(
            "\nThe data folder also has earlier databases, which `restore` set aside. Delete them \
             too: {}.",
            list(earlier_databases)
        );
    }
    text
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
