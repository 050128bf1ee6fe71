//! `export`.

use std::io::Write;

use super::arguments::{Export, ExportFormat};
use super::failure::Failure;
use super::select;
use crate::prove::Query;
use crate::syntax;

pub fn export(arguments: Export) -> Result<u8, Failure> {
    let file = select::load(&arguments.path)?;
    let entries = syntax::entries(&file);
    let is_named = |entry: &syntax::Entry| arguments.filter.as_ref().is_none_or(|filter| filter.is_match(&entry.name));
    let rewrite = select::instance(select::only(&entries, is_named, "pick one with `--filter`")?, &arguments.instance)?;
    let text = match arguments.format {
        ExportFormat::Ll => syntax::ll::print(&rewrite).map_err(Failure::Usage)?,
        format => Query::of(&rewrite, arguments.undef.chosen(), format == ExportFormat::PlainSmt2)
            .map(|query| query.text())
            .ok_or_else(|| Failure::Usage("undef is read along too many paths; try `--no-undef`".to_owned()))?,
    };
    std::io::stdout().write_all(text.as_bytes())?;
    Ok(0)
}
