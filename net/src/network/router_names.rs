//! How a user names a router: as the topology file does.

use super::Network;
use crate::{CableName, NetError, RouterId};
use std::collections::{HashMap, HashSet};

/// Finds routers by their names. Where the file numbers its routers, a number is the file's. Otherwise
/// it is a position: routers count from 0, in the order of the file or the family.
pub struct RouterNames<'a> {
    count: usize,
    /// By router: its label or id, from whichever of the two has numbers.
    numbers: Option<&'a [String]>,
    /// `None` if several routers have that name.
    index: HashMap<&'a str, Option<RouterId>>,
}

fn is_number(text: &str) -> bool {
    text.parse::<u64>().is_ok()
}

impl Network {
    /// See [`RouterNames`].
    pub fn router_names(&self) -> RouterNames<'_> {
        let lists = [&self.names.routers[..], &self.names.ids];
        let tells_apart =
            |list: &&[String]| HashSet::<&String>::from_iter(*list).len() == list.len();
        let numbers = lists
            .into_iter()
            .filter(tells_apart)
            .find(|list| list.iter().any(|name| is_number(name)));
        let mut index = HashMap::new();
        for list in lists {
            for (name, router) in list.iter().zip(self.routers()) {
                // A switch of ibnetdiscover is called `description (id)`.
                let short = name.rsplit_once(" (").map(|(description, _)| description);
                for name in short.into_iter().chain([name.as_str()]) {
                    if !is_number(name) || numbers == Some(list) {
                        let known = index.entry(name).or_insert(Some(router));
                        *known = known.filter(|known| *known == router);
                    }
                }
            }
        }
        RouterNames { count: self.router_count(), numbers, index }
    }
}

impl RouterNames<'_> {
    /// What a user types for a router.
    pub fn spelling(&self, router: RouterId) -> String {
        let own = self.numbers.and_then(|names| names.get(router.index()));
        own.cloned().unwrap_or_else(|| router.to_string())
    }

    /// The file's number of a router, or else its position.
    pub fn number(&self, router: RouterId) -> u32 {
        self.spelling(router).parse().unwrap_or(router.0)
    }

    /// Whether some router's number is not its position.
    pub fn are_renumbered(&self) -> bool {
        self.numbers
            .is_some_and(|names| names.iter().enumerate().any(|(at, name)| *name != at.to_string()))
    }

    /// The router at a position, whatever the file calls it.
    pub fn at(&self, text: &str) -> Result<RouterId, NetError> {
        let position = text.trim().parse().ok().filter(|&position| position < self.count);
        let fix = format!("give routers from 0 to {}", self.count - 1);
        position
            .map(RouterId::at)
            .ok_or_else(|| NetError::new(format!("there is no router {}", text.trim()), fix))
    }

    /// The router of this name or number.
    pub fn find(&self, text: &str) -> Result<RouterId, NetError> {
        let text = text.trim();
        match (self.index.get(text), self.numbers) {
            (Some(Some(router)), _) => Ok(*router),
            (Some(None), _) => Err(NetError::new(
                format!("several routers are called {text:?}"),
                "name it by its id",
            )),
            (None, Some([first, .., last])) => {
                let fix = format!("name routers as the topology file does, from {first} to {last}");
                Err(NetError::new(format!("there is no router {text}"), fix))
            }
            (None, _) => self.at(text),
        }
    }

    /// Reads `A:B` or `A:B.N`, where `find` gives a router. A name may have colons and dots of its own.
    pub fn cable(
        text: &str,
        find: impl Fn(&str) -> Result<RouterId, NetError>,
    ) -> Result<CableName, NetError> {
        let numbered = text
            .rsplit_once('.')
            .and_then(|(ends, copy)| Some((ends, Some(copy.trim().parse().ok()?))));
        let fix = "write two routers as `0:1`, or `0:1.2` to pick among parallel cables";
        let mut outcome = Err(NetError::new(format!("{text:?} names no cable"), fix));
        for (ends, copy) in [(text, None)].into_iter().chain(numbered) {
            for (at, _) in ends.match_indices(':').take(8) {
                let both =
                    || Ok(CableName::between([find(&ends[..at])?, find(&ends[at + 1..])?], copy));
                outcome = outcome.or_else(|_| both());
            }
        }
        outcome
    }
}
