//! The flit header. Routers, links and the model copy it whole, so a new field takes one line here,
//! and code only where it is set or read.

use crate::params::FabricParams;
use crate::word::Word;

/// How far a field travels.
#[derive(PartialEq)]
enum Reach {
    /// The same as `Routers`, and it is zero after a frame's first flit.
    FirstFlit,
    /// The last router drops it.
    Routers,
    /// The destination's interface gets it.
    Destination,
}

/// Declares the header from each field's type as a number, its [`Reach`] and its width.
macro_rules! header {
    (|$fabric:ident| $($(#[doc = $doc:literal])+ $field:ident: $number:ty, $reach:ident, $width:expr;)+) => {
        crate::record! {
            /// What every flit carries beside its data.
            Header { $($(#[doc = $doc])+ $field: Word,)+ }
        }

        impl Header {
            /// The widths of its fields on a link. One that a fabric does not need has no bits.
            pub fn shape($fabric: &FabricParams) -> Self {
                Self { $($field: Word::zero($width),)+ }
            }

            /// The same between the last router and the destination.
            pub fn ejected($fabric: &FabricParams) -> Self {
                Self { $($field: Word::zero(if Reach::$reach == Reach::Destination { $width } else { 0 }),)+ }
            }

            /// The same without what only a frame's first flit has.
            pub fn of_later_flit(&self) -> Self {
                Self { $($field: if Reach::$reach == Reach::FirstFlit { self.$field.clone() & 0 } else { self.$field.clone() },)+ }
            }
        }

        /// A [`Header`] as plain numbers.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct HeaderValues {
            $($(#[doc = $doc])+ pub $field: $number,)+
        }

        impl HeaderValues {
            /// Its values, in the order of the fields.
            pub fn numbers(&self) -> impl Iterator<Item = u64> + use<> {
                [$(u64::from(self.$field)),+].into_iter()
            }
        }
    };
}

header! { |fabric|
    /// The flit is known to be damaged, or closes a frame that was cut.
    error: bool, Destination, fabric.flits_carry_errors().into();
    /// Its frame takes the one route of its flow, even under adaptive routing.
    ordered: bool, Routers, fabric.routing.is_adaptive.into();
    /// In a frame's first flit: 0 before a detour, 1 on the way to its via, 2 after that.
    leg: u8, FirstFlit, fabric.routing.leg_bits();
    /// In a frame's first flit: where its detour leads.
    via: u32, FirstFlit, if fabric.carries_via() { fabric.via_bits() } else { 0 };
    /// In a frame's first flit: its path layer.
    layer: u8, FirstFlit, fabric.routing.carried_layer_bits();
    /// In a frame's first flit, with source routing: the hops that are left, the next one lowest.
    route: u64, FirstFlit, fabric.route_bits();
    /// It is a notice of congestion control, and no beat of a user's.
    notice: bool, Destination, fabric.congestion.is_some().into();
    /// The bits of a notice that the data has no room for.
    spill: u32, Destination, fabric.congestion.map_or(0, |it| it.notice_bits().saturating_sub(fabric.router.data_bits));
    /// It ends a frame, and its source asks for a notice.
    asks: bool, Destination, fabric.congestion.is_some().into();
    /// Its source keeps to the destination's schedule.
    paced: bool, Destination, fabric.congestion.is_some().into();
    /// The destination's address.
    dest: u32, Routers, fabric.address_bits();
    /// The source's endpoint number.
    src: u32, Destination, fabric.id_bits();
}

impl Header {
    /// The same with only the fields of congestion control.
    pub fn marks(&self) -> Self {
        let [error, ordered, leg, via, layer, route, dest, src] = [0; 8].map(Word::zero);
        Self { error, ordered, leg, via, layer, route, dest, src, ..self.clone() }
    }
}
