//! Numbers that must not be mixed up.

macro_rules! id {
    ($(#[$doc:meta])* $name:ident($number:ty)) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub $number);

        impl $name {
            /// The id of the item at `index`, which the size limits keep in range.
            pub fn at(index: usize) -> Self {
                debug_assert!(index <= <$number>::MAX as usize);
                Self(index as $number)
            }

            /// The number, as an index.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
                self.0.fmt(formatter)
            }
        }
    };
}

id! {
    /// A router, counted from 0.
    RouterId(u32)
}
id! {
    /// An endpoint. They are numbered router by router.
    EndpointId(u32)
}
id! {
    /// A port of a router: its endpoints first, then its links.
    Port(u8)
}
id! {
    /// A virtual channel of a port.
    Vc(u8)
}

/// A set of one router's ports.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PortSet(pub u128);

impl PortSet {
    /// Whether it has no port.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether it has `port`.
    pub fn contains(self, port: Port) -> bool {
        self.0 >> port.0 & 1 == 1
    }

    /// How many ports it has.
    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// Its ports, in order.
    pub fn iter(self) -> impl Iterator<Item = Port> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let port = (rest != 0).then(|| Port(rest.trailing_zeros() as u8))?;
            rest &= rest - 1;
            Some(port)
        })
    }
}

impl From<Port> for PortSet {
    fn from(port: Port) -> Self {
        Self(1 << port.0)
    }
}

impl FromIterator<Port> for PortSet {
    fn from_iter<I: IntoIterator<Item = Port>>(ports: I) -> Self {
        Self(ports.into_iter().fold(0, |set, port| set | 1 << port.0))
    }
}

impl std::ops::BitOrAssign for PortSet {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}
