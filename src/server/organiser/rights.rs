//! Which orders each role may give.

use super::orders::{Order, PlayerOrder, TournamentOrder};
use crate::access::{Forbidden, Identity, Role};
use crate::server::services::Services;
use crate::tournament::Reopening;

/// Who gives an order.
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
        let Some(Identity { name, role }) = self.identity() else {
            return Ok(());
        };
        let least_role = least_role(order, services);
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
    let is_for_assistants = match order {
        Order::Tournament(_, TournamentOrder::Reopen { reopening, .. }) => {
            !matches!(reopening, Reopening::Reinstate(_))
        }
        // The token of a member of staff, or of a baseline, would give rights that they lack.
        Order::Player(name, PlayerOrder::Token | PlayerOrder::Link) => {
            let account = services.coordinator.account(name);
            account.is_ok_and(|it| it.role == Role::Player) && !services.versions.is_baseline(name)
        }
        _ => order.only_reads(),
    };
    if is_for_assistants {
        Role::Assistant
    } else {
        Role::Organiser
    }
}
