//! The register map, for people, programs and C compilers.

use crate::elaborate::Fabric;
use askama::Template;
use flitsmith_formats::ManagementParams;
use flitsmith_formats::registers::{FIRST_PORT, OF_PORT, OF_ROUTER, PORT_WORDS, Register};
use serde::Serialize;

#[derive(Serialize)]
struct Row {
    name: &'static str,
    offset: usize,
    access: &'static str,
    about: &'static str,
}

/// All in bytes.
#[derive(Serialize, Template)]
#[template(path = "registers.md")]
struct Map<'a> {
    top: &'a str,
    routers: usize,
    address_bits: usize,
    counter_bits: usize,
    router_stride: u32,
    all_routers: u32,
    first_port: usize,
    port_stride: usize,
    table: Option<usize>,
    first_tree: Option<usize>,
    tree_stride: usize,
    groups: Option<usize>,
    /// In bits.
    group_stride: usize,
    router_registers: Vec<Row>,
    port_registers: Vec<Row>,
}

#[derive(Template)]
#[template(path = "registers.h")]
struct Header<'a> {
    prefix: String,
    map: &'a Map<'a>,
}

pub(super) fn files(fabric: &Fabric, sizes: &ManagementParams) -> [(String, String); 3] {
    let row =
        |&Register { name, index, access, about }| Row { name, offset: 4 * index, access, about };
    let map = Map {
        top: fabric.spec().name(),
        routers: sizes.routers,
        address_bits: sizes.address_bits(),
        counter_bits: sizes.counter_bits,
        router_stride: sizes.address(Some(1), 0),
        all_routers: sizes.address(None, 0),
        first_port: 4 * FIRST_PORT,
        port_stride: 4 * PORT_WORDS,
        table: (sizes.table_words > 0).then_some(4 * sizes.first_table_word()),
        first_tree: (sizes.tree_words > 0).then_some(4 * sizes.first_tree_word()),
        tree_stride: 4 * sizes.tree_words / fabric.trees().len().max(1),
        groups: (sizes.group_words > 0).then_some(4 * sizes.first_group_word()),
        group_stride: fabric.hardware().fabric.multicast.map_or(0, |it| it.stride),
        router_registers: OF_ROUTER.iter().map(row).collect(),
        port_registers: OF_PORT.iter().map(row).collect(),
    };
    let header = Header { prefix: map.top.to_uppercase(), map: &map }.to_string();
    let texts = [
        ("md", map.to_string()),
        ("json", format!("{:#}\n", serde_json::json!(map))),
        ("h", header),
    ];
    texts.map(|(extension, text)| (format!("registers.{extension}"), text))
}
