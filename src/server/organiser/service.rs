//! Carries out the organiser's orders.

use std::sync::Arc;

use anyhow::{Context, anyhow, ensure};
use matchline_protocol::Name;
use tokio::runtime::Handle;

use super::orders::{Order, PlayerOrder};
use super::replies::Reply;
use super::rights::Author;

use super::{class, erasure, order_log, tournaments};
use crate::games::SettingError;
use crate::hosting::VersionKey;
use crate::secret::sign_in_link;
use crate::server::hosting::spool::Spool;
use crate::server::hosting::submissions::{self, Sender};
use crate::server::services::Services;
use crate::server::site_address::{join_link, site_address};
use crate::tournament::Plan;

/// Carries out each order that its author may give, and logs it.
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

    /// Fails if the order would be refused out of hand.
    pub fn check(&self, order: &Order, author: &Author) -> anyhow::Result<()> {
        author.ensure_may_give(order, &self.services)?;
        if order.needs_hosting() {
            self.services.config.hosting.ensure_on()?;
        }
        Ok(())
    }

    /// Replies once all that the order changed is stored. It may be called from any runtime, and an
    /// order is carried out whole even if its caller stops waiting.
    pub async fn carry_out(&self, order: Order, author: Author) -> anyhow::Result<Reply> {
        self.check(&order, &author)?;
        let services = self.services.clone();
        let task = self
            .runtime
            .spawn(async move { carry_out_and_store(&services, order, author).await });
        task.await.context("the server failed; its log says how")?
    }
}

async fn carry_out_and_store(
    services: &Arc<Services>,
    order: Order,
    author: Author,
) -> anyhow::Result<Reply> {
    if order.only_reads() {
        return dispatch(services, order, &author).await;
    }
    // An erasure logs its own steps, since it may fail after some of them.
    if let Order::ErasePlayers(_) = order {
        return dispatch(services, order, &author).await;
    }
    let words = order_log::words(&order);
    let reply = dispatch(services, order, &author).await?;
    let logged = order_log::store(services, &author, words).await;
    // An import is stored by now, and its tokens must be told whatever becomes of the log.
    if !matches!(reply, Reply::ClassImported { .. }) {
        logged?;
    }
    Ok(reply)
}

async fn dispatch(
    services: &Arc<Services>,
    order: Order,
    author: &Author,
) -> anyhow::Result<Reply> {
    let site = || site_address(services, author.site());
    let Services {
        config,
        coordinator,
        ..
    } = &**services;
    match order {
        Order::CreateTournament {
            name,
            game,
            format,
            options,
        } => {
            let game = config.catalogue.find(&game)?;
            // Bots are tried and rated on the queue's settings. The format chooses the seats.
            let mut settings = config.queue_changes(game)?;
            settings.remove("seats");
            let plan = Plan {
                settings: settings.clone(),
                ..Plan::new(name, game.name, format)
            };
            let created = tournaments::create(services, plan.changed(options)?, Default::default());
            created.await.map_err(|why| {
                if why.is::<SettingError>() && !settings.is_empty() {
                    anyhow!(
                        "{why}. It takes {settings} from the public queue; --unset KEY drops one, \
                         and so does editing the tournament once it exists"
                    )
                } else {
                    why
                }
            })
        }
        Order::Tournament(name, order) => {
            tournaments::carry_out(services, &name, order, author).await
        }
        Order::Player(name, order) => manage_player(services, name, order, site),
        Order::SetRegistration { open } => {
            ensure!(
                !open || config.accounts.allows_registration(),
                "the config file, or --private, closes registration; change it there"
            );
            coordinator.set_registration(open);
            Ok(Reply::RegistrationSet { open })
        }
        Order::PublishDisplayNames { are_published } => {
            coordinator.publish_display_names(are_published);
            Ok(Reply::DisplayNamesSet { are_published })
        }
        Order::ImportClass { list, options } => {
            class::import(services, list, options, join_link(services, author.site())).await
        }
        Order::ErasePlayers(names) => erasure::erase(services, names, author).await,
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
            upload,
        } => {
            let game = config.catalogue.find(&game)?;
            if is_baseline {
                ensure_free_for_baseline(services, &name)?;
            }
            let (spool, format) = *upload.context("the order has no upload")?;
            let upload = (spool.finish().await?, format);
            let version =
                submissions::accept_upload(services, game, &name, upload, Sender::Organiser)
                    .await?;
            if is_baseline {
                services
                    .versions
                    .change_flags(game.name, &name, |flags| flags.is_baseline = true)?;
            }
            Ok(Reply::VersionStored(version))
        }
        Order::Restore(VersionKey { game, name, number }) => {
            let game = config.catalogue.find(&game)?;
            let version =
                submissions::restore(services, game, &name, number, Sender::Organiser).await?;
            Ok(Reply::VersionStored(version))
        }
        Order::AwaitVerdict(VersionKey { game, name, number }) => {
            let version = services
                .versions
                .get(&game, &name, number)
                .context("there is no such version")?;
            let judged = submissions::await_verdict(services, &version, |_| ()).await?;
            Ok(Reply::Verdict(judged))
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

/// Under a player's name, a baseline would replace her bot and keep her out of every final, and her
/// token could replace the baseline.
fn ensure_free_for_baseline(services: &Services, name: &Name) -> anyhow::Result<()> {
    ensure!(
        !services.coordinator.is_registered(name) || services.versions.is_baseline(name),
        "{name} is already registered; give the baseline a name that no player has"
    );
    Ok(())
}

fn manage_player(
    services: &Services,
    name: Name,
    order: PlayerOrder,
    site: impl FnOnce() -> Option<String>,
) -> anyhow::Result<Reply> {
    let coordinator = &services.coordinator;
    Ok(match order {
        PlayerOrder::Token => Reply::PlayerToken(coordinator.replace_token(&name)?),
        PlayerOrder::Link => {
            let site = site().context("the site is off; take `web` out of listen.off")?;
            coordinator.account(&name)?;
            let secret = coordinator.issue_link(&name).with_context(|| {
                format!("{name} is banned; `matchline player unban {name}` lifts that")
            })?;
            Reply::PlayerLink(sign_in_link(&site, &secret))
        }
        PlayerOrder::Role(role) => Reply::RoleSet {
            is_new: coordinator.set_role(&name, role)?,
            name,
            role,
        },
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
