//! An order as the log of staff's orders keeps it: much as it would be typed, with no secret and
//! nothing of a class list.

use anyhow::bail;
use clap::ValueEnum;
use matchline_protocol::Name;

use super::orders::{Order, PlayerOrder, TournamentOrder};
use super::rights::Author;
use crate::server::services::Services;
use crate::store::{Change, StaffOrder};
use crate::tournament::{Format, PlanChanges, Reopening, TimeSetting};

/// Logs an order that has been carried out. Ready when the entry is stored, and with it all that
/// the order changed.
pub async fn store(services: &Services, author: &Author, words: Vec<String>) -> anyhow::Result<()> {
    let mut receipt = services.store.submit(Change::StaffOrder(StaffOrder {
        unix_ms: jiff::Timestamp::now().as_millisecond(),
        author: author.identity().map(|identity| identity.name.clone()),
        words,
    }));
    if let Err(why) = receipt.stored_or_stuck().await {
        bail!("{why}. The order is in effect, but a restart would undo it");
    }
    Ok(())
}

/// The line is split at its spaces, which no name has.
pub fn words(order: &Order) -> Vec<String> {
    line(order).split_whitespace().map(Into::into).collect()
}

fn line(order: &Order) -> String {
    let either = |is_first: &bool, first, second| if *is_first { first } else { second };
    match order {
        Order::CreateTournament {
            name,
            game,
            format,
            options,
        } => {
            let options = PlanChanges {
                format: options.format.or(Some(*format)),
                ..options.clone()
            };
            format!("tournament create {name} --game {game} {}", flags(&options))
        }
        Order::Tournament(name, order) => {
            let (verb, arguments) = tournament_words(order);
            format!("tournament {verb} {name} {arguments}")
        }
        Order::Player(name, order) => match order {
            PlayerOrder::Token => format!("player token {name}"),
            PlayerOrder::Link => format!("player link {name}"),
            PlayerOrder::Role(role) => format!("player role {name} {}", role.word()),
            PlayerOrder::Kick => format!("player kick {name}"),
            PlayerOrder::Ban => format!("player ban {name}"),
            PlayerOrder::Unban => format!("player unban {name}"),
            PlayerOrder::Release => format!("player release {name}"),
        },
        Order::SetRegistration { open } => {
            format!("player registration {}", either(open, "open", "closed"))
        }
        Order::PublishDisplayNames { are_published } => {
            format!(
                "player display-names {}",
                either(are_published, "public", "private")
            )
        }
        Order::ImportClass { .. } => "player import".into(),
        Order::ErasePlayers(names) => format!("player erase {}", spaced(names, "")),
        Order::StartSeason => "season start".into(),
        Order::Submit {
            game,
            name,
            is_baseline,
            ..
        } => {
            format!(
                "submission add {game} {name} {}",
                either(is_baseline, "--baseline", "")
            )
        }
        Order::Restore(key) => format!(
            "submission restore {} {} {}",
            key.game, key.name, key.number
        ),
        Order::SetHostedBot {
            game,
            name,
            is_disabled,
        } => {
            format!(
                "submission {} {game} {name}",
                either(is_disabled, "disable", "enable")
            )
        }
        Order::IssueWorkerToken { revokes_others } => {
            format!(
                "worker-token {}",
                either(revokes_others, "--revoke-others", "")
            )
        }
        Order::ListSuspensions
        | Order::GetSizeLimits
        | Order::ListLanguages
        | Order::AwaitVerdict(_) => String::new(),
    }
}

fn tournament_words(order: &TournamentOrder) -> (&'static str, String) {
    let alone = |verb| (verb, String::new());
    match order {
        TournamentOrder::Edit(changes) => ("edit", flags(changes)),
        TournamentOrder::Clone {
            name,
            with_entrants,
            changes,
        } => {
            let entrants = if *with_entrants { "" } else { "--no-entrants" };
            ("clone", format!("{name} {entrants} {}", flags(changes)))
        }
        TournamentOrder::Publish(true) => alone("publish"),
        TournamentOrder::Publish(false) => alone("unpublish"),
        TournamentOrder::Enter(names) => ("enter", spaced(names, "")),
        TournamentOrder::EnterEveryone => ("enter", "--everyone".into()),
        TournamentOrder::Start => alone("start"),
        TournamentOrder::Next => alone("next"),
        TournamentOrder::Pause => alone("pause"),
        TournamentOrder::Cancel => alone("cancel"),
        TournamentOrder::Status | TournamentOrder::Preview(_) => alone("status"),
        TournamentOrder::Withdraw(name) => ("withdraw", name.to_string()),
        TournamentOrder::Reopen { reopening, .. } => match reopening {
            Reopening::Void(id) => ("void", id.to_string()),
            Reopening::VoidSetAside => ("void", "--set-aside".into()),
            Reopening::Reinstate(name) => ("reinstate", name.to_string()),
            Reopening::Extend { name, until_ms } => (
                "extend",
                format!("{name} {}", time(TimeSetting::UnixMs(*until_ms))),
            ),
        },
        TournamentOrder::Decide { id, losers } if losers.is_empty() => {
            ("decide", format!("{id} --draw"))
        }
        TournamentOrder::Decide { id, losers } => {
            ("decide", format!("{id} {}", spaced(losers, "--against")))
        }
        TournamentOrder::UpdateRules => alone("update-rules"),
    }
}

fn flags(changes: &PlanChanges) -> String {
    let number = |number: Option<u32>| number.map(|it| it.to_string());
    let yes_or_no =
        |is_on: Option<bool>| is_on.map(|is_on| if is_on { "yes" } else { "no" }.into());
    let mut flags = vec![
        ("--format", changes.format.map(format_name)),
        ("--games", number(changes.games)),
        ("--rounds", number(changes.rounds)),
        ("--wait", changes.wait_ms.map(|ms| format!("{ms}ms"))),
        ("--round-at-a-time", yes_or_no(changes.round_at_a_time)),
        ("--hosted", yes_or_no(changes.hosted)),
        ("--start-at", changes.start.map(time)),
        ("--deadline", changes.deadline.map(time)),
        ("--seed", changes.seed.map(|seed| seed.to_string())),
    ];
    let baselines = changes.baselines.iter().flatten();
    flags.extend(baselines.map(|name| ("--baseline", Some(name.to_string()))));
    flags.extend(
        changes
            .set
            .iter()
            .map(|(key, value)| ("--set", Some(format!("{key}={value}")))),
    );
    flags.push(("--vary", changes.vary.as_ref().map(ToString::to_string)));
    flags.extend(
        changes
            .unset
            .iter()
            .map(|key| ("--unset", Some(key.clone()))),
    );
    let given = flags
        .into_iter()
        .filter_map(|(flag, value)| Some(format!("{flag} {} ", value?)));
    given.collect()
}

fn format_name(format: Format) -> String {
    let value = format.to_possible_value();
    value.map(|it| it.get_name().into()).unwrap_or_default()
}

fn time(setting: TimeSetting) -> String {
    match setting {
        TimeSetting::OnOrder => "never".into(),
        TimeSetting::UnixMs(ms) => format!(
            "{:.0}",
            jiff::Timestamp::from_millisecond(ms).unwrap_or_default()
        ),
    }
}

fn spaced(names: &[Name], flag: &str) -> String {
    names.iter().map(|name| format!("{flag} {name} ")).collect()
}
