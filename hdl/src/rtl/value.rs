//! What a wire can carry: a bit, a word, or a record of named fields.

use super::word::{Word, bits};

/// A type that a wire carries. A value doubles as a *shape*: its widths are the wire's.
pub(crate) trait Value: Clone + Into<Word> {
    /// The named fields and their widths, lowest bits first; none for a bit or a word.
    fn fields(&self) -> Vec<(&'static str, usize)> {
        Vec::new()
    }

    /// A value of this shape with the low bits of `word`.
    fn unpack(&self, word: Word) -> Self;

    /// `other`, given this shape's widths.
    fn adopt(&self, other: &Self) -> Self {
        self.unpack(other.word())
    }

    /// All the bits.
    fn word(&self) -> Word {
        self.clone().into()
    }

    /// The total width.
    fn bits(&self) -> usize {
        Word::bits(&self.word())
    }

    /// The bits of the fields from `first` to `last`.
    fn span(&self, first: &str, last: &str) -> std::ops::Range<usize> {
        let fields = self.fields();
        let place = |name| fields.iter().position(|field| field.0 == name).expect("it is a field");
        let low = |count: usize| fields[..count].iter().map(|field| field.1).sum();
        low(place(first))..low(place(last) + 1)
    }

    /// Whether this is a single bit; an array of those is one Verilog vector.
    fn is_bit(&self) -> bool {
        false
    }
}

impl Value for bool {
    fn unpack(&self, word: Word) -> Self {
        word.get_bit(0)
    }

    fn is_bit(&self) -> bool {
        true
    }
}

impl Value for Word {
    fn unpack(&self, word: Word) -> Self {
        bits(word, self.bits())
    }
}

/// Declares a record: named fields in one signal, the first in the lowest bits.
///
/// A body reads `x.val().field` and assigns `x.next.field`. Each field is a net of its own in the
/// Verilog.
macro_rules! record {
    ($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $kind:ty,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Debug)]
        pub(crate) struct $name {
            $($(#[$field_doc])* pub(crate) $field: $kind,)+
        }

        impl From<$name> for Word {
            fn from(record: $name) -> Word {
                Word::concat([$(record.$field.word()),+])
            }
        }

        impl Value for $name {
            fn fields(&self) -> Vec<(&'static str, usize)> {
                vec![$((stringify!($field), Value::bits(&self.$field))),+]
            }

            fn unpack(&self, word: Word) -> Self {
                let at = |field| word.clone() >> self.offset_of(field);
                Self { $($field: self.$field.unpack(at(stringify!($field))),)+ }
            }

            fn adopt(&self, other: &Self) -> Self {
                Self { $($field: self.$field.adopt(&other.$field),)+ }
            }
        }

        // `hdl_gen` calls the `get_my_*` pair for each field that a body names.
        #[allow(dead_code)]
        impl $name {
            /// All the bits, in a body.
            pub(crate) fn to_bits(&self) -> Word {
                self.word()
            }

            fn offset_of(&self, field: &str) -> usize {
                let before = self.fields().into_iter().take_while(|(name, _)| *name != field);
                before.map(|(_, width)| width).sum()
            }

            pastey::paste! {$(
                pub(crate) fn [<get_my_width_ $field>](&self) -> usize {
                    Value::bits(&self.$field)
                }

                pub(crate) fn [<get_my_offset_ $field>](&self) -> usize {
                    self.offset_of(stringify!($field))
                }
            )+}
        }
    };
}
pub(crate) use record;
