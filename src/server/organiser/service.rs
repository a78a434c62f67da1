//! Carries out the organiser's orders.

use std::sync::Arc;

use anyhow::{Context, anyhow, bail, ensure};
use matchline_protocol::Name;
use tokio::runtime::Handle;

use super::orders::{Order, PlayerOrder};
use super::replies::Reply;
use super::tournaments;
use crate::server::coordinator::{Coordinator, Student};
use crate::server::hosting::spool::Spool;
use crate::server::hosting::submissions;
use crate::server::services::Services;
use crate::store::Change;

/// Carries out any order that it is given. Its callers must check who is asking.
#[derive(Clone)]
pub struct Organiser {
    services: Arc<Services>,
    /// The runtime that sessions and matches run on.
    runtime: Handle,
}

impl Organiser {
    pub(in crate::server) fn new(services: Arc<Services>, runtime: Handle) -> Self {
        Self { services, runtime }
    }

    /// A place for the archive of [`Order::Submit`].
    pub fn new_spool(&self) -> Spool {
        Spool::new(self.services.config.data())
    }

    /// Replies once all that the order changed is stored. It may be called from any runtime, and an
    /// order is carried out whole even if its caller stops waiting.
    pub async fn carry_out(&self, order: Order) -> anyhow::Result<Reply> {
        let services = self.services.clone();
        let task = self
            .runtime
            .spawn(async move { carry_out_and_store(&services, order).await });
        task.await.context("the server failed; its log says how")?
    }
}

async fn carry_out_and_store(services: &Arc<Services>, order: Order) -> anyhow::Result<Reply> {
    if order.needs_hosting() {
        services.config.hosting.ensure_on()?;
    }
    // An import waits for the store by itself.
    let awaits_store = !order.only_reads() && !matches!(order, Order::ImportClass(_));
    let reply = dispatch(services, order).await?;
    if awaits_store {
        let mut barrier = services.store.submit(Change::Barrier);
        if let Err(why) = barrier.stored_or_stuck().await {
            bail!("{why}. The order is in effect, but a restart would undo it");
        }
    }
    Ok(reply)
}

async fn dispatch(services: &Arc<Services>, order: Order) -> anyhow::Result<Reply> {
    let Services {
        config,
        coordinator,
        ..
    } = &**services;
    match order {
        Order::CreateTournament { plan, entrants } => {
            tournaments::create(services, plan, entrants).await
        }
        Order::Tournament(name, order) => tournaments::carry_out(services, &name, order).await,
        Order::Player(name, order) => manage_player(coordinator, name, order),
        Order::SetRegistration { open } => {
            ensure!(
                !open || config.accounts.registration,
                "the config file closes registration; change it there"
            );
            coordinator.set_registration(open);
            Ok(Reply::RegistrationSet { open })
        }
        Order::ImportClass(class) => import_class(services, class).await,
        Order::StartSeason => {
            coordinator.start_season();
            Ok(Reply::SeasonStarted)
        }
        Order::ListSuspensions => Ok(Reply::Suspensions(coordinator.suspensions())),
        Order::GetSizeLimits => Ok(Reply::SizeLimits(config.hosting.size_limits())),
        Order::ListLanguages => Ok(Reply::Languages(services.slot_pool.languages())),
        Order::Submit {
            game,
            name,
            is_baseline,
            archive,
        } => {
            let game = config.catalogue.find(&game)?;
            let archive = archive
                .context("the order has no archive")?
                .finish()
                .await?;
            let version = submissions::accept_upload(services, game, &name, archive).await?;
            if is_baseline {
                services
                    .versions
                    .change_flags(game.name, &name, |flags| flags.is_baseline = true)?;
            }
            let judged = submissions::await_verdict(services, &version, |_| ()).await?;
            Ok(Reply::Submitted(judged))
        }
        Order::SetHostedBot {
            game,
            name,
            is_disabled,
        } => {
            let game = config.catalogue.find(&game)?.name;
            services
                .versions
                .change_flags(game, &name, |flags| flags.is_disabled = is_disabled)?;
            Ok(Reply::HostedBotSet {
                game: game.into(),
                name,
                is_disabled,
            })
        }
        Order::IssueWorkerToken { revokes_others } => {
            let token = services.worker_tokens.issue(revokes_others);
            Ok(Reply::WorkerToken(token))
        }
    }
}

fn manage_player(
    coordinator: &Coordinator,
    name: Name,
    order: PlayerOrder,
) -> anyhow::Result<Reply> {
    Ok(match order {
        PlayerOrder::Token => Reply::PlayerToken(coordinator.replace_token(&name)?),
        PlayerOrder::Kick => {
            coordinator.kick(&name)?;
            Reply::Kicked(name)
        }
        PlayerOrder::Ban => {
            coordinator.ban(&name)?;
            Reply::Banned {
                is_registered: coordinator.is_registered(&name),
                name,
            }
        }
        PlayerOrder::Release => {
            coordinator.release(&name)?;
            Reply::Released(name)
        }
        PlayerOrder::Unban => {
            coordinator.unban(&name)?;
            Reply::Unbanned(name)
        }
    })
}

/// The tokens are shown only once. So this waits for as long as the store may yet succeed, where
/// other orders give up with an error.
async fn import_class(services: &Services, class: Vec<Student>) -> anyhow::Result<Reply> {
    ensure!(
        services.store.trouble().is_none(),
        "the server cannot store anything at present; see its log"
    );
    let (tokens, receipt) = services.coordinator.import(class);
    receipt.stored_or_lost().await.map_err(|why| anyhow!(why))?;
    Ok(Reply::ClassImported(tokens))
}
