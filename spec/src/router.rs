//! The keys of `[router]` that go straight to the hardware and the model.

use crate::reader::Reader;
use crate::{classes, pipeline};
use flitsmith_formats::{Memory, MemoryChoice, RouterParams};

const MEMORIES: [(&str, MemoryChoice); 3] = [
    ("auto", MemoryChoice::Auto),
    ("lut", MemoryChoice::Always(Memory::Lut)),
    ("block", MemoryChoice::Always(Memory::Block)),
];

/// `data_bits` is the default of that key, and `format` is the spec's own.
pub(crate) fn read(reader: &mut Reader, data_bits: usize, format: Option<usize>) -> RouterParams {
    let (message_classes, traffic_classes) = classes::read(reader);
    let fix =
        "remove it; `synth` chooses the cells, and a flow of your own can define FLITSMITH_ECP5";
    reader.retired("router.crossbar", &[("portable", ()), ("ecp5", ())], format, fix);
    RouterParams {
        data_bits: reader.width("router.data_bits", data_bits),
        user_bits: reader.number_or("router.user_bits", 0..=64, 0),
        message_classes,
        class_weights: classes::weights(reader, message_classes),
        traffic_classes,
        pipeline: pipeline::read(reader, format),
        memory: reader.choice("router.memory", &MEMORIES),
        patience: reader.optional_number("router.patience", 1..=1_023),
        ecc: reader.flag("router.ecc", false),
        end_to_end: reader.flag("router.end_to_end_crc", false),
    }
}
