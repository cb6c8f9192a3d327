//! Reading `config.toml`.

use std::path::Path;

use baton_os::{FileError, fs};
use baton_session::text;
use toml::{Table, Value};

use crate::{Error, Origin};

/// The file states its format with `format = 1`, or by saying nothing.
const FORMAT: u32 = 1;
const MAX_FILE_BYTES: u64 = 1 << 20;

/// The file's values by dotted key.
pub(super) fn read(path: &Path) -> Result<Vec<(String, Value)>, Error> {
    let bytes = match fs::read_at_most(path, MAX_FILE_BYTES) {
        Ok(bytes) => bytes,
        Err(error) if fs::is_absent(&error) => return Ok(Vec::new()),
        Err(error) => return Err(FileError::at("read", path)(error).into()),
    };
    let source = text::decode_exactly(&bytes).map_err(FileError::at("read", path))?;
    let mut tables: Table = source.parse().map_err(|error: toml::de::Error| {
        let line = error
            .span()
            .and_then(|span| source.get(..span.start))
            .map(|before| before.matches('\n').count() + 1);
        let place = line.map(|line| format!("line {line}: ")).unwrap_or_default();
        Error::ConfigSyntax { path: path.to_owned(), reason: format!("{place}{}", error.message()) }
    })?;
    tables.remove("format").map_or(Ok(()), |format| check_format(&format, path))?;
    let flatten = |(name, value): (String, Value)| match value {
        Value::Table(table) => {
            table.into_iter().map(|(key, value)| (format!("{name}.{key}"), value)).collect()
        }
        value => vec![(name, value)],
    };
    Ok(tables.into_iter().flat_map(flatten).collect())
}

fn check_format(format: &Value, path: &Path) -> Result<(), Error> {
    match format.as_integer().and_then(|number| u32::try_from(number).ok()) {
        Some(1..=FORMAT) => Ok(()),
        Some(found) if found > FORMAT => {
            Err(Error::NewerFormat { path: path.to_owned(), found, known: FORMAT })
        }
        _ => Err(Error::BadSetting {
            key: "format".to_owned(),
            value: format.to_string(),
            origin: Origin::File(path.to_owned()),
            expected: FORMAT.to_string(),
        }),
    }
}
