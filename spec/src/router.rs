//! The keys of `[router]` that go straight to the hardware and the model.

use crate::pipeline;
use crate::reader::Reader;
use flitsmith_formats::{Memory, MemoryChoice, RouterParams};

pub(crate) const MOST_CLASSES: usize = 8;

const MEMORIES: [(&str, MemoryChoice); 3] = [
    ("auto", MemoryChoice::Auto),
    ("lut", MemoryChoice::Always(Memory::Lut)),
    ("block", MemoryChoice::Always(Memory::Block)),
];

/// Refuses a `router.vcs` that the message classes cannot share.
pub(crate) fn check_vcs(reader: &mut Reader, vcs: Option<usize>, classes: usize) {
    if let Some(vcs) = vcs.filter(|vcs| vcs % classes != 0) {
        let problem = format!("{vcs} VCs cannot be shared equally by {classes} message classes");
        let fix = format!("give a multiple of {classes}, or leave the key out");
        reader.refuse("router.vcs", problem, fix);
    }
}

/// `data_bits` is the default of that key, and `format` is the spec's own.
pub(crate) fn read(reader: &mut Reader, data_bits: usize, format: Option<usize>) -> RouterParams {
    let message_classes = reader.number_or("router.message_classes", 1..=MOST_CLASSES, 1);

    let fix =
        "remove it; `synth` chooses the cells, and a flow of your own can define FLITSMITH_ECP5";
    reader.retired("router.crossbar", &[("portable", ()), ("ecp5", ())], format, fix);
    RouterParams {
        data_bits: reader.width("router.data_bits", data_bits),
        user_bits: reader.number_or("router.user_bits", 0..=64, 0),
        message_classes,
        class_weights: class_weights(reader, message_classes),

        pipeline: pipeline::read(reader, format),
        memory: reader.choice("router.memory", &MEMORIES),
        patience: reader.optional_number("router.patience", 1..=1_023),
        ecc: reader.flag("router.ecc", false),
        end_to_end: reader.flag("router.end_to_end_crc", false),
    }
}

fn class_weights(reader: &mut Reader, classes: usize) -> Vec<usize> {
    let weights = reader.optional_numbers("router.class_weights", 1..=64).unwrap_or_default();
    if !weights.is_empty() && weights.len() != classes {
        let problem = format!(
            "there are {} weights, and `router.message_classes` is {classes}",
            weights.len()
        );
        reader.refuse("router.class_weights", problem, "give one weight for each class");
    }
    if classes > 1 { weights } else { Vec::new() }
}
