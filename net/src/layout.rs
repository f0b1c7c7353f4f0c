//! How a family's routers are arranged, in a picture and on a machine room's floor.

use crate::Network;

/// The shape of a picture.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Form {
    /// None is known.
    #[default]
    Free,
    /// In order, with any groups set apart.
    Circle,
    /// With these dimensions, the first counting fastest.
    Grid(Vec<usize>),
    /// Rows by the distance from an endpoint.
    Tiers,
    /// Rows of this many routers.
    Stages(usize),
    /// The groups are cabinets, in rows of this many.
    Cabinets(usize),
}

/// The form of a picture, and the routers that stand together.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// See [`Form`].
    pub form: Form,
    /// By router, for as many as have one: the group whose routers belong close together.
    pub groups: Vec<usize>,
}

impl Layout {
    pub(crate) fn of(form: Form) -> Self {
        Self { form, groups: Vec::new() }
    }

    pub(crate) fn grouped(form: Form, groups: impl Iterator<Item = usize>) -> Self {
        Self { form, groups: groups.collect() }
    }
}

impl Network {
    /// By router: its hops from the nearest router that has an endpoint.
    pub fn heights(&self) -> Vec<u32> {
        self.breadth_first_from(self.edge_routers()).1
    }
}
