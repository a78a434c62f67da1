//! Carries out the orders about tournaments.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, ensure};
use matchline_protocol::Name;

use super::forecast::{forecast, without_bot};
use super::orders::TournamentOrder;
use super::replies::{EntryPoint, Reply, SlotShortage, TournamentDetails, TournamentEffect};
use super::rights::Author;
use crate::games::Level;
use crate::hosting::Toolchain;
use crate::report::list;
use crate::server::coordinator::{Coordinator, StartOutcome, add_tournament};
use crate::server::hosting::NoField;
use crate::server::services::Services;
use crate::server::site_address::join_link;
use crate::tournament::{Plan, Reopening, Tournament, house_level};

/// Whom a clone takes over from its original.
#[derive(Default)]
pub struct Inheritance {
    /// Those who are banned or erased will not be entered.
    entrants: Vec<Name>,
    /// It is only passed on to the reply.
    left_out: Vec<Name>,
    is_open_to_all: bool,
}

pub async fn create(
    services: &Arc<Services>,
    plan: Plan,
    inheritance: Inheritance,
) -> anyhow::Result<Reply> {
    let Inheritance {
        mut entrants,
        left_out,
        is_open_to_all,
    } = inheritance;
    if plan.hosted {
        services.config.hosting.ensure_on()?;
    }
    let entry_point = entry_point(services).context(
        "nobody could enter with both `lobby` and `tls` off; take one out of listen.off",
    )?;
    let coordinator = &services.coordinator;
    let plan = with_registered_baselines(coordinator, plan)?;
    entrants.retain(|name| coordinator.identity(name).is_some());
    let shared = services.clone();
    let create = move || {
        let now = shared.uptime.now();
        let mut tournament = Tournament::create(plan, &shared.config.catalogue, now)?;
        tournament.enter(&entrants, now)?;
        if is_open_to_all {
            tournament.open_to_all(now);
        }
        anyhow::Ok((details(&shared, &tournament)?, tournament))
    };
    let (details, tournament) = tokio::task::spawn_blocking(create).await??;
    add_tournament(coordinator, tournament)?.caught_up().await;
    Ok(Reply::TournamentCreated {
        details,
        entry_point,
        left_out,
    })
}

pub async fn carry_out(
    services: &Arc<Services>,
    name: &Name,
    order: TournamentOrder,
    author: &Author,
) -> anyhow::Result<Reply> {
    let handle = services.coordinator.tournament(name)?;
    if let TournamentOrder::Clone {
        name,
        with_entrants,
        changes,
    } = order
    {
        let copying = handle.change(move |original, _| {
            let mut entrants = original.remaining_entrants();
            entrants.retain(|_| with_entrants);
            // A clone keeps the original's versions, so one who has yet to get one would forfeit.
            let is_awaited = |name: &mut Name| !original.is_open() && original.has_extension(name);
            let left_out: Vec<_> = entrants.extract_if(.., is_awaited).collect();
            let plan = original.plan_for_clone(name).changed(changes)?;
            let has_all = with_entrants && left_out.is_empty();
            let inheritance = Inheritance {
                is_open_to_all: original.is_open_to_all && has_all && plan.hosted,
                entrants,
                left_out,
            };
            Ok((plan, inheritance))
        });
        let (plan, inheritance) = copying.await?;
        return create(services, plan, inheritance).await;
    }
    let (services, author) = (services.clone(), author.clone());
    let changing = handle.change(move |tournament, now| {
        author.ensure_may_change(tournament, &order)?;
        apply(&services, tournament, order, now)
    });
    changing.await
}

fn apply(
    services: &Services,
    tournament: &mut Tournament,
    order: TournamentOrder,
    now: Instant,
) -> anyhow::Result<Reply> {
    let coordinator = &services.coordinator;
    let effect = match order {
        TournamentOrder::Status => {
            return Ok(Reply::TournamentStatus {
                details: details(services, tournament)?,
                attendance: tournament.attendance(),
            });
        }
        TournamentOrder::Edit(changes) => {
            let plan = tournament.plan.clone().changed(changes)?;
            check_not_overdue(&tournament.plan, &plan)?;
            let plan = with_registered_baselines(coordinator, plan)?;
            tournament.edit(plan, &services.config.catalogue, now)?;
            return Ok(Reply::TournamentEdited(details(services, tournament)?));
        }
        TournamentOrder::Clone { .. } => unreachable!("a clone changes nothing of its original"),
        TournamentOrder::Publish(is_published) => {
            tournament.publish(is_published, now)?;
            TournamentEffect::Published(is_published)
        }
        TournamentOrder::Enter(names) => {
            let names = as_registered(coordinator, &names)?;
            enter(coordinator, tournament, &names, now)?
        }
        TournamentOrder::EnterEveryone => {
            let game = tournament.rules()?.game;
            let mut names = coordinator.eligible_players();
            names.retain(|name| {
                game.objection_to(name.as_str()).is_none() && !services.versions.is_baseline(name)
            });
            enter(coordinator, tournament, &names, now)?
        }
        TournamentOrder::Start => start(services, tournament, now)?,
        TournamentOrder::Next => {
            tournament.release_round(now)?;
            TournamentEffect::RoundReleased
        }
        TournamentOrder::Pause => {
            tournament.pause(now)?;
            TournamentEffect::Paused
        }
        TournamentOrder::Cancel => {
            tournament.cancel(now)?;
            TournamentEffect::Cancelled
        }
        TournamentOrder::Withdraw(player) => {
            let had_extension = tournament.has_extension(&player);
            tournament.withdraw(&player, now)?;
            if had_extension {
                TournamentEffect::WithdrawnWithExtension(player)
            } else {
                TournamentEffect::Withdrawn(player)
            }
        }
        TournamentOrder::Preview(reopening) => {
            let reopening = checked_reopening(coordinator, tournament, reopening)?;
            return Ok(Reply::Preview(tournament.preview(&reopening)?));
        }
        TournamentOrder::Reopen {
            reopening,
            previewed,
        } => {
            let reopening = checked_reopening(coordinator, tournament, reopening)?;
            let struck = tournament.preview(&reopening)?;
            ensure!(
                struck.iter().map(|struck| struck.id).eq(previewed),
                "more matches have ended meanwhile, so nothing was done; give the order again, \
                 or `tournament pause` first"
            );
            reopen(tournament, reopening, now)?
        }
        TournamentOrder::Decide { id, losers } => {
            tournament.decide_set_aside(id, &losers, now)?;
            TournamentEffect::Decided(id)
        }
        TournamentOrder::UpdateRules => {
            tournament.update_rules(&services.config.catalogue, now)?;
            TournamentEffect::RulesUpdated
        }
    };
    Ok(Reply::TournamentChanged {
        effect,
        headline: tournament.headline(),
    })
}

/// A start cannot be undone, and a deadline in the past is more likely a slip than meant.
fn check_not_overdue(before: &Plan, after: &Plan) -> anyhow::Result<()> {
    let just_now_ms = jiff::Timestamp::now().as_millisecond() - 60_000;
    let is_overdue = |plan: &Plan| {
        plan.earliest_start_ms()
            .is_some_and(|start_ms| start_ms < just_now_ms)
    };
    ensure!(
        is_overdue(before) || !is_overdue(after),
        "that deadline has passed, so the tournament would start at once. If you mean it, add \
         `--start-at never`, and then run `tournament start`"
    );
    Ok(())
}

fn reopen(
    tournament: &mut Tournament,
    reopening: Reopening,
    now: Instant,
) -> anyhow::Result<TournamentEffect> {
    Ok(match reopening {
        Reopening::Void(id) => TournamentEffect::Voided(tournament.void(id, now)?),
        Reopening::VoidSetAside => TournamentEffect::Voided(tournament.void_set_aside(now)?),
        Reopening::Reinstate(player) => {
            let reinstatement = tournament.reinstate(&player, now)?;
            TournamentEffect::Reinstated(player, reinstatement)
        }
        Reopening::Extend { name, until_ms } => {
            let gets_fresh_deals = !tournament.is_open() && !tournament.is_sealed();
            let reinstatement = tournament.extend(&name, until_ms, now)?;
            if tournament.has_extension(&name) {
                TournamentEffect::Extended {
                    name,
                    until_ms,
                    reinstatement,
                    gets_fresh_deals,
                }
            } else {
                TournamentEffect::ExtensionTakenBack(name)
            }
        }
    })
}

fn start(
    services: &Services,
    tournament: &mut Tournament,
    now: Instant,
) -> anyhow::Result<TournamentEffect> {
    if services.coordinator.start_tournament(tournament, now)? == StartOutcome::Started {
        return Ok(TournamentEffect::Started {
            shortage: slot_shortage(services, tournament),
            uneven_languages: uneven_languages(services, tournament),
            has_replaced_deals: tournament.has_replaced_deals(),
        });
    }
    let plan = Plan {
        start_at_ms: tournament.plan.deadline_ms,
        ..tournament.plan.clone()
    };
    tournament.edit(plan, &services.config.catalogue, now)?;
    Ok(TournamentEffect::StartDeferred)
}

/// A late entrant to a hosted tournament gets its version at once.
fn enter(
    coordinator: &Coordinator,
    tournament: &mut Tournament,
    names: &[Name],
    now: Instant,
) -> anyhow::Result<TournamentEffect> {
    let is_late = tournament.plan.hosted && !tournament.is_open();
    let wanted: HashSet<_> = names.iter().collect();
    let field = is_late
        .then(|| coordinator.eligible_bots(&tournament.plan, |name, _| wanted.contains(name)))
        .transpose()?;
    let newcomers = tournament.enter(names, now)?;
    if let Some(field) = field {
        tournament.pin(names, &field, now);
    }
    Ok(TournamentEffect::Entered(newcomers))
}

/// It blocks.
fn details(services: &Services, tournament: &Tournament) -> anyhow::Result<TournamentDetails> {
    let plan = &tournament.plan;
    let rules = tournament.rules();
    let mut settings = rules.map_or(&plan.settings, |rules| &rules.public).clone();
    if let Some(vary) = &plan.vary {
        settings.set(&vary.key, vary.values.join(","));
    }
    let ladder_rules = services.coordinator.public_rules(&plan.game);
    let setback = |name: &Name| {
        Some((
            name.clone(),
            services.versions.setback_of(&plan.game, name)?,
        ))
    };
    Ok(TournamentDetails {
        headline: tournament.headline(),
        without_bot: without_bot(services, tournament),
        forecast: forecast(services, tournament)?,
        settings,
        ladder_settings: ladder_rules.map(|rules| rules.public.clone()),
        seed: plan.seed,
        versions_as_of_ms: tournament.own_deadline_ms(),
        keeps_versions: !plan.kept_versions.is_empty(),
        slot_shortage: slot_shortage(services, tournament),
        uneven_languages: uneven_languages(services, tournament),
        extensions: tournament.extensions(),
        build_setbacks: tournament
            .awaited_builds
            .iter()
            .filter_map(setback)
            .collect(),
        has_slots: services.slot_pool.capacity() > 0,
        decisions: tournament.decisions(),
        has_replaced_deals: tournament.has_replaced_deals(),
        set_aside: tournament.set_aside().cloned().collect(),
        has_older_rules: tournament.has_other_rules_than(&services.config.catalogue),
    })
}

fn uneven_languages(services: &Services, tournament: &Tournament) -> Vec<Toolchain> {
    let languages = services.slot_pool.languages().into_iter();
    languages
        .filter(|language| tournament.plan.hosted && !language.everywhere)
        .map(|language| language.toolchain)
        .collect()
}

fn slot_shortage(services: &Services, tournament: &Tournament) -> Option<SlotShortage> {
    let needed = tournament.slots_wanted()?.for_next_match;
    let available = services.slot_pool.capacity();
    (needed > available).then_some(SlotShortage { needed, available })
}

fn entry_point(services: &Services) -> Option<EntryPoint> {
    let port_of = |listener| services.ports.get(listener).copied();
    let lobby = port_of("lobby").map(|port| EntryPoint::Lobby { port });
    let by_port = lobby.or(port_of("tls").map(|port| EntryPoint::Tls { port }));
    let link =
        join_link(services, None).filter(|_| by_port.is_some() || services.config.has_websocket());
    match link {
        Some(_) if !services.config.accounts.allows_registration() => Some(EntryPoint::OwnLink),
        Some(link) => Some(EntryPoint::JoinLink(link.to_string())),
        None => by_port,
    }
}

/// The names as they were registered. Fails if any is unknown or banned.
fn as_registered(coordinator: &Coordinator, names: &[Name]) -> anyhow::Result<Vec<Name>> {
    let unknown = list(
        names
            .iter()
            .filter(|name| coordinator.account(name).is_err()),
    );
    ensure!(
        unknown.is_empty(),
        "not registered: {unknown}; check the spelling, or register each in the console, or with \
         `matchline player token NAME`"
    );
    let banned = list(names.iter().filter(|name| coordinator.is_banned(name)));
    ensure!(
        banned.is_empty(),
        "banned: {banned}; `matchline player unban NAME` lifts a ban"
    );
    let spellings = names.iter().filter_map(|name| coordinator.spelling(name));
    Ok(spellings.collect())
}

fn with_registered_baselines(coordinator: &Coordinator, mut plan: Plan) -> anyhow::Result<Plan> {
    for baseline in &mut plan.baselines {
        if let Some(level) = Level::from_house_name(baseline.as_str()) {
            *baseline = level.player_name(1);
        } else if house_level(baseline).is_none() {
            *baseline = as_registered(coordinator, std::slice::from_ref(baseline))?.remove(0);
        }
    }
    Ok(plan)
}

/// An extension may enter its player, who must therefore be registered. One that ends in the past
/// needs the files of the version that it lets in.
fn checked_reopening(
    coordinator: &Coordinator,
    tournament: &Tournament,
    mut reopening: Reopening,
) -> anyhow::Result<Reopening> {
    if let Reopening::Extend { name, until_ms } = &mut reopening {
        *name = as_registered(coordinator, std::slice::from_ref(name))?.remove(0);
        let plan = tournament.plan_under_extension(*until_ms);
        let eligible = coordinator.eligible_bots(&plan, |other, _| other == name);
        if let Err(discarded @ NoField::Discarded(_)) = eligible {
            return Err(discarded.into());
        }
    }
    Ok(reopening)
}
