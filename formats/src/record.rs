//! What a wire can carry: a bit, a word, or a record of named fields, which may be records too.

use crate::word::{Word, bits};
use std::ops::Range;

/// As the width of a slice in Rust-HDL's syntax tree: its offset is the ordinal of a record's field.
pub const FIELD: usize = usize::MAX - 1;

/// The doc comment of a field, and those of the fields inside it.
#[derive(Clone, Copy, Debug)]
pub struct Doc {
    /// The field's name.
    pub name: &'static str,
    /// Its comment.
    pub text: &'static str,
    /// None unless it is a record or a bundle of ports.
    pub inner: &'static [Doc],
}

/// A bit or a word in a record.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// The names that lead to it, outermost first; none if the value is no record.
    pub path: Vec<&'static str>,
    /// Its lowest bit.
    pub low: usize,
    /// Its width, which may be 0.
    pub width: usize,
}

impl Field {
    /// Its own name.
    pub fn name(&self) -> &'static str {
        self.path.last().copied().unwrap_or_default()
    }
}

/// A type that a wire carries. A value doubles as a *shape*: its widths are the wire's.
pub trait Value: Clone + Into<Word> {
    /// The comments on its fields; none for a bit or a word.
    const DOCS: &'static [Doc] = &[];

    /// Its bits and words, lowest first.
    fn fields(&self) -> Vec<Field> {
        vec![Field { path: Vec::new(), low: 0, width: self.bits() }]
    }

    /// A value of this shape with the low bits of `word`.
    fn unpack(&self, word: Word) -> Self;

    /// A value of this type whose lowest bit is set, even if this one has no bits.
    fn marker(&self) -> Self;

    /// `other`, with each field given this shape's width.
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

    /// The bits that a field takes, as in `flit.place(|it| &mut it.header.dest)`.
    fn place<F: Value>(&self, field: impl Fn(&mut Self) -> &mut F) -> Range<usize> {
        let mut probe = self.unpack(0.into());
        let field = field(&mut probe);
        let width = field.bits();
        *field = field.marker();
        let low = probe.word().value().trailing_zeros().unwrap_or(0) as usize;
        low..low + width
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

    fn marker(&self) -> Self {
        true
    }

    fn is_bit(&self) -> bool {
        true
    }
}

impl Value for Word {
    fn unpack(&self, word: Word) -> Self {
        bits(word, Word::bits(self))
    }

    fn marker(&self) -> Self {
        true.into()
    }

    fn bits(&self) -> usize {
        Word::bits(self)
    }
}

/// An enum with a variant for each field of a struct, by which other code tells the fields apart.
pub trait FieldName: Sized {
    /// The variant for the field that is declared as `name`.
    fn of(name: &str) -> Option<Self>;

    /// How its field is declared.
    fn name(&self) -> &'static str;
}

/// Declares a [`FieldName`].
#[macro_export]
macro_rules! field_names {
    ($(#[$doc:meta])* $name:ident: $($field:ident),+ $(,)?) => {
        $crate::paste! {
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
            pub enum $name {
                $(#[doc = concat!("`", stringify!($field), "`.")] [<$field:camel>],)+
            }

            impl $crate::FieldName for $name {
                fn of(name: &str) -> Option<Self> {
                    [$(Self::[<$field:camel>]),+].into_iter().find(|it| it.name() == name)
                }

                fn name(&self) -> &'static str {
                    match self {
                        $(Self::[<$field:camel>] => stringify!($field),)+
                    }
                }
            }
        }
    };
}

/// Declares a record: named fields in one signal, the first in the lowest bits.
///
/// A hardware body reads `x.val().field` and assigns `x.next.field`. Assigning a whole record copies
/// it field by field. Each field is a net of its own in the Verilog, with the comment that it has here.
#[macro_export]
macro_rules! record {
    ($(#[doc = $about:literal])* $name:ident { $($(#[doc = $doc:literal])+ $field:ident: $kind:ty,)+ }) => {
        $(#[doc = $about])*
        #[derive(Clone, Debug)]
        pub struct $name {
            $($(#[doc = $doc])+ pub $field: $kind,)+
        }

        impl From<$name> for $crate::word::Word {
            fn from(record: $name) -> Self {
                Self::concat([$(record.$field.into()),+])
            }
        }

        impl $crate::Value for $name {
            const DOCS: &'static [$crate::Doc] = &[$($crate::Doc {
                name: stringify!($field),
                text: concat!($($doc),+),
                inner: <$kind as $crate::Value>::DOCS,
            }),+];

            fn fields(&self) -> Vec<$crate::Field> {
                let (mut all, mut low) = (Vec::new(), 0);
                for (name, inner) in [$((stringify!($field), $crate::Value::fields(&self.$field))),+] {
                    for $crate::Field { path, width, .. } in inner {
                        all.push($crate::Field { path: [vec![name], path].concat(), low, width });
                        low += width;
                    }
                }
                all
            }

            fn unpack(&self, word: $crate::word::Word) -> Self {
                let mut end = 0;
                let mut take = |width| {
                    end += width;
                    word.clone() >> (end - width)
                };
                Self { $($field: self.$field.unpack(take($crate::Value::bits(&self.$field))),)+ }
            }

            fn marker(&self) -> Self {
                Self { $($field: self.$field.marker(),)+ }
            }

            fn adopt(&self, other: &Self) -> Self {
                Self { $($field: self.$field.adopt(&other.$field),)+ }
            }
        }

        #[allow(dead_code, reason = "`hdl_gen` calls a `get_my_*` pair for each field that a body names")]
        impl $name {
            /// All the bits, in a hardware body.
            pub fn to_bits(&self) -> $crate::word::Word {
                self.clone().into()
            }

            $crate::paste! {$(
                /// Tells Rust-HDL that a slice is a field.
                pub fn [<get_my_width_ $field>](&self) -> usize {
                    $crate::FIELD
                }

                /// Tells Rust-HDL which.
                pub fn [<get_my_offset_ $field>](&self) -> usize {
                    let docs = <Self as $crate::Value>::DOCS;
                    docs.iter().take_while(|doc| doc.name != stringify!($field)).count()
                }
            )+}
        }
    };
}
