//! The organiser's orders about one tournament, and what the organiser is told.

use std::time::Instant;

use anyhow::ensure;
use matchline_protocol::Name;

use super::state::Coordinator;
use crate::admin::TournamentOrder;
use crate::report::{local_time, table};
use crate::secret::fresh_seed;
use crate::tournament::{Plan, Tournament, house_level};

pub fn obey(
    coordinator: &Coordinator,
    tournament: &mut Tournament,
    order: TournamentOrder,
    now: Instant,
) -> anyhow::Result<String> {
    let mut lines = Vec::new();
    match order {
        TournamentOrder::Status => {
            let rows = tournament
                .presence()
                .into_iter()
                .map(|(name, place)| vec![name.to_string(), place.into()]);
            let presence = table(["entrant", "is"], rows);
            return Ok(format!(
                "{}\n{}\n\n{presence}",
                tournament.headline(),
                terms(coordinator, tournament)
            ));
        }
        TournamentOrder::Edit(changes) => {
            let plan =
                coordinator.with_registered_baselines(tournament.plan.clone().changed(changes)?)?;
            tournament.edit(plan, &coordinator.catalogue, now)?;
            return Ok(format!(
                "{}\n{}",
                tournament.headline(),
                terms(coordinator, tournament)
            ));
        }
        TournamentOrder::Enter(names) => lines.push(enter(
            coordinator,
            tournament,
            &coordinator.registered(&names)?,
            now,
        )?),
        TournamentOrder::EnterEveryone => {
            let mut names = coordinator.state().accounts.in_good_standing();
            let game = tournament.rules()?.game;
            names.retain(|name| game.objection_to(name.as_str()).is_none());
            lines.push(enter(coordinator, tournament, &names, now)?);
        }
        TournamentOrder::Start => {
            if !try_start(coordinator, tournament, now)? {
                let plan = Plan {
                    start_at_ms: tournament.plan.deadline_ms,
                    ..tournament.plan.clone()
                };
                tournament.edit(plan, &coordinator.catalogue, now)?;
                lines.push(
                    "It will start once its deadline has passed, and all that met it has been \
                     built."
                        .into(),
                );
            }
            lines.extend(shortage_of_slots(coordinator, tournament));
        }
        TournamentOrder::Next => tournament.release_round(now)?,
        TournamentOrder::Pause => tournament.pause(now)?,
        TournamentOrder::Cancel => tournament.cancel(now)?,
        TournamentOrder::Withdraw(player) => {
            tournament.withdraw(&player, now)?;
            lines.push(format!(
                "{player} is withdrawn; `reinstate` takes that back."
            ));
        }
        TournamentOrder::Reinstate(player) => {
            let reinstatement = tournament.reinstate(&player, now)?;
            lines.push(format!(
                "{player} is reinstated. Forfeits to be played after all: {}.",
                reinstatement.reopened
            ));
            if !reinstatement.lost_rounds.is_empty() {
                let rounds = list(reinstatement.lost_rounds.iter());
                lines.push(format!(
                    "Rounds that were paired without {player} cannot be given back: {rounds}."
                ));
            }
            if !reinstatement.voided.is_empty() {
                lines.push(
                    "The matches that were played in their place, or followed from them, no \
                     longer count."
                        .into(),
                );
            }
            lines.extend(reinstatement.voided.iter().map(is_void));
            if reinstatement.must_connect {
                let name = &tournament.plan.name;
                lines.push(format!(
                    "{player} is not connected: start its adapter again, with --tournament {name}."
                ));
            }
        }
        TournamentOrder::Void(id) => lines.extend(tournament.void(id, now)?.iter().map(is_void)),
    }
    lines.push(tournament.headline().to_string());
    Ok(lines.join("\n"))
}

/// Starts or resumes. Says `false` if a hosted tournament must still wait for its versions.
pub fn try_start(
    coordinator: &Coordinator,
    tournament: &mut Tournament,
    now: Instant,
) -> anyhow::Result<bool> {
    if tournament.plan.hosted && tournament.is_open() {
        let Some(field) = coordinator.hosted_field(&tournament.plan) else {
            return Ok(false);
        };
        tournament.take_field(&field, now)?;
    }
    tournament.start(coordinator.seeder(&tournament.plan.game), fresh_seed(), now)?;
    Ok(true)
}

fn enter(
    coordinator: &Coordinator,
    tournament: &mut Tournament,
    names: &[Name],
    now: Instant,
) -> anyhow::Result<String> {
    let newcomers = tournament.enter(names, now)?;
    if tournament.plan.hosted
        && !tournament.is_open()
        && let Some(field) = coordinator.hosted_field(&tournament.plan)
    {
        tournament.pin(names, &field, now);
    }
    Ok(if newcomers.is_empty() {
        "Nobody new is entered.".into()
    } else {
        format!("Entered: {}.", list(newcomers.iter()))
    })
}

fn is_void(id: &u64) -> String {
    format!("Match {id} is void.")
}

fn list(items: impl Iterator<Item = impl ToString>) -> String {
    items
        .map(|item| item.to_string())
        .collect::<Vec<_>>()
        .join(", ")
}

fn shortage_of_slots(coordinator: &Coordinator, tournament: &Tournament) -> Option<String> {
    let needed = tournament.slots_wanted()?.for_next_match;
    let slots = coordinator.pool.capacity();
    (needed > slots).then(|| {
        format!("It waits for workers: a match needs {needed} slots, and the server has {slots}.")
    })
}

/// The settings of its matches, and where they are not what the entrants know from the ladder.
pub fn terms(coordinator: &Coordinator, tournament: &Tournament) -> String {
    let plan = &tournament.plan;
    let own = tournament
        .rules()
        .map_or(&plan.settings, |rules| &rules.public);
    let mut terms = format!("Settings: {own}\n{}", tournament.length());
    if !plan.baselines.is_empty() {
        terms += &format!("\nBaselines: {}", list(plan.baselines.iter()));
    }
    if plan.hosted {
        let deadline = plan
            .deadline_ms
            .or(tournament.versions_as_of_ms)
            .map_or("the start".into(), local_time);
        if plan.kept_versions.is_empty() {
            terms += &format!("\nHosted: the latest ready versions as of {deadline} play.");
        } else {
            terms += &format!(
                "\nHosted: the original's versions play, and for anyone else those as of {deadline}."
            );
        }
        if let Some(shortage) = shortage_of_slots(coordinator, tournament) {
            terms += &format!("\n{shortage}");
        }
    }
    if let Some(seed) = plan.seed {
        terms += &format!("\nSeed: {seed}");
    }
    if plan.round_at_a_time {
        terms += "\nEach round after the first waits for `tournament next`.";
    }
    let Some(ladder) = coordinator.public_rules(&plan.game) else {
        return terms;
    };
    for (key, _) in own.overlaid(&ladder.public).iter() {
        let [here, there] =
            [own, &ladder.public].map(|settings| settings.value(key).unwrap_or("unset"));
        if here != there {
            terms +=
                &format!("\nDiffers from the ladder: {key} is {here} here, and {there} there.");
        }
    }
    terms
}

impl Coordinator {
    /// What ranks the entrants of a tournament of this game as it starts.
    fn seeder(&self, game: &str) -> impl Fn(&Name) -> f64 + use<'_> {
        let game = game.to_owned();
        move |name| self.state().accounts.rating(name, &game).rating
    }

    /// The names as they were registered.
    pub(super) fn registered(&self, names: &[Name]) -> anyhow::Result<Vec<Name>> {
        let state = self.state();
        let unknown: Vec<_> = names
            .iter()
            .filter(|name| !state.accounts.is_registered(name))
            .collect();
        ensure!(
            unknown.is_empty(),
            "not registered: {}; check the spelling, or register each with `matchline player \
             token NAME`",
            list(unknown.iter())
        );
        let banned: Vec<_> = names
            .iter()
            .filter(|name| state.accounts.is_banned(name))
            .collect();
        ensure!(
            banned.is_empty(),
            "banned: {}; `matchline player unban NAME` lifts a ban",
            list(banned.iter())
        );
        Ok(names
            .iter()
            .filter_map(|name| state.accounts.spelling(name))
            .collect())
    }

    pub(super) fn with_registered_baselines(&self, mut plan: Plan) -> anyhow::Result<Plan> {
        for baseline in plan
            .baselines
            .iter_mut()
            .filter(|baseline| house_level(baseline).is_none())
        {
            *baseline = self.registered(std::slice::from_ref(baseline))?.remove(0);
        }
        Ok(plan)
    }
}
