//! Link packets, which carry a link layer's words between boards. `flitsmith_formats` has their format.

mod crc;
mod framer;
mod packer;
mod unpacker;

pub(super) use framer::PacketFramer;
