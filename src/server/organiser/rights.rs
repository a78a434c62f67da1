//! Which orders each role may give.

use matchline_protocol::Name;

use super::orders::{Order, PlayerOrder, TournamentOrder};
use crate::access::{Forbidden, Identity, Role};
use crate::server::services::Services;
use crate::tournament::{Reopening, Tournament};

/// Who gives an order.
#[derive(Clone)]
pub enum Author {
    /// Whoever can read the data folder is an organiser.
    CommandLine,
    Account {
        identity: Identity,
        /// The address at which they have opened the site, unless it is on their own machine.
        site: Option<String>,
    },
}

impl Author {
    pub(super) fn identity(&self) -> Option<&Identity> {
        match self {
            Self::CommandLine => None,
            Self::Account { identity, .. } => Some(identity),
        }
    }

    pub(super) fn site(&self) -> Option<&str> {
        match self {
            Self::CommandLine => None,
            Self::Account { site, .. } => site.as_deref(),
        }
    }

    pub(super) fn ensure_may_give(
        &self,
        order: &Order,
        services: &Services,
    ) -> Result<(), Forbidden> {
        self.ensure_role(least_role(order, services))
    }

    /// For what depends on the tournament's state: an extension would take back a withdrawal.
    pub(super) fn ensure_may_change(
        &self,
        tournament: &Tournament,
        order: &TournamentOrder,
    ) -> Result<(), Forbidden> {
        match order {
            TournamentOrder::Reopen {
                reopening: Reopening::Extend { name, .. },
                ..
            } if tournament.is_withdrawn(name) => self.ensure_role(Role::Organiser),
            _ => Ok(()),
        }
    }

    fn ensure_role(&self, least_role: Role) -> Result<(), Forbidden> {
        let Some(Identity { name, role }) = self.identity() else {
            return Ok(());
        };
        if *role >= least_role {
            return Ok(());
        }
        Err(Forbidden {
            is_signed_in: true,
            text: format!(
                "only an {} may give that order, and {name}'s role is {}",
                least_role.word(),
                role.word()
            ),
        })
    }
}

fn least_role(order: &Order, services: &Services) -> Role {
    let role_of = |name| services.coordinator.account(name).ok().map(|it| it.role);
    let is_for_assistants = match order {
        Order::Tournament(_, TournamentOrder::Reopen { reopening, .. }) => match reopening {
            Reopening::Void(_) | Reopening::VoidSetAside => true,
            Reopening::Extend { name, .. } => !role_of(name).is_some_and(Role::is_staff),
            Reopening::Reinstate(_) => false,
        },
        // The token of a member of staff, or of a baseline, would give rights that they lack. A link
        // is not for them either, since its player would not notice that it was used.
        Order::Player(name, PlayerOrder::Token) => {
            role_of(name) == Some(Role::Player) && !is_baseline(name, services)
        }
        _ => order.only_reads(),
    };
    if is_for_assistants {
        Role::Assistant
    } else {
        Role::Organiser
    }
}

fn is_baseline(name: &Name, services: &Services) -> bool {
    let mut tournaments = services.coordinator.tournaments().into_iter();
    services.versions.is_baseline(name)
        || tournaments.any(|handle| handle.headline().plan.baselines.contains(name))
}
