//! The files of a trace: protobuf messages, each after its length.

use flate2::read::MultiGzDecoder;
use flitsmith_base::Error;
use prost::Message;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

const LARGEST_NODE: u64 = 16 << 20;
const GZIP_MARK: [u8; 2] = [0x1f, 0x8b];

/// The fields of Chakra's `Node` that a run needs.
#[derive(Message)]
pub(super) struct Node {
    #[prost(uint64, tag = "1")]
    pub id: u64,
    #[prost(int32, tag = "3")]
    pub kind: i32,
    #[prost(uint64, repeated, tag = "4")]
    pub control_dependencies: Vec<u64>,
    #[prost(uint64, repeated, tag = "5")]
    pub data_dependencies: Vec<u64>,
    #[prost(uint64, tag = "7")]
    pub microseconds: u64,
    #[prost(message, repeated, tag = "10")]
    attributes: Vec<Attribute>,
}

#[derive(Message)]
struct Attribute {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(int32, optional, tag = "7")]
    int32: Option<i32>,
    #[prost(int64, optional, tag = "9")]
    int64: Option<i64>,
    #[prost(uint32, optional, tag = "11")]
    uint32: Option<u32>,
    #[prost(uint64, optional, tag = "13")]
    uint64: Option<u64>,
    #[prost(sint32, optional, tag = "15")]
    sint32: Option<i32>,
    #[prost(sint64, optional, tag = "17")]
    sint64: Option<i64>,
    #[prost(bool, optional, tag = "27")]
    flag: Option<bool>,
    #[prost(message, optional, tag = "28")]
    flags: Option<Flags>,
    #[prost(bytes = "vec", optional, tag = "29")]
    text: Option<Vec<u8>>,
}

#[derive(Message)]
struct Flags {
    #[prost(bool, repeated, tag = "1")]
    values: Vec<bool>,
}

/// What each file starts with.
#[derive(Message)]
struct Metadata {
    #[prost(string, tag = "1")]
    version: String,
}

impl Node {
    fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    /// Writers differ in the type that they give a number.
    pub fn number(&self, name: &str) -> Option<i128> {
        let it = self.attribute(name)?;
        (it.int32.or(it.sint32).map(i128::from))
            .or(it.int64.or(it.sint64).map(i128::from))
            .or(it.uint32.map(i128::from))
            .or(it.uint64.map(i128::from))
            .or(it.flag.map(i128::from))
    }

    pub fn text(&self, name: &str) -> Option<String> {
        let text = self.attribute(name)?.text.as_deref().map(String::from_utf8_lossy);
        text.map(String::from).or(self.number(name).map(|number| number.to_string()))
    }

    pub fn flags(&self, name: &str) -> &[bool] {
        self.attribute(name).and_then(|it| it.flags.as_ref()).map_or(&[], |it| &it.values)
    }
}

/// What comes before `.et` or `.et.gz` in a file's name.
pub(crate) fn stem(path: &Path) -> Option<&str> {
    let name = path.file_name()?.to_str()?;
    name.strip_suffix(".gz").unwrap_or(name).strip_suffix(".et")
}

fn name_and_rank(path: &Path) -> Option<(&str, usize)> {
    let (name, rank) = stem(path)?.rsplit_once('.')?;
    Some((name, rank.parse().ok()?))
}

/// The file of each rank, given that of any.
pub(super) fn siblings(path: &Path) -> Result<Vec<PathBuf>, Error> {
    File::open(path).map_err(|error| Error::io("read", path, &error))?;
    let Some((name, _)) = name_and_rank(path) else {
        let problem = format!("the name of {} has no rank", path.display());
        return Err(Error::input(problem, "name the files NAME.0.et, NAME.1.et and so on"));
    };
    let folder = path.with_file_name(".");
    let (mut ranks, failed) = (BTreeMap::new(), |error| Error::io("read", &folder, &error));
    for entry in std::fs::read_dir(&folder).map_err(failed)? {
        let other = path.with_file_name(entry.map_err(failed)?.file_name());
        let Some((_, rank)) = name_and_rank(&other).filter(|(own, _)| *own == name) else {
            continue;
        };
        if let Some(twin) = ranks.insert(rank, other.clone()) {
            let problem =
                format!("{} and {} are both of rank {rank}", twin.display(), other.display());
            return Err(Error::input(problem, "move one of them away"));
        }
    }
    match (0..ranks.len()).find(|rank| !ranks.contains_key(rank)) {
        Some(rank) => {
            let missing = path.with_file_name(format!("{name}.{rank}.et"));
            let problem = format!("{} is missing", missing.display());
            Err(Error::input(problem, "put the files of all ranks in one folder"))
        }
        None => Ok(ranks.into_values().collect()),
    }
}

/// Gives each node of a file to `take`.
pub(super) fn nodes(
    path: &Path,
    mut take: impl FnMut(Node) -> Result<(), Error>,
) -> Result<(), Error> {
    let failed = |error| Error::io("read", path, &error);
    let mut file = BufReader::new(File::open(path).map_err(failed)?);
    let mut bytes: Box<dyn BufRead> = match file.fill_buf().map_err(failed)?.starts_with(&GZIP_MARK)
    {
        true => Box::new(BufReader::new(MultiGzDecoder::new(file))),
        false => Box::new(file),
    };
    let broken = |what: String, error: io::Error| {
        let problem = format!("{}: {what} cannot be read: {error}", path.display());
        Error::input(problem, "give a whole Chakra trace, as its converter writes it")
    };
    let header = message::<Metadata>(&mut bytes);
    let header = header.and_then(|it| it.ok_or(io::Error::other("the file is empty")));
    header.map_err(|error| broken("the header".into(), error))?;
    for count in 1u64.. {
        match message(&mut bytes).map_err(|error| broken(format!("record {count}"), error))? {
            Some(node) => take(node)?,
            None => break,
        }
    }
    Ok(())
}

fn message<T: Message + Default>(bytes: &mut impl BufRead) -> io::Result<Option<T>> {
    if bytes.fill_buf()?.is_empty() {
        return Ok(None);
    }
    let (mut prefix, mut body) = (Vec::new(), Vec::new());
    for byte in bytes.bytes().take(10) {
        prefix.push(byte?);
        if prefix.last() < Some(&0x80) {
            break;
        }
    }
    let length = prost::decode_length_delimiter(&prefix[..])? as u64;
    if length > LARGEST_NODE {
        return Err(io::Error::other(format!("it has more than {LARGEST_NODE} bytes")));
    } else if bytes.take(length).read_to_end(&mut body)? as u64 != length {
        return Err(io::Error::other("the file ends inside it"));
    }
    Ok(Some(T::decode(&body[..])?))
}
